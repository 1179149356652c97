import {
  RecordFold,
  type Bindings,
  type Chain,
  type CheckedExpression,
  type Place,
  type Variables,
} from '../../../expression/index.js';
import { sql, type Sql } from '../../../platform/sql.js';
import { columnType } from '../../../platform/value-type.js';
import type { Pipe } from '../../model.js';
import { carriedIn, chainsIn, type Carried, type Span } from '../carried.js';
import { soundExpression, type ExpressionOwner, type Field, type Step } from '../checked-table.js';
import { keyAttributesInMemory } from '../scope.js';
import { unavailable, type Base } from './base.js';
import type { Host, Lookups } from './lookups.js';

/** What the steps need of their statement. */
export interface StepHost extends Pick<Host, 'checked' | 'layers' | 'probes'> {
  readonly base: Base;
  readonly lookups: Lookups;
  readonly variables: Variables;
  emit(expression: CheckedExpression, field: Field): Sql;
  bindings(field: Field): Bindings;
}

/** A record's attributes and conditions. Each is emitted when it is first asked for, by itself or in a fold. */
export class Steps {
  private readonly values = new Map<Step, Sql>();
  private readonly carried: Carried;
  private folding: { readonly span: Span; readonly fold: RecordFold } | undefined;

  constructor(private readonly host: StepHost) {
    this.carried = carriedIn(host.checked);
  }

  value(owner: ExpressionOwner): Sql {
    const step = this.host.checked.steps.find((each) => each.owner === owner) ?? unavailable();
    const span = this.folding ? undefined : this.carried.spans.find(({ inside }) => inside.has(step));
    if (span && !this.values.has(step)) this.fold(span);
    const value = this.values.get(step) ?? this.compute(step);
    this.values.set(step, value);
    return value;
  }

  /** An attribute stays inline until a later expression uses it. */
  out(attributeId: number): Sql {
    const step = this.host.checked.steps.find(({ result }) => result.id === attributeId) ?? unavailable();
    const name = this.host.layers.define(this.value(step.owner));
    this.values.set(step, name);
    return name;
  }

  /** The columns in which a record agrees with its previous one. */
  chain(of: Chain): readonly Sql[] {
    const { checked, base } = this.host;
    return of === '_cacheRecord' ? keyAttributesInMemory(checked.table).map(({ id }) => this.out(id)) : base.partition;
  }

  /** For a look-up that depends on what the open fold carries. */
  placeInFold(pipe: Pipe): Place | undefined {
    return this.folding?.span.lookups.has(pipe) ? this.folding.fold.place : undefined;
  }

  private compute(step: Step): Sql {
    const { host } = this;
    if (step.text !== null)
      return host.emit(this.carried.runningSums.get(step) ?? soundExpression(host.checked, step.owner, step), step);
    return step.property === 'expression'
      ? sql`null::${columnType(step.result)}`
      : sql`${step.property === 'outputFilter'}`;
  }

  private fold(span: Span): void {
    const { host } = this;
    const { checked, probes } = host;
    const [chain] = chainsIn(checked, span);
    const partition = chain && span.awaited.size > 0 ? this.chain(chain) : [];
    let field: Field = span.steps[0] ?? unavailable();
    const bindings: Bindings = { ...host.bindings(field), internal: (name) => host.bindings(field).internal(name) };
    const fold = new RecordFold(bindings, host.variables, [...span.awaited]);
    this.folding = { span, fold };
    for (const step of span.steps) {
      field = step;
      if (span.inside.has(step)) {
        if (probes.isOn) fold.perform(sql`_source`, (source) => probes.around(step, sql`1`, source));
        fold.add(soundExpression(checked, step.owner, step), step.result);
      } else if (span.awaited.has(step.result)) fold.bring(step.result, this.out(step.result.id));
      else this.value(step.owner);
    }
    const resultOf = fold.close(partition);
    this.folding = undefined;
    host.lookups.leaveFold();
    for (const step of span.inside)
      this.values.set(step, sql`(${resultOf(step.result.id) ?? unavailable()})::${columnType(step.result)}`);
  }
}
