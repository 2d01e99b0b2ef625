import { t } from '../../i18n';
import { getSelectedAgentId, runDiagnostics, useCommand, type heartbeat } from '../../store';
import { Button, ErrorNote, Field, ScrollIntoView } from '../../ui';
import { CheckResults } from '../shared/CheckResults';

export function Diagnostics() {
  const diagnosticsCommand = useCommand<heartbeat.Diagnostic[]>();
  return (
    <>
      <Field
        label={t('Something not working?', '哪里不对劲？')}
        hint={t('Reports each problem and how to fix it.', '说明问题所在和解决办法。')}
      >
        {() => (
          <Button onClick={() => diagnosticsCommand.run(() => runDiagnostics(getSelectedAgentId()))}>
            {t('Run diagnostics', '开始诊断')}
          </Button>
        )}
      </Field>
      <ErrorNote error={diagnosticsCommand.error} />
      {diagnosticsCommand.data && (
        <ScrollIntoView>
          <CheckResults checks={diagnosticsCommand.data} />
        </ScrollIntoView>
      )}
    </>
  );
}
