import { useState, type ReactNode } from 'react';
import { t, type LocalizedMessage } from '../../i18n';
import { useCommand } from '../../store';
import { Button, Dialog, ErrorNote, Form, ScrollIntoView, useFocusInvalidField } from '../../ui';

interface Props {
  title: string;
  /** The label of the submit button. */
  submitLabel: string;
  canSubmit?: boolean;
  onSubmit: () => Promise<unknown>;
  /** An additional command, placed at the opposite end from Cancel. */
  secondaryAction?: { submitLabel: string; onSubmit: () => Promise<unknown> };
  onClose: () => void;
  /** A render function receives getFieldError and must display the field errors itself. */
  children: ReactNode | ((getFieldError: (field: string) => LocalizedMessage | undefined) => ReactNode);
}

/** A dialog that submits one command. It closes on success and displays the error on failure. */
export function FormDialog({
  title,
  submitLabel,
  canSubmit = true,
  onSubmit,
  secondaryAction,
  onClose,
  children,
}: Props) {
  const { run, error, isPending } = useCommand();
  const rendersFieldErrors = typeof children === 'function';
  const submitCommand = (command: Props['onSubmit']) => run(() => command().then(onClose));
  const isErrorShownOnFields = rendersFieldErrors && !!error?.fields.length;
  useFocusInvalidField(error);
  return (
    <Dialog title={title} onClose={onClose}>
      <Form className="stack" onSubmit={() => canSubmit && submitCommand(onSubmit)}>
        {rendersFieldErrors
          ? children((field) => error?.fields.find((fieldError) => fieldError.field === field))
          : children}
        {error && !isErrorShownOnFields && (
          <ScrollIntoView>
            <ErrorNote error={error} />
          </ScrollIntoView>
        )}
        <div className="actions align-end">
          {secondaryAction && (
            <div className="align-start">
              <Button onClick={() => submitCommand(secondaryAction.onSubmit)}>{secondaryAction.submitLabel}</Button>
            </div>
          )}
          <Button variant="ghost" onClick={onClose}>
            {t('Cancel', '取消')}
          </Button>
          <Button type="submit" variant="primary" disabled={!canSubmit} busy={isPending}>
            {submitLabel}
          </Button>
        </div>
      </Form>
    </Dialog>
  );
}

/** A button for an irreversible command. It asks for confirmation and displays children as the consequence. */
export function ConfirmButton({
  title,
  submitLabel,
  onSubmit,
  children,
}: Omit<Props, 'onClose' | 'children'> & { children: string }) {
  const [isOpen, setIsOpen] = useState(false);
  return (
    <>
      <Button variant="ghost" onClick={() => setIsOpen(true)}>
        {submitLabel}
      </Button>
      {isOpen && (
        <FormDialog title={title} submitLabel={submitLabel} onSubmit={onSubmit} onClose={() => setIsOpen(false)}>
          <p>{children}</p>
        </FormDialog>
      )}
    </>
  );
}
