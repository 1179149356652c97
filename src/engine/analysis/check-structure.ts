import { isText, SCALAR_TYPES } from '../../platform/value-type.js';
import { counted } from '../../platform/wording.js';
import { conditionsOf } from '../filter/filter.js';
import {
  isComputed,
  pullPipes,
  sourceAttributes,
  tableOf,
  type Attribute,
  type Finding,
  type Model,
  type Pipe,
  type Problem,
  type Table,
} from '../model.js';
import { checkChanges } from '../changes/check-changes.js';
import { checkRetention } from '../retention/check-retention.js';
import { checkRuns } from './check-runs.js';
import { groupAttributes } from './scope.js';
import { TABLE_TYPES } from './table-types.js';

/** What is wrong with a table apart from its expressions. */
export function checkStructure(model: Model, table: Table): Problem[] {
  const findings = [
    ...table.attributes.flatMap(checkLimits),
    ...table.attributes.flatMap((attribute) => checkLocal(table, attribute)),
    ...checkDriver(table),
    ...table.pipes.flatMap((pipe) => checkReferences(model, pipe)),
    ...checkRuns(model, table),
    ...checkRetention(table),
    ...checkChanges(model, table),
    ...(TABLE_TYPES[table.type].formsSets ? checkKeys(model, table) : []),
  ];
  return findings.map((finding) => ({ tableId: table.id, ...finding }));
}

function checkLimits({ id, type, significantFigures, decimalPlaces }: Attribute): Finding[] {
  if (type !== 'decimal' || (significantFigures ?? Infinity) >= (decimalPlaces ?? 0)) return [];
  return [
    { objectId: id, property: 'significantFigures', message: 'Significant Figures must be at least Decimal Places.' },
  ];
}

function checkLocal(table: Table, { id, local, primaryKey }: Attribute): Finding[] {
  const onLocal = (message: string): Finding[] => [{ objectId: id, property: 'local', message }];
  if (local && primaryKey) return onLocal('A Local attribute is not stored, so it cannot be in the Primary Key.');
  return local && !isComputed(table) ? onLocal('Only a table with a pull pipe can have Local attributes.') : [];
}

function checkDriver(table: Table): Finding[] {
  const onTable = (property: string, message: string): Finding[] => [{ objectId: table.id, property, message }];
  if (isComputed(table))
    return table.attributes.length > 0 ? [] : onTable('attributes', 'It has no attributes yet. Add one.');
  const computes =
    table.pipes.length > 0 ||
    table.outputFilter !== null ||
    table.attributes.some(({ expression }) => expression !== null);
  return computes
    ? onTable(
        'pipes',
        'It has no pull pipe to give it records, so nothing in it can be computed. Add one under Inputs.',
      )
    : [];
}

function checkReferences(model: Model, pipe: Pipe): Finding[] {
  const known = new Set(sourceAttributes(model, pipe).map(({ id }) => id));
  const used = {
    filter: conditionsOf(pipe.filter).map(({ attributeId }) => attributeId),
    group: pipe.group,
    sort: pipe.sort.map(({ attributeId }) => attributeId),
    index: pipe.index.map(({ attributeId }) => attributeId),
  };
  const source = tableOf(model, pipe.sourceId).name;
  return Object.entries(used)
    .filter(([, ids]) => ids.some((id) => !known.has(id)))
    .map(([property]) => ({
      objectId: pipe.id,
      property,
      message: `Its ${property} uses an attribute that ${source} would no longer have.`,
    }));
}

function checkKeys(model: Model, table: Table): Finding[] {
  const [first, ...others] = pullPipes(table);
  if (!first) return [];
  const keys = groupAttributes(model, first);
  return others.flatMap((pipe) => {
    const onGroup = (message: string): Finding[] => [{ objectId: pipe.id, property: 'group', message }];
    if (pipe.group.length !== first.group.length) {
      const [own, wanted] = [counted(pipe.group.length, 'group attribute'), first.group.length];
      return onGroup(
        `It has ${own}, and pipe ${first.name} has ${wanted}. They pair up by position, so give each as many.`,
      );
    }
    return groupAttributes(model, pipe).flatMap((own, position) => {
      const key = keys[position];
      if (!key || key.type === own.type || (isText(key.type) && isText(own.type))) return [];
      const [ownType, keyType] = [SCALAR_TYPES[own.type].label, SCALAR_TYPES[key.type].label];
      return onGroup(
        `Keys must be of one type, but ${pipe.name}.${own.name} is ${ownType} and ${first.name}.${key.name} is ${keyType}.`,
      );
    });
  });
}
