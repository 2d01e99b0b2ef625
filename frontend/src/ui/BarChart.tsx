export interface Bar {
  /** The short label on the axis. */
  label: string;
  value: number;
  /** The full description, used as the tooltip and the accessible name. */
  caption: string;
  isCurrent?: boolean;
}

export function BarChart({ bars }: { bars: Bar[] }) {
  const maxValue = Math.max(1, ...bars.map((bar) => bar.value));
  return (
    <ol className="bar-chart">
      {bars.map((bar) => (
        <li key={bar.caption} title={bar.caption} aria-label={bar.caption} aria-current={bar.isCurrent}>
          <div>
            <i style={{ height: `${(100 * bar.value) / maxValue}%` }} />
          </div>
          {bar.label}
        </li>
      ))}
    </ol>
  );
}

export const Statistic = ({ value, label }: { value: string; label: string }) => (
  <p className="statistic">
    <strong>{value}</strong>
    {label}
  </p>
);
