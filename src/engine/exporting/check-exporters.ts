import { checkExpression } from '../../expression/index.js';
import type { CheckedTable } from '../analysis/checked-table.js';
import { enabledPipes, isComputed, pullPipes, tableOf, type Finding, type Model, type Table } from '../model.js';
import { computedWith } from '../runs/sources.js';
import { pushTargets } from '../runs/walk.js';
import { isExporter, keepsNothing, type Exporter } from './exporter.js';
import { replyScope, textsOf, type ExporterText } from './slots.js';

/** SQL takes it for text, and would write the braces themselves into every row. */
const QUOTED_EXPRESSION = /'[^'{]*(\{\s*(?:[a-z_]\w*\.["a-z_]|[_$][a-z])[^'}]*\})[^']*'/dgi;

const LATE_HINT = 'An expression with _url cannot also read the record.';

/** What is wrong with an exporter's own fields, and with any table's pipes from exporters. */
export function checkExporting(model: Model, checked: CheckedTable): Finding[] {
  const { table } = checked;
  const unreadable = table.pipes.flatMap(({ id, sourceId }) => {
    const source = tableOf(model, sourceId);
    const message = `${keepsNothing(source)} Only an HTTP Exporter can be read, for its replies.`;
    return isExporter(source) && source.exports !== 'http' ? { objectId: id, property: 'sourceId', message } : [];
  });
  if (!isExporter(table)) return unreadable;
  const texts = isComputed(table) ? textsOf(model, checked, table) : [];
  const own = [...texts.flatMap(checkText), ...checkSuccess(model, table), ...checkRing(model, table)];
  return [...unreadable, ...checkInputs(model, table), ...own.map((each) => ({ objectId: table.id, ...each }))];
}

type Own = Omit<Finding, 'objectId'>;

function checkText({ property, text, slots, unclosed }: ExporterText): Own[] {
  const errors = slots.flatMap(({ from, isLate, checked }) =>
    checked.errors.map(({ message, span }) => ({
      message: isLate ? LATE_HINT : message,
      span: { from: from + span.from, to: from + span.to },
    })),
  );
  if (unclosed) errors.push({ message: 'This { has no closing }.', span: unclosed });
  for (const { indices } of property === 'statement' ? text.matchAll(QUOTED_EXPRESSION) : []) {
    const [from = 0, to = 0] = indices?.[1] ?? [];
    if (slots.some((slot) => slot.from === from + 1)) continue;
    errors.push({
      message: 'Inside quotes this is only text. A value needs no quotes: remove them.',
      span: { from, to },
    });
  }
  return errors.map(({ message, span }) => ({ property, message, excerpt: { text, ...span } }));
}

function checkSuccess(model: Model, { successExpression: text }: Exporter): Own[] {
  if (!text) return [];
  return checkExpression(text, replyScope(model), { as: 'condition' }).errors.map(({ message, span }) => ({
    property: 'successExpression',
    message,
    excerpt: { text, ...span },
  }));
}

function checkInputs(model: Model, exporter: Exporter): Finding[] {
  const collects = (source: Table): boolean => computedWith(model, source).some((each) => each.collects);
  const collected = enabledPipes(exporter).flatMap(({ id, sourceId }) => {
    const source = tableOf(model, sourceId);
    const message = 'What an exporter sends must be stored, so that it can be sent again. Collect into a table first.';
    return source.storageType === 'inMemory' && collects(source) ? { objectId: id, property: 'sourceId', message } : [];
  });
  const message = 'An exporter has one pull or push pipe. To send the records of several, stack them in a table first.';
  const further = pullPipes(exporter).slice(1);
  return [...collected, ...further.map(({ id }) => ({ objectId: id, property: 'type', message }))];
}

/** A file that is added to a file table sets off that table's pushes. */
function checkRing(model: Model, exporter: Exporter): Own[] {
  const reached = new Set<Table>([exporter]);
  for (const table of reached) {
    const filled = isExporter(table) ? model.tables.get(table.fileTableId ?? 0) : undefined;
    for (const next of filled ? [filled] : table === exporter ? [] : pushTargets(model, table)) {
      if (next.id === exporter.id)
        return [
          {
            property: 'fileTableId',
            message: 'Push pipes lead from it back to this exporter, which would never stop.',
          },
        ];
      reached.add(next);
    }
  }
  return [];
}
