import { readsRecord, type CheckedExpression, type Place } from '../../../expression/index.js';
import type { Sql } from '../../../platform/sql.js';
import { conditionsOf, type Condition, type Filter } from '../../filter/filter.js';
import { operandOf, type Operand } from '../../filter/operand.js';
import type { IndexKey, Pipe } from '../../model.js';
import type { CheckedTable, Expressions } from '../checked-table.js';
import { unavailable } from './base.js';
import { Names } from './columns.js';
import { Layers } from './layers.js';
import { keyOf, type Matching } from './matching.js';
import { nearestOf } from './nearest.js';
import type { PipeReader } from './pipe-reader.js';
import type { Probes } from './probe.js';

export interface Evaluator {
  readonly checked: CheckedTable;
  readonly probes: Probes;
  /** For an expression that belongs to no record. */
  constant(pipe: Pipe, expression: CheckedExpression): Sql;
}

/** Emits a look-up's index, filter and Cache Extraction Filter, each at the place given for it. */
export function evaluateLookup(
  host: Evaluator,
  reader: PipeReader,
  expressions: Expressions,
  placeFor: (property: string) => Place,
): Matching {
  const { pipe } = reader;
  const expressionOf = (owner: IndexKey | Condition): CheckedExpression => expressions.get(owner) ?? unavailable();
  const isPerRecord = (owner: Condition): boolean => owner.expression !== null && readsRecord(expressionOf(owner));
  const evaluate = (owner: IndexKey | Condition): Operand => {
    const expression = expressionOf(owner);
    if (!('comparator' in owner)) return operandOf(expression, placeFor('index').evaluate(expression));
    return operandOf(
      expression,
      isPerRecord(owner) ? placeFor('filter').evaluate(expression) : host.constant(pipe, expression),
    );
  };
  const operands = new Map<IndexKey | Condition, Operand>();
  const evaluated = (owner: IndexKey | Condition): Operand => {
    const operand = operands.get(owner) ?? evaluate(owner);
    operands.set(owner, operand);
    return operand;
  };
  const nullsMatch = pipe.id === host.checked.table.supersedePipeId;
  // A superseding pipe's key may be written in its filter, and a null must match there too.
  const filterKeys = nullsMatch
    ? requiredOf(pipe.filter).filter((each) => each.comparator === 'equals' && !each.ignoreCase && isPerRecord(each))
    : [];
  const keys = [...filterKeys, ...pipe.index].map((key) => {
    const isPrefix = pipe.indexType === 'best' && key === pipe.index.at(-1);
    return keyOf(
      reader.attribute(key.attributeId),
      evaluated(key),
      isPrefix ? 'prefix' : nullsMatch ? 'array' : 'value',
    );
  });
  const prefix = pipe.indexType === 'best' ? keys.pop() : undefined;
  const terms = pipe.filter?.terms.filter((term) => !filterKeys.some((key) => key === term)) ?? [];
  const filter = reader.filter(evaluated, pipe.filter && { ...pipe.filter, terms });
  const [tried, place] = [expressions.get(pipe), placeFor('extractionFilter')];
  const test = tried && candidateTest(reader, tried, place);
  const field = { objectId: pipe.id, property: 'extractionFilter' };
  return {
    ...{ reader, keys, prefix, nullsMatch, filter },
    filtersPerRecord: conditionsOf(pipe.filter).some(isPerRecord),
    needed: requiredOf(pipe.filter)
      .filter((each) => isPerRecord(each) && !filterKeys.includes(each) && !each.comparator.startsWith('not'))
      .map((each) => evaluated(each).sql),
    nearest: nullsMatch ? undefined : nearestOf(reader, isPerRecord, evaluated),
    extraction: test && (place.home ? test : host.probes.around(field, test)),
    reached: placeFor('index').reached(),
  };
}

/** The conditions that every record which passes must meet. */
function requiredOf(filter: Filter | null): Condition[] {
  if (!filter || (filter.match === 'any' && filter.terms.length > 1)) return [];
  return filter.terms.filter((term) => 'comparator' in term);
}

/** Inline where it can be, so that PostgreSQL can apply it as it joins. */
function candidateTest(reader: PipeReader, expression: CheckedExpression, place: Place): Sql {
  const layers = new Layers(new Names('tried_'));
  const test = place.test(expression, {
    candidate: (attributeId) => reader.given(attributeId).sql,
    define: (value) => layers.define(value),
    perform: (value) => layers.perform(value),
  });
  return layers.isEmpty ? test : layers.subquery(test);
}
