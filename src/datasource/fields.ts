import { mapStatement } from '../engine/analysis/statement.js';
import type { Finding } from '../engine/model.js';
import type { Field, FieldKind } from '../property-tab/declaration.js';
import { wholeNumberKind } from '../property-tab/kinds/simple.js';
import { templateKind } from '../property-tab/kinds/template.js';
import { MAX_TIMEOUT_SECONDS } from './http/http-client.js';

export type Remark = Omit<Finding, 'objectId'>;

/** For a field that may be blank while a collector or an exporter is being written, but not when it runs. */
export function needed(value: unknown, property: string, label: string): Remark[] {
  return value === null ? [{ property, message: `${label} is needed.` }] : [];
}

export const statementKind: FieldKind<string, string> = {
  ...templateKind,
  takes: 'SQL, in which `{expression}` is a bound parameter',
  view: (value) => ({ value, isSql: true }),
  mapExpressions: mapStatement,
};

/** How long an HTTP collector or exporter waits, and how often it tries. */
export const PATIENCE: readonly Field[] = [
  {
    property: 'timeoutSeconds',
    label: 'Time-out',
    key: 'timeout',
    help: 'How many seconds the server may stay silent.',
    kind: wholeNumberKind(1, MAX_TIMEOUT_SECONDS),
    default: 60,
  },
  {
    property: 'retries',
    label: 'Retries',
    help: 'How many more times to try where the server is away or busy. Retry-After is honoured.',
    kind: wholeNumberKind(0, 10),
    default: 3,
  },
];
