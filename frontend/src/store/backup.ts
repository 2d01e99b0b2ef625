import { engine } from '../api';
import type { importapi } from '../api/models';
import { getLocale } from '../i18n';
import { getSelectedAgentId } from './intelligence';
import { useDebouncedValue, useEngineQuery } from './query';
import { mutateAndInvalidate } from './queryClient';

export const chooseFile = engine.ChooseFile;

export const chooseNewFile = engine.ChooseNewFile;

export const resolveHomePath = engine.ResolveHomePath;

export const createBackup = (path: string) => engine.CreateBackup({ path });

export const restoreBackup = (path: string) => engine.RestoreBackup({ path });

export const exportHistory = (format: string, path: string) =>
  engine.ExportHistory({ agent: getSelectedAgentId(), format }, path);

type ImportOptions = Pick<importapi.Request, 'from' | 'copy_keys'>;

export function useImportPreview(options: ImportOptions) {
  const request = useDebouncedValue({ ...options, locale: getLocale() }, { isImmediate: !options.from });
  return useEngineQuery({
    name: 'importPreview',
    topics: [],
    params: request,
    queryFn: () => engine.PreviewImport(request),
  });
}

export const importAgents = (options: ImportOptions) =>
  mutateAndInvalidate('status', engine.ImportAgents({ ...options, locale: getLocale() }));

export const useHomeDirectory = () =>
  useEngineQuery({ name: 'homeDirectory', topics: [], queryFn: () => resolveHomePath('') }).data;
