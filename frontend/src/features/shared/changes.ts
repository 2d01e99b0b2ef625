import type { SettingsPatch } from '../../store';

/** Returns the value of a dotted key, such as "model.name", in config. */
export const getValueByKey = (config: object, key: string): unknown =>
  key.split('.').reduce<unknown>((value, part) => (value as SettingsPatch | undefined)?.[part], config);

/** Converts a setting to the text of its input. The engine parses and validates that text. */
export const toInputText = (value: unknown) => String(value ?? '');

/** Returns the entries of draft that differ from config, so that a save cannot revert a concurrent change. */
export const filterChanges = <T>(draft: Record<string, T>, config: object) =>
  Object.fromEntries(
    Object.entries(draft).filter(([key, value]) => toInputText(value) !== toInputText(getValueByKey(config, key))),
  );
