import { t } from '../../i18n';
import { copyToClipboard, showToast, toastOnError } from '../../store';
import { Button, Note, ScrollIntoView, VerbatimText } from '../../ui';

/** Displays a newly generated secret, which is shown only once, with a Copy button. */
export const CopyableSecret = ({ text, children }: { text: string; children: string }) => (
  <ScrollIntoView key={text}>
    <Note shape="ok">
      {children}
      <VerbatimText text={text} />
      <div>
        <Button
          onClick={() =>
            toastOnError(copyToClipboard(text).then(() => showToast({ kind: 'ok', title: t('Copied', '已复制') })))
          }
        >
          {t('Copy', '复制')}
        </Button>
      </div>
    </Note>
  </ScrollIntoView>
);
