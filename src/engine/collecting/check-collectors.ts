import { checkExpression, type Scope } from '../../expression/index.js';
import type { CheckedTable } from '../analysis/checked-table.js';
import { enabledPipes, isPulled, tableOf, type Finding, type Model, type Pipe, type Table } from '../model.js';
import { isCollector, type Collector } from './collector.js';
import { answeredModel, answeredTable, questionsOf } from './questions.js';
import { collectorScope, keyTypeOf, mentions, textsOf, useOf } from './slots.js';

type Check = (model: Model, table: Table) => CheckedTable;

/** The enabled pipes that read a collector, with their tables. */
export function readersOf(model: Model, { id }: Pick<Table, 'id'>): { table: Table; pipe: Pipe }[] {
  return [...model.tables.values()].flatMap((table) =>
    enabledPipes(table).flatMap((pipe) => (pipe.sourceId === id ? { table, pipe } : [])),
  );
}

/** What a collector's expressions can name on its own tab: what its first reader gives them, and `_keyList`. */
export function ownScope(model: Model, collector: Collector, check: Check): Scope {
  const readers = collector.collects === 'file' ? [] : readersOf(model, collector);
  const keyType = readers.map(({ pipe }) => keyTypeOf(collector, pipe)).find(Boolean) ?? { type: 'string' };
  const own = collectorScope(model, collector, keyType);
  const reader = readers.find(({ pipe }) => !isPulled(pipe)) ?? readers[0];
  const lent = reader && check(model, reader.table).scopes.get(reader.pipe);
  return lent ? { ...lent, given: own.given } : own;
}

/** What is wrong with a collector's own expressions. */
export function checkCollector(model: Model, collector: Collector, check: Check): Finding[] {
  const scope = ownScope(model, collector, check);
  const findings = textsOf(collector).flatMap(({ property, text, slots, unclosed }) => {
    const errors = slots.flatMap((slot) =>
      checkExpression(slot.expression, scope, useOf(slot, scope)).errors.map(({ message, span }) => ({
        message,
        span: { from: slot.from + span.from, to: slot.from + span.to },
      })),
    );
    if (unclosed) errors.push({ message: 'This { has no closing }.', span: unclosed });
    return errors.map(({ message, span }) => ({
      objectId: collector.id,
      property,
      message,
      excerpt: { text, ...span },
    }));
  });
  const needsAttributes = collector.collects !== 'file' || collector.fileType !== 'fileDetailsOnly';
  if (collector.attributes.length > 0 || !needsAttributes || readersOf(model, collector).length === 0) return findings;
  const message = 'It has no attributes yet. Its Preview can add them.';
  return [...findings, { objectId: collector.id, property: 'attributes', message }];
}

/** What is wrong with the way in which a table reads its collectors. */
export function checkCollectorPipes(model: Model, checked: CheckedTable, check: Check): Finding[] {
  const findings = enabledPipes(checked.table).flatMap((pipe) => {
    const source = tableOf(model, pipe.sourceId);
    return isCollector(source) && !source.isAnswered ? checkPipe(checked.table, pipe, source) : [];
  });
  const questions = questionsOf(model, checked);
  if (checked.problems.length > 0 || questions.pipes.length === 0) return [...findings, ...questions.findings];
  const answered = answeredModel(model, questions.pipes);
  const unanswerable = questions.pipes.flatMap(({ pipe, table }, at) => {
    const later = questions.pipes.slice(at + 1).find((each) => table.pipes.some(({ id }) => id === each.pipe.id));
    const cause = later
      ? `It needs look-up ${later.pipe.name}, so an earlier attribute must read that.`
      : check(answered, answeredTable(table, questions.pipes)).problems.find(({ excerpt }) => excerpt)?.message;
    const message = `What to ask of ${tableOf(model, pipe.sourceId).name} cannot be worked out beforehand. ${cause}`;
    return cause ? { objectId: pipe.id, property: 'sourceId', message } : [];
  });
  return [...findings, ...questions.findings, ...unanswerable];
}

function checkPipe(table: Table, pipe: Pipe, collector: Collector): Finding[] {
  const findings: Finding[] = [];
  const report = (property: string, message: string): number => findings.push({ objectId: pipe.id, property, message });
  if (pipe.dataToRead !== null && pipe.dataToRead !== 'latest')
    report('dataToRead', `${collector.name} is a collector, so it has no recordsets to choose from.`);
  if (keyTypeOf(collector, pipe) && mentions(collector, /_keyList/i) && Number(table.keyTolerances[0] ?? 0) !== 0)
    report('strategy', '_keyList holds exact keys, so the first key cannot have a tolerance.');
  return findings;
}
