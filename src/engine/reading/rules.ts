import {
  checkExpression,
  describeFailure,
  emitExpression,
  nodesOf,
  type CheckedExpression,
  type Scope,
  type ScopeAttribute,
} from '../../expression/index.js';
import type { TextRow } from '../../platform/database/database.js';
import { join, sql, type Sql } from '../../platform/sql.js';
import { isNumber } from '../../platform/value-type.js';
import { AGGREGATES } from '../analysis/aggregates.js';
import { Columns, Names } from '../analysis/plan/columns.js';
import { Layers } from '../analysis/plan/layers.js';
import { Routines } from '../analysis/plan/routines.js';
import { aloneBindings } from '../analysis/plan/stand-alone.js';
import { userValues } from '../analysis/user.js';
import { attributeColumns, listedSql, WHOLE } from '../changes/listed.js';
import { readableAttributes, type Model, type Table } from '../model.js';
import { linksFrom } from '../relations/links.js';
import { column } from '../storage/physical.js';
import type { Reading } from './reading.js';
import type { ColumnSource, FormattingRule } from './screen.js';

/** `_out.x` is the record's value. Among groups it is that of the first column that has the attribute, after its aggregate. */
export function ruleScope(model: Model, table: Table, columns: readonly ColumnSource[]): Scope {
  if (!columns.some(({ aggregate }) => aggregate)) return scopeOf(readableAttributes(table));
  const links = linksFrom(model, table);
  const attributes = columns.flatMap(({ attributeId, relationshipId, aggregate }) => {
    const owner = relationshipId == null ? table : links.find(({ id }) => id === relationshipId)?.target;
    const attribute = owner && readableAttributes(owner).find(({ id }) => id === attributeId);
    if (!attribute || (aggregate && AGGREGATES[aggregate].needsNumber && !isNumber(attribute.type))) return [];
    return {
      id: attribute.id,
      name: attribute.name,
      ...(aggregate ? AGGREGATES[aggregate].type(attribute) : attribute),
    };
  });
  return scopeOf(attributes.filter(({ id }, at) => attributes.findIndex((each) => each.id === id) === at));
}

function scopeOf(earlier: readonly ScopeAttribute[]): Scope {
  return { pipes: [], sequences: [], out: { earlier, later: [] } };
}

interface CheckedRule {
  readonly rule: FormattingRule;
  readonly expression: CheckedExpression;
}

/** A screen's formatting rules, which are computed for one page's values. */
export class Rules {
  /** Why some are not applied. */
  readonly failures: string[] = [];
  /** Those that the rules read. */
  readonly attributes: readonly ScopeAttribute[];
  private readonly rules: readonly FormattingRule[];
  private readonly checked: CheckedRule[] = [];

  constructor(private readonly reading: Reading) {
    const { model, table, screen, grouped, selection } = reading;
    const ofGroups = screen.columns.some(({ aggregate }) => aggregate);
    // A rule that was written for groups says nothing of their records.
    this.rules = ofGroups && !grouped ? (screen.recordRules ?? []) : screen.rules;
    const scope = grouped ? ruleScope(model, table, screen.columns) : scopeOf(selection.attributes);
    for (const rule of this.rules) {
      const { expression, errors } = checkExpression(rule.expression, scope, { as: 'condition' });
      if (expression) this.checked.push({ rule, expression });
      else this.fail(rule, errors.map(({ message }) => message).join(' '));
    }
    const nodes = this.checked.flatMap(({ expression }) => nodesOf(expression.root));
    const read = new Set(nodes.flatMap((node) => (node.kind === 'out' ? node.attributeId : [])));
    this.attributes = scope.out?.earlier.filter(({ id }) => read.has(id)) ?? [];
  }

  /** The rules that hold for each row, whose values are those of the `attributes`. One that fails leaves the others. */
  async holding(rows: readonly TextRow[], checked: readonly CheckedRule[] = this.checked): Promise<FormattingRule[][]> {
    const [first, ...others] = checked;
    if (!first || rows.length === 0) return rows.map(() => []);
    try {
      const results = await this.compute(rows, checked);
      return results.map((row) => checked.flatMap(({ rule }, at) => (row[at] === 't' ? rule : [])));
    } catch (error) {
      const cause = describeFailure(error);
      if (cause === null) throw error;
      if (others.length === 0) this.fail(first.rule, `${cause}.`);
      const head = await this.holding(rows, others.length > 0 ? [first] : []);
      const tail = await this.holding(rows, others);
      return head.map((rules, at) => [...rules, ...(tail[at] ?? [])]);
    }
  }

  private fail(rule: FormattingRule, cause: string): void {
    this.failures.push(`Formatting rule ${this.rules.indexOf(rule) + 1} is not applied: ${cause}`);
  }

  private async compute(rows: readonly TextRow[], checked: readonly CheckedRule[]): Promise<TextRow[]> {
    const { context } = this.reading;
    const user = checked.some(({ expression }) => expression.volatile) ? await userValues(context) : {};
    const [names, routines] = [new Names(), new Routines()];
    const [layers, base] = [new Layers(names), new Columns(names, 'in')];
    const bindings = {
      ...aloneBindings({ user, rehearses: true }, layers, routines),
      out: (id: number): Sql => base.add(column(id)),
    };
    const tests = checked.map(({ expression }) => layers.define(emitExpression(expression, bindings)));
    const listed = listedSql(
      rows.map((values, position) => ({ values, position })),
      [
        { name: '_position', type: WHOLE, of: ({ position }): number => position },
        ...attributeColumns(this.attributes),
      ],
    );
    const statement = layers.write(
      sql`select ${join([sql`_position`, sql`0 as _source`, ...base.selected])} from (${listed}) records`,
      (below) => sql`select ${join(tests)} from ${below} order by _position`,
    );
    return this.reading.run((db) => routines.during(db, (attempt) => attempt.textRows(statement)));
  }
}
