import { passedAttributes, type Passed } from '../engine/analysis/pipe-attributes.js';
import { FILE_VARIABLES } from '../engine/collecting/file-variables.js';
import { enabledPipes, isPulled, sourceAttributes, UID, type Model, type Pipe, type Table } from '../engine/model.js';
import { attributeReference } from '../expression/index.js';
import type { AttributeDefinition } from '../model/definitions.js';
import { typeOf } from '../new-table/outputs.js';
import { findNamed, nameKey } from '../platform/names.js';
import { isAuditAttribute } from './audit-manual-changes.js';

type Proposed = Pick<AttributeDefinition, 'name' | 'type'> & Partial<AttributeDefinition>;

/** An attribute that a table could take from one of its pipes. */
export interface Offer {
  /** Tells it from the table's other offers. */
  readonly key: string;
  readonly pipe: Pipe;
  readonly attribute: Proposed;
  /** It is likely to be wanted, and the table has nothing like it yet. */
  readonly suggested: boolean;
}

const TYPE_PROPERTIES = [
  ...(['type', 'length', 'precision', 'significantFigures', 'decimalPlaces'] as const),
  ...(['holds', 'fileTableId', 'display'] as const),
];

export function offersTo(model: Model, table: Table): Offer[] {
  const passedBy = new Map(
    enabledPipes(table).map((pipe) => [pipe, passedAttributes(pipe, sourceAttributes(model, pipe))]),
  );
  const names = new Set(table.attributes.map(({ name }) => nameKey(name)));
  const expressions = new Set(table.attributes.map(({ expression }) => expression));
  return [...passedBy].flatMap(([pipe, attributes]) =>
    attributes.flatMap((passed) => {
      const namesakes = [...passedBy].filter(([each, theirs]) => isPulled(each) && findNamed(theirs, passed.name));
      const attribute = proposal(table, pipe, passed, namesakes.length > 1);
      const isGenerated =
        passed.id === UID.id || FILE_VARIABLES.some(({ id }) => id === passed.id) || isAuditAttribute(passed);
      const isSummed = table.type === 'aggregate' && isSetWide(pipe) && !pipe.group.includes(passed.columnId);
      if (expressions.has(attribute.expression ?? '') || (isGenerated && isSummed)) return [];
      expressions.add(attribute.expression ?? '');
      const isKey = pipe.index.some(({ attributeId }) => attributeId === passed.columnId);
      const isFree = !isGenerated && !names.has(nameKey(passed.name));
      const name = isFree ? passed.name : `${pipe.name} ${passed.name}`;
      const suggested = isFree && !isKey && (!isSummed || isNumber(passed));
      names.add(nameKey(name));
      return [{ key: `${pipe.id}.${passed.id}`, pipe, attribute: { ...attribute, name }, suggested }];
    }),
  );
}

/** Nothing here picks one of several values: where a set has several, the plain reference is an error that says so. */
function proposal({ type }: Table, pipe: Pipe, passed: Passed, isOnSeveral: boolean): Proposed {
  const { name } = passed;
  const same = Object.fromEntries(
    TYPE_PROPERTIES.flatMap((key) => (key in passed ? [[key, Reflect.get(passed, key)]] : [])),
  );
  const from = (owner: string): Proposed => ({
    ...same,
    name,
    type: passed.type,
    expression: attributeReference(owner, name),
  });
  if (!isPulled(pipe) || type === 'cartesian') return from(pipe.name);
  // The other pipes' values may need more room than this one's.
  const wide = isOnSeveral && { length: null, significantFigures: null, decimalPlaces: null, ...typeOf(passed) };
  if (type === 'calculateBySet') return { ...from('_current'), ...wide };
  if (type === 'calculate') return { ...from(isOnSeveral ? '_this' : pipe.name), ...wide };
  const position = pipe.group.indexOf(passed.columnId);
  if (position >= 0) return { name, ...typeOf(passed), expression: `_key[${position + 1}]` };
  const addsUp = type === 'aggregate' && isSetWide(pipe) && isNumber(passed);
  return addsUp ? { name, ...typeOf(passed), expression: `sum(${from(pipe.name).expression})` } : from(pipe.name);
}

function isSetWide(pipe: Pipe): boolean {
  return isPulled(pipe) && !pipe.multiplier && pipe.aggregates.length === 0;
}

function isNumber({ type }: Passed): boolean {
  return ['integer', 'decimal', 'float'].includes(type);
}
