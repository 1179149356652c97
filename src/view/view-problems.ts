import type { Attribute, Finding } from '../engine/model.js';
import { readQuickFilter } from '../engine/reading/quick-filter.js';
import { ruleScope } from '../engine/reading/rules.js';
import { columnKey } from '../engine/reading/screen.js';
import { formatProblem, isTime } from '../engine/reading/shown.js';
import { AGGREGATES } from '../engine/analysis/aggregates.js';
import { linkOf } from '../engine/relations/links.js';
import { checkExpression } from '../expression/index.js';
import { tableWithId, type Definitions } from '../model/definitions.js';
import { nameKey } from '../platform/names.js';
import { isNumber, isText, type ValueType } from '../platform/value-type.js';
import { attributeOf } from '../sort-order/source-problem.js';
import { DISPLAY_TYPES } from './display-types.js';
import { allViews, columnsOf, formTablesOf, sortsShown, type FoundView, type ViewDefinition } from './resolve.js';
import type { ViewAttribute } from './view.entity.js';

type Problem = Omit<Finding, 'objectId'>;

/** One of a view's attributes that can be read. */
interface Shown {
  readonly row: ViewAttribute;
  readonly attribute: Attribute;
  /** After any aggregate. */
  readonly type: ValueType;
}

export function viewProblems(model: Definitions, view: ViewDefinition): Problem[] {
  const table = tableWithId(model, view.tableId);
  const [shown, messages]: [Shown[], string[]] = [[], []];
  for (const row of view.attributes) {
    const attribute = attributeOf(model, table, row);
    if ('message' in attribute) messages.push(attribute.message);
    else shown.push({ row, attribute, type: row.aggregate ? AGGREGATES[row.aggregate].type(attribute) : attribute });
  }
  messages.push(...shown.flatMap((each) => rowProblems(model, { table, view }, each)), ...repeats(shown));
  if (shown.length === view.attributes.length) messages.push(...shapeProblems(view, shown));
  return [
    ...messages.map((message) => ({ property: 'attributes', message })),
    ...referenceProblems({ table, view }),
    ...ruleProblems(model, { table, view }),
  ];
}

function rowProblems(model: Definitions, found: FoundView, shown: Shown): string[] {
  const { row, attribute, type } = shown;
  const { summarises } = DISPLAY_TYPES[found.view.displayType];
  const quick = row.quickFilter ? readQuickFilter(row.quickFilter, type.type, model.system.locale) : {};
  const showsName = row.relationshipId == null && linkOf(model, found.table, attribute.id) !== undefined;
  const messages = [
    row.by && !isTime(attribute) && `Only dates can be grouped by ${row.by}.`,
    row.by &&
      (row.aggregate || !found.view.attributes.some(({ aggregate }) => aggregate)) &&
      `To group by ${row.by}, leave it without an aggregate, and give another attribute one.`,
    row.format && formatProblem(type, row.format),
    row.display && !isText(type.type) && 'Only text can be shown as a link or a preview.',
    row.display && summarises && 'Only a Grid, Cards or a Form shows a link or a preview.',
    row.width && found.view.displayType !== 'grid' && 'Only a Grid has widths.',
    'message' in quick && !showsName && `Its Quick Filter does not fit: ${String(quick.message)}`,
    row.quickFilter && row.aggregate && summarises && 'Only a Grid can filter by an aggregate.',
    row.selection && selectionProblem(model, found, row),
  ];
  return messages.flatMap((message) => (message ? `${row.label ?? attribute.name}: ${message}` : []));
}

function selectionProblem(model: Definitions, { table, view }: FoundView, row: ViewAttribute): string | false {
  const chosen = allViews(model).get(row.selection?.viewId ?? 0);
  if (view.displayType !== 'form') return 'Only a Form picks a value from a Selection View.';
  if (row.relationshipId != null)
    return "A related table's attribute cannot be changed here, so it takes no Selection View.";
  return (
    chosen !== undefined &&
    formTablesOf(chosen).some((id) => id !== table.id) &&
    `A filter of ${chosen.view.name} has a Form Table other than ${table.name}.`
  );
}

/** A label is a key in a JSON download. */
function repeats(shown: readonly Shown[]): string[] {
  const [keys, labels] = [new Set<string>(), new Set<string>()];
  return shown.flatMap(({ row, attribute }) => {
    if (keys.size === keys.add(columnKey(row)).size) return `${attribute.name} is listed twice in the same way.`;
    const label = row.label ?? (row.aggregate || row.by || row.relationshipId ? null : attribute.name);
    return label !== null && labels.size === labels.add(nameKey(label)).size
      ? `Two attributes are labelled ${label}.`
      : [];
  });
}

function shapeProblems({ displayType }: ViewDefinition, shown: readonly Shown[]): string[] {
  const { label, summarises, isChart } = DISPLAY_TYPES[displayType];
  const measures = shown.filter(({ row }) => row.aggregate);
  const groups = shown.length - measures.length;
  if (displayType === 'grid') return [];
  if (!summarises)
    return measures.length > 0 ? [`The Display Type ${label} shows records, so it takes no aggregate.`] : [];
  if (groups === 0 || measures.length === 0)
    return [`A ${label} needs an attribute to group by, and one with an aggregate.`];
  if (!isChart) return [];
  if (displayType === 'pie' && shown.length > 2)
    return ['A Pie takes one attribute to group by, and one with an aggregate.'];
  if (groups > 2 || (groups === 2 && measures.length > 1))
    return [
      `A ${label} takes one attribute to group by and any number with an aggregate, or two to group by and one with an aggregate.`,
    ];
  return measures.flatMap(({ row, attribute, type }) =>
    isNumber(type.type) ? [] : `A chart draws numbers, and the ${row.aggregate} of ${attribute.name} is not one.`,
  );
}

function referenceProblems({ table, view }: FoundView): Problem[] {
  const columns = columnsOf(table, view);
  const order = table.sortOrders.find(({ id }) => id === view.defaultSortOrderId);
  const records = table.views.find(({ id }) => id === view.recordsViewId);
  const problems: Problem[] = [];
  if (order && columns.some(({ aggregate }) => aggregate) && !sortsShown(order, columns)) {
    const message = `Groups can be sorted only by the view's own attributes, and ${order.name} uses others.`;
    problems.push({ property: 'defaultSortOrderId', message });
  }
  if (records?.attributes.some(({ aggregate }) => aggregate))
    problems.push({ property: 'recordsViewId', message: `${records.name} has an aggregate, so it shows no records.` });
  return problems;
}

function ruleProblems(model: Definitions, { table, view }: FoundView): Problem[] {
  const columns = columnsOf(table, view);
  const [property, scope] = ['formattingRules', ruleScope(model, table, columns)];
  return view.formattingRules.flatMap(({ expression: text, attributeId }, at) => {
    const { errors } = checkExpression(text, scope, { as: 'condition' });
    const isShown = attributeId === null || columns.some((each) => each.attributeId === attributeId);
    return [
      ...errors.map(({ message, span }) => ({ property, message, excerpt: { text, ...span } })),
      ...(isShown ? [] : [{ property, message: `Rule ${at + 1} styles an attribute that the view does not show.` }]),
    ];
  });
}
