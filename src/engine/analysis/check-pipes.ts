import { isNumber, isText, SCALAR_TYPES, type ScalarType } from '../../platform/value-type.js';
import { counted } from '../../platform/wording.js';
import { checkFilter } from '../filter/check-filter.js';
import { conditionsOf } from '../filter/filter.js';
import {
  enabledPipes,
  isPulled,
  pullPipes,
  sourceAttributes,
  tableOf,
  type Attribute,
  type Finding,
  type Model,
  type Pipe,
  type Table,
} from '../model.js';
import { AGGREGATES } from './aggregates.js';
import { groupAttributes, runScope } from './scope.js';
import { typeInfo } from './table-types.js';

/** What is wrong with a table's pipes, apart from their expressions. */
export function checkPipes(model: Model, table: Table): Finding[] {
  return [
    ...table.pipes.flatMap((pipe) => checkReferences(model, pipe)),
    ...enabledPipes(table).flatMap((pipe) => checkOptions(model, table, pipe)),
    ...(typeInfo(table).pairsKeys ? checkKeys(model, table) : []),
    ...checkTolerances(model, table),
  ];
}

function checkReferences(model: Model, pipe: Pipe): Finding[] {
  const known = new Set(sourceAttributes(model, pipe).map(({ id }) => id));
  const { sort, index, attributes, aggregates } = pipe;
  const used = {
    filter: conditionsOf(pipe.filter),
    group: pipe.group.map((attributeId) => ({ attributeId })),
    sort,
    index,
    attributes,
    aggregates,
  };
  const source = tableOf(model, pipe.sourceId).name;
  return Object.entries(used)
    .filter(([, rows]) => rows.some(({ attributeId }) => !known.has(attributeId)))
    .map(([property]) => ({
      objectId: pipe.id,
      property,
      message: `Its ${property} uses an attribute that ${source} would no longer have.`,
    }));
}

function checkOptions(model: Model, table: Table, pipe: Pipe): Finding[] {
  const findings: Finding[] = [];
  const report = (property: string, message: string): number => findings.push({ objectId: pipe.id, property, message });
  const attributes = sourceAttributes(model, pipe);
  for (const { name, attributeId, function: called } of pipe.aggregates) {
    const of = attributes.find(({ id }) => id === attributeId);
    if (of && AGGREGATES[called].needsNumber && !isNumber(of.type))
      report('aggregates', `${name} needs a number, and ${of.name} is of type ${SCALAR_TYPES[of.type].label}.`);
  }
  // Whoever may change the source writes its named filters, and may have no right to this table's other inputs.
  const named = !isPulled(pipe) && pipe.filter && 'filterId' in pipe.filter ? pipe.filter : null;
  if (named && checkFilter(named, attributes, runScope(model), model.system.locale).some(({ excerpt }) => excerpt))
    report('filter', "The filter that it names has errors. To use this table's values, write the conditions here.");
  if (pipe.indexType === 'best' && pipe.index.length === 0)
    report('indexType', 'Best Match needs an attribute under Index.');
  if (pipe.strategy === 'directed' && isPulled(pipe)) {
    if (pipe.group.length === 0)
      report('strategy', "Directed reads the other pipes' keys, so it needs group attributes.");
    if (pullPipes(table).every(({ strategy }) => strategy === 'directed'))
      report('strategy', 'Directed needs another pull pipe, not itself Directed, to give it its keys.');
  }
  return findings;
}

export function hasTolerance({ keyTolerances }: Table): boolean {
  return keyTolerances.some((tolerance) => Number(tolerance) !== 0);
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

function checkTolerances(model: Model, table: Table): Finding[] {
  const { id, keyTolerances } = table;
  const [first] = pullPipes(table);
  if (keyTolerances.length === 0 || !first) return [];
  const onTable = (message: string): Finding[] => [{ objectId: id, property: 'keyTolerances', message }];
  if (!typeInfo(table).formsSets)
    return onTable('Key Tolerances apply only to a Merge, an Aggregate or a Calculate by Set.');
  const keys = groupAttributes(model, first);
  if (keys.length !== keyTolerances.length) {
    return onTable(
      `Key Tolerances needs a number for each of the ${counted(keys.length, 'group attribute')}: 0 where it must be equal.`,
    );
  }
  return keys
    .filter(({ type }, position) => Number(keyTolerances[position]) !== 0 && (isText(type) || type === 'trueFalse'))
    .flatMap(({ name, type }) =>
      onTable(`${name} is of type ${SCALAR_TYPES[type].label}, so its tolerance must be 0.`),
    );
}

/** Whole numbers are let in, since a column of dialling codes is often read as one. */
export function prefixMismatch(attribute: Attribute, type: ScalarType | 'null'): string | null {
  const misfit = [attribute.type, type].find((each) => each !== 'null' && each !== 'integer' && !isText(each));
  if (!misfit || misfit === 'null') return null;
  return `Best Match compares the beginnings of text or whole numbers, and cannot use a ${SCALAR_TYPES[misfit].label}.`;
}
