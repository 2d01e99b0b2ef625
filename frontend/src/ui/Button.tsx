import { useState, type ComponentProps, type MouseEvent } from 'react';
import { Icon, type IconName } from './Icon';

interface Props extends Omit<ComponentProps<'button'>, 'onClick'> {
  variant?: 'primary' | 'secondary' | 'ghost';
  icon?: IconName;
  busy?: boolean;
  /** If this returns a promise, the button is busy until it settles. */
  onClick?: () => unknown;
}

export function Button({ variant = 'secondary', icon, busy, onClick, children, ...rest }: Props) {
  const [isPending, setIsPending] = useState(false);
  async function handleClick(event: MouseEvent) {
    // The `disabled` attribute is not used because it would remove keyboard focus.
    if (busy || isPending) return event.preventDefault();
    const result = onClick?.();
    if (!(result instanceof Promise)) return;
    setIsPending(true);
    await result.finally(() => setIsPending(false));
  }
  return (
    <button type="button" className={`button ${variant}`} aria-busy={busy || isPending} onClick={handleClick} {...rest}>
      {icon && <Icon name={icon} />}
      {children}
    </button>
  );
}
