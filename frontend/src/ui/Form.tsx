import { useEffect, useId, type ComponentProps, type ReactNode } from 'react';
import { localizeMessage, type LocalizedMessage } from '../i18n';

export const Form = ({ onSubmit, ...rest }: Omit<ComponentProps<'form'>, 'onSubmit'> & { onSubmit: () => unknown }) => (
  <form
    noValidate
    onSubmit={(event) => {
      event.preventDefault();
      event.stopPropagation(); // React propagates the event from a dialog's form to the enclosing page's form.
      onSubmit();
    }}
    {...rest}
  />
);

/** Focuses the first invalid field whenever error changes, because that field may be outside the viewport. */
export function useFocusInvalidField(error: unknown) {
  useEffect(() => {
    const form = document.querySelector('dialog') ?? document;
    if (error) form.querySelector<HTMLElement>('[aria-invalid=true]')?.focus();
  }, [error]);
}

export interface FieldLabelProps {
  label: string;
  hint?: ReactNode;
  error?: LocalizedMessage;
}

interface ControlProps {
  id: string;
  'aria-labelledby': string;
  'aria-describedby': string;
  'aria-invalid': boolean;
}

/** Lays out a form control with its label, hint and error. */
export function Field({
  label,
  hint,
  error,
  children,
}: FieldLabelProps & { children: (controlProps: ControlProps) => ReactNode }) {
  const id = useId();
  const controlProps = {
    id,
    'aria-labelledby': `${id}l`,
    'aria-describedby': `${id}h ${id}e`,
    'aria-invalid': !!error,
  };
  return (
    <div className="field">
      <div>
        <label id={`${id}l`} htmlFor={id}>
          {label}
        </label>
        {hint && (
          <p id={`${id}h`} className="hint">
            {hint}
          </p>
        )}
      </div>
      <div>
        <div className="control">{children(controlProps)}</div>
        {error && (
          <p id={`${id}e`} className="field-error" role="alert">
            {localizeMessage(error)}
          </p>
        )}
      </div>
    </div>
  );
}

interface ValueProps<T> {
  value: T;
  onChange: (value: T) => void;
}

type InputProps = Omit<ComponentProps<'input'>, 'value' | 'onChange'> & ValueProps<string>;

export const Input = ({ onChange, ...rest }: InputProps) => (
  <input
    spellCheck={false}
    autoComplete="off"
    autoCapitalize="off"
    onChange={(event) => onChange(event.target.value)}
    {...rest}
  />
);

export const TextField = ({
  label,
  hint,
  error,
  suffix,
  ...input
}: FieldLabelProps & InputProps & { suffix?: ReactNode }) => (
  <Field label={label} hint={hint} error={error}>
    {(controlProps) => (
      <>
        <Input {...controlProps} {...input} />
        {suffix}
      </>
    )}
  </Field>
);

export const TextAreaField = ({ value, onChange, ...labels }: FieldLabelProps & ValueProps<string>) => (
  <Field {...labels}>
    {(controlProps) => (
      <textarea
        {...controlProps}
        className="multiline"
        rows={3}
        spellCheck={false}
        value={value}
        onChange={(event) => onChange(event.target.value)}
      />
    )}
  </Field>
);

/** An option that takes effect on submit. A switch would suggest that it takes effect immediately. */
export const Checkbox = ({ label, value, onChange }: { label: string } & ValueProps<boolean>) => (
  <label className="checkbox">
    <input type="checkbox" checked={value} onChange={(event) => onChange(event.target.checked)} />
    {label}
  </label>
);

export const SwitchField = ({ value, onChange, ...labels }: FieldLabelProps & ValueProps<boolean>) => (
  <Field {...labels}>
    {(controlProps) => (
      <input
        {...controlProps}
        type="checkbox"
        role="switch"
        checked={value}
        onChange={(event) => onChange(event.target.checked)}
      />
    )}
  </Field>
);

/** Maps each option value to its label, in display order. */
export type Options = Record<string, string>;

type OptionProps = ValueProps<string> & { options: Options };

/** A segmented control. It uses radio inputs for their built-in arrow key navigation. */
export function RadioGroup({
  value,
  onChange,
  options,
  ...rest
}: OptionProps & Partial<ControlProps> & { 'aria-label'?: string }) {
  const name = useId();
  return (
    <div className="radio-group" role="radiogroup" {...rest}>
      {Object.entries(options).map(([option, label]) => (
        <label key={option}>
          <input type="radio" name={name} checked={option === value} onChange={() => onChange(option)} />
          <span>{label}</span>
        </label>
      ))}
    </div>
  );
}

export const RadioGroupField = ({ label, hint, error, ...optionProps }: FieldLabelProps & OptionProps) => (
  <Field label={label} hint={hint} error={error}>
    {(controlProps) => <RadioGroup {...controlProps} {...optionProps} />}
  </Field>
);

export const Select = ({ onChange, options, ...rest }: OptionProps & Omit<ComponentProps<'select'>, 'onChange'>) => (
  <select onChange={(event) => onChange(event.target.value)} {...rest}>
    {Object.entries(options).map(([option, label]) => (
      <option key={option} value={option}>
        {label}
      </option>
    ))}
  </select>
);

export const SelectField = ({ label, hint, error, ...optionProps }: FieldLabelProps & OptionProps) => (
  <Field label={label} hint={hint} error={error}>
    {(controlProps) => <Select {...controlProps} {...optionProps} />}
  </Field>
);
