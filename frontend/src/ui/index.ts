import './base.css';
import './controls.css';
import './layout.css';
import './status.css';

export * from './BarChart';
export * from './Button';
export * from './Diff';
export * from './VerbatimText';
export * from './Form';
export * from './Icon';
export * from './Layout';
export * from './StatusIcon';
export * from './States';
export * from './theme';
export * from './useNow';
