import { parseValue } from '../../formats/parse-value.js';
import {
  checkExpression,
  variablesRead,
  type CheckedExpression,
  type ExpressionError,
  type Scope,
  type VariableTypes,
} from '../../expression/index.js';
import { nodesOf } from '../../expression/walk.js';
import { quoted } from '../../platform/wording.js';
import { modelScope } from '../analysis/scope.js';
import {
  isComputed,
  isPulled,
  storedAttributes,
  type Attribute,
  type Finding,
  type Model,
  type Table,
} from '../model.js';
import { checkValidation, type Validation } from './validation.js';

/** What is computed and held on each manual change and import of a table. */
export interface Rules {
  readonly findings: readonly Finding[];
  /** The expressions that use only `_out`. They are computed again at every change. */
  readonly formulas: ReadonlyMap<Attribute, CheckedExpression>;
  /** What a new record gets where it has no value. */
  readonly defaults: ReadonlyMap<Attribute, CheckedExpression>;
  /** As text that PostgreSQL casts exactly. */
  readonly choices: ReadonlyMap<Attribute, readonly string[]>;
  readonly validations: ReadonlyMap<Attribute, Validation>;
  readonly sequenceIds: readonly number[];
}

const checked = new WeakMap<Model, Map<Table, Rules>>();

/** Models are immutable, so the result is kept. */
export function checkRules(model: Model, table: Table): Rules {
  const known = checked.get(model) ?? new Map<Table, Rules>();
  const rules = known.get(table) ?? new RulesChecker(model, table);
  checked.set(model, known.set(table, rules));
  return rules;
}

/** What a rule can name: no pipe, and through `_out` the attributes that are `known`. */
export function ruleScope(model: Model, table: Table, known: readonly Attribute[] = table.attributes): Scope {
  return {
    ...modelScope(model),
    internals: ['_fieldName'],
    out: { earlier: known, later: table.attributes.filter((attribute) => !known.includes(attribute)) },
  };
}

class RulesChecker implements Rules {
  readonly findings: Finding[] = [];
  readonly formulas = new Map<Attribute, CheckedExpression>();
  readonly defaults = new Map<Attribute, CheckedExpression>();
  readonly choices = new Map<Attribute, string[]>();
  readonly validations = new Map<Attribute, Validation>();
  private variables: VariableTypes = {};

  constructor(
    private readonly model: Model,
    private readonly table: Table,
  ) {
    table.attributes.forEach((attribute, position) => {
      const earlier = table.attributes.slice(0, position).filter((each) => !each.local || this.formulas.has(each));
      if (attribute.expression !== null) this.checkFormula(attribute, attribute.expression, earlier);
      if (attribute.local) return;
      const typed = storedAttributes({ attributes: table.attributes.slice(position + 1) }).filter(
        ({ expression, defaultExpression }) => expression === null && defaultExpression === null,
      );
      if (attribute.defaultExpression !== null)
        this.checkDefault(attribute, attribute.defaultExpression, [...earlier, ...typed]);
      if (attribute.choices.length > 0) this.checkChoices(attribute);
      if (attribute.validationExpression !== null) this.checkValidation(attribute, attribute.validationExpression);
    });
  }

  get sequenceIds(): number[] {
    const tests = [...this.validations.values()].map(({ test }) => test);
    return [...this.formulas.values(), ...this.defaults.values(), ...tests].flatMap(({ sequenceIds }) => sequenceIds);
  }

  /** A computed table's expressions are checked with its pipes. Here they are only sorted by what they use. */
  private checkFormula(attribute: Attribute, text: string, earlier: readonly Attribute[]): void {
    const hasInputs = isComputed(this.table) || this.table.pipes.some(isPulled);
    const scope = { ...ruleScope(this.model, this.table, earlier), variables: this.variables };
    const { expression, errors, variables } = checkExpression(text, scope, { as: 'attribute', type: attribute });
    if (!hasInputs) {
      this.report(attribute, 'expression', text, errors);
      this.variables = variables;
    }
    if (!expression || (hasInputs && !standsAlone(expression))) return;
    const readsOut = nodesOf(expression.root).some(({ kind }) => kind === 'out');
    // A record keeps the number that it drew, and in a computed table a constant is only where a run starts it.
    const isOnce = expression.sequenceIds.length > 0 || (hasInputs && !readsOut && !attribute.local);
    (isOnce ? this.defaults : this.formulas).set(attribute, expression);
  }

  private checkDefault(attribute: Attribute, text: string, known: readonly Attribute[]): void {
    const scope = ruleScope(this.model, this.table, known);
    const { expression, errors } = checkExpression(text, scope, { as: 'attribute', type: attribute });
    this.report(attribute, 'defaultExpression', text, errors);
    if (this.formulas.has(attribute)) {
      const message = 'Its expression always gives the value, so a Default would never be used.';
      this.findings.push({ objectId: attribute.id, property: 'defaultExpression', message });
    } else if (expression) {
      this.defaults.set(attribute, expression);
    }
  }

  private checkChoices(attribute: Attribute): void {
    const values = attribute.choices.flatMap((choice) => {
      const parsed = parseValue(choice, attribute, this.model.system.timeZone);
      if ('value' in parsed) return parsed.value;
      const message = `The choice ${quoted(choice)} ${parsed.reason}.`;
      this.findings.push({ objectId: attribute.id, property: 'choices', message });
      return [];
    });
    this.choices.set(attribute, values);
  }

  private checkValidation(attribute: Attribute, text: string): void {
    const result = checkValidation(text, ruleScope(this.model, this.table, storedAttributes(this.table)));
    if (Array.isArray(result)) this.report(attribute, 'validationExpression', text, result);
    else this.validations.set(attribute, result);
  }

  private report({ id }: Attribute, property: string, text: string, errors: readonly ExpressionError[]): void {
    for (const { message, span } of errors)
      this.findings.push({ objectId: id, property, message, excerpt: { text, ...span } });
  }
}

/** It needs nothing that only a run has, such as a variable that another attribute sets. */
function standsAlone({ root, events }: CheckedExpression): boolean {
  const assigned = new Set(events.flatMap((event) => ('assigns' in event ? event.assigns : [])));
  const ofRun = nodesOf(root).some((node) => 'internal' in node && !/^_user\.|^_fieldName$/.test(node.internal));
  return !ofRun && variablesRead(root).every((key) => assigned.has(key));
}
