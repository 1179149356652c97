import type { Form } from '../declaration.js';

/** Every value posted under one name, with the line ends that browsers add undone. */
export function postedList(form: Form, key: string): string[] {
  const values: unknown[] = [form[key] ?? []].flat();
  return values.map((value) => (typeof value === 'string' ? value.replaceAll('\r\n', '\n') : ''));
}

/** Undefined where it is blank. */
export function posted(form: Form, key: string): string | undefined {
  const [value] = postedList(form, key);
  return value?.trim() ? value : undefined;
}
