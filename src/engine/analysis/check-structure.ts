import { checkChanges } from '../changes/check-changes.js';
import {
  enabledPipes,
  isComputed,
  isPulled,
  type Attribute,
  type Finding,
  type Model,
  type Problem,
  type Table,
} from '../model.js';
import { checkRetention } from '../retention/check-retention.js';
import { checkPipes } from './check-pipes.js';
import { checkRuns } from './check-runs.js';
import { typeInfo } from './table-types.js';

/** What is wrong with a table apart from its expressions. */
export function checkStructure(model: Model, table: Table): Problem[] {
  const findings = [
    ...table.attributes.flatMap((attribute) => checkAttribute(table, attribute)),
    ...checkDriver(table),
    ...checkPipes(model, table),
    ...checkSuperseding(table),
    ...checkInMemory(table),
    ...checkRuns(model, table),
    ...checkRetention(model, table),
    ...checkChanges(model, table),
  ];
  return findings.map((finding) => ({ tableId: table.id, ...finding }));
}

/** The findings whose conditions hold. */
function where(objectId: number, ...cases: [holds: boolean, property: string, message: string][]): Finding[] {
  return cases.flatMap(([holds, property, message]) => (holds ? [{ objectId, property, message }] : []));
}

function checkAttribute(table: Table, attribute: Attribute): Finding[] {
  const { id, type, significantFigures, decimalPlaces, local, primaryKey, cached } = attribute;
  return where(
    id,
    [
      type === 'decimal' && (significantFigures ?? Infinity) < (decimalPlaces ?? 0),
      'significantFigures',
      'Significant Figures must be at least Decimal Places.',
    ],
    [local && primaryKey, 'local', 'A Local attribute is not stored, so it cannot be in the Primary Key.'],
    [
      local && attribute.expression === null && !hasDriver(table),
      'local',
      'A Local attribute is not stored, so it needs an expression.',
    ],
    [
      cached && isComputed(table) && !typeInfo(table).formsSets,
      'cached',
      'Only a table that forms sets, such as a Calculate by Set, can have Cached attributes.',
    ],
  );
}

/** A pull pipe can be switched off without a change to the rest. */
function hasDriver(table: Table): boolean {
  return isComputed(table) || table.pipes.some(isPulled);
}

function checkDriver(table: Table): Finding[] {
  const { id, attributes, outputFilter, outputMultiplier, storageType } = table;
  const computes = (outputFilter ?? outputMultiplier) !== null || storageType === 'inMemory';
  return where(
    id,
    [
      isComputed(table) && attributes.length === 0 && !table.exports,
      'attributes',
      'It has no attributes yet. Add one.',
    ],
    [
      !hasDriver(table) && computes,
      'pipes',
      'It has no pull pipe to give it records, so nothing in it can be computed. Add one under Inputs.',
    ],
  );
}

function checkSuperseding({ id, pipes, supersedePipeId }: Table): Finding[] {
  const pipe = pipes.find((each) => each.id === supersedePipeId);
  if (!pipe) return [];
  return where(
    id,
    [
      pipe.sourceId !== id,
      'supersedePipeId',
      `Pipe ${pipe.name} must lead from this table to itself, to supersede its records.`,
    ],
    [!pipe.enabled, 'supersedePipeId', `Pipe ${pipe.name} is disabled, so a run would add records and supersede none.`],
    [
      pipe.aggregates.length > 0,
      'supersedePipeId',
      `Pipe ${pipe.name} gives aggregates, which are not records that can be superseded.`,
    ],
    [
      pipe.includeHistory,
      'supersedePipeId',
      `Pipe ${pipe.name} includes history records, which cannot be superseded again.`,
    ],
  );
}

function checkInMemory(table: Table): Finding[] {
  const { id, storageType, period, attributes } = table;
  if (storageType !== 'inMemory') return [];
  return where(
    id,
    [
      period !== 'transactional',
      'period',
      "An In Memory table is computed for its reader's period, so it must be Transactional.",
    ],
    [
      enabledPipes(table).some(({ sourceId }) => sourceId === id),
      'storageType',
      'An In Memory table stores nothing, so it cannot read itself.',
    ],
    [
      attributes.some(({ kept }) => kept),
      'storageType',
      'An In Memory table stores nothing, so it cannot have Kept attributes.',
    ],
  );
}
