import type { heartbeat } from '../../store';
import { splitTitleAndBody } from './splitTitleAndBody';

export function AlertText({ alert }: { alert: heartbeat.Alert }) {
  const [heading, body] = splitTitleAndBody(alert.title, alert.content);
  return (
    <>
      <h3 className="prose">{heading}</h3>
      {body && <p className="prose hint">{body}</p>}
    </>
  );
}
