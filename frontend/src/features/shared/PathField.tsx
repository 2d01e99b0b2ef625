import type { ComponentProps } from 'react';
import { t } from '../../i18n';
import { chooseDirectory, toastOnError, useHomeDirectory } from '../../store';
import { Button, TextField } from '../../ui';

type Props = ComponentProps<typeof TextField>;

/** A path input with a button that opens a native file dialog through openPicker. */
export function PathField({ openPicker, ...props }: Props & { openPicker: (title: string) => Promise<string> }) {
  const homeDirectory = useHomeDirectory();
  // The engine accepts only absolute paths, so a leading "~/" is expanded during input.
  const handleChange = (text: string) =>
    props.onChange(homeDirectory ? text.replace(/^~(?=[/\\])/, () => homeDirectory) : text);
  const pickerButton = (
    <Button
      icon="folder"
      onClick={() => toastOnError(openPicker(props.label).then((path) => path && props.onChange(path)))}
    >
      {t('Choose…', '选择…')}
    </Button>
  );
  return <TextField {...props} onChange={handleChange} suffix={pickerButton} />;
}

export const DirectoryField = (props: Props) => <PathField {...props} openPicker={chooseDirectory} />;
