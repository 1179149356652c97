import {
  readableAttributes,
  sourceAttributes,
  tableOf,
  UID,
  type Attribute,
  type Model,
  type Pipe,
  type Problem,
  type Table,
} from '../engine/model.js';
import { DATA_TO_READ, PIPE_TYPES } from '../pipe/pipe.declaration.js';
import { typeName } from './attribute-types.js';
import { isAuditAttribute } from './audit-manual-changes.js';

/** The rows of the Table tab's Attributes and Inputs grids. */
export function tableLists(model: Model, table: Table, problems: readonly Problem[]): object {
  const hasError = (id: number): boolean => problems.some(({ objectId }) => objectId === id);
  return {
    attributes: table.attributes.map((attribute) => ({
      ...attribute,
      typeLabel: typeLabel(attribute),
      isAudit: attribute.expression === null && isAuditAttribute(attribute),
      hasError: hasError(attribute.id),
    })),
    generated:
      readableAttributes(table).includes(UID) && table.attributes.length > 0
        ? [{ name: UID.name, typeLabel: typeLabel(UID) }]
        : [],
    pipes: table.pipes.map((pipe) => ({
      ...pipe,
      from: tableOf(model, pipe.sourceId).name,
      typeLabel: PIPE_TYPES[pipe.type].label,
      detail: detailOf(model, pipe),
      hasError: hasError(pipe.id),
    })),
  };
}

function typeLabel(attribute: Attribute): string {
  const { length, precision, significantFigures, decimalPlaces } = attribute;
  const limits = [length, precision, significantFigures, decimalPlaces == null ? null : `${decimalPlaces} dp`].filter(
    (limit) => limit != null,
  );
  return `${typeName(attribute)}${limits.length > 0 ? ` (${limits.join(', ')})` : ''}`;
}

function detailOf(model: Model, pipe: Pipe): string {
  const nameOf = (id: number): string =>
    sourceAttributes(model, pipe).find((attribute) => attribute.id === id)?.name ?? '';
  const parts = [
    pipe.index.map(({ attributeId, expression }) => `${nameOf(attributeId)} = ${expression}`).join(', '),
    pipe.group.length > 0 && `by ${pipe.group.map(nameOf).join(', ')}`,
    pipe.dataToRead && DATA_TO_READ[pipe.dataToRead].label,
    pipe.sort.length > 0 && 'sorted',
    pipe.filter && 'filtered',
    pipe.aggregates.length > 0 && 'aggregated',
    pipe.multiplier && 'multiplier',
    pipe.strategy === 'directed' && 'directed',
    pipe.mandatory && 'mandatory',
  ];
  return parts.filter(Boolean).join(' · ');
}
