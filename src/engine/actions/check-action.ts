import {
  checkExpression,
  checkTemplate,
  namesCalled,
  type CheckedExpression,
  type CheckedTemplate,
  type ExpressionError,
  type Scope,
  type Use,
  type VariableTypes,
} from '../../expression/index.js';
import { parseValue } from '../../formats/parse-value.js';
import { nameKey } from '../../platform/names.js';
import { quoted } from '../../platform/wording.js';
import { naturalUse } from '../analysis/evaluator.js';
import { fixedAttributes, needsAuditing, whyFixedRecords, whyNoInserts, whyReadOnly } from '../changes/editable.js';
import { checkCondition } from '../filter/check-condition.js';
import { conditionsOf } from '../filter/filter.js';
import { operandType, operandUse } from '../filter/operand.js';
import { isComputed, readableAttributes, tableOf, type Finding, type Model, type Table } from '../model.js';
import { sourceTableId, STEP_KINDS, writtenTableId, type Action, type ActionStep, type InputField } from './action.js';
import { ActionScopes } from './scopes.js';

export interface CheckedAction {
  readonly action: Action;
  readonly scopes: ActionScopes;
  readonly findings: readonly Finding[];
  /** Each that is sound, by the row or the field that holds it. */
  readonly expressions: ReadonlyMap<object | string, CheckedExpression>;
  readonly message: CheckedTemplate;
}

export function checkAction(model: Model, action: Action): CheckedAction {
  return new ActionChecker(model, action);
}

/** Where a finding stands: a field, and the words for a row of it. */
interface Spot {
  readonly property: keyof Action;
  readonly row?: string;
}

const SPEAKS = ['error', 'stop', 'warning', 'info'];

class ActionChecker implements CheckedAction {
  readonly scopes: ActionScopes;
  readonly findings: Finding[] = [];
  readonly expressions = new Map<object | string, CheckedExpression>();
  readonly message: CheckedTemplate;

  constructor(
    private readonly model: Model,
    readonly action: Action,
  ) {
    this.scopes = new ActionScopes(model, action);
    this.checkNames('inputForm');
    for (const field of action.inputForm) this.checkField(field);
    this.checkNames('contextParameters');
    action.contextParameters.forEach((parameter, position) => {
      const [scope, text] = [this.scopes.parameter(position), parameter.expression];
      this.check(
        { property: 'contextParameters', row: parameter.name },
        parameter,
        text,
        scope,
        naturalUse(text, scope),
      );
    });
    if (action.validationExpression !== null) this.checkValidation(action.validationExpression);
    action.steps.forEach((step, position) => this.checkStep(step, `Step ${position + 1}`));
    const run = action.runTableId === null ? null : tableOf(model, action.runTableId);
    if (run && !run.collects && !isComputed(run))
      this.report({ property: 'runTableId' }, `${run.name} has no pull pipe, so there is nothing to run.`);
    const { template, errors } = checkTemplate(action.resultMessage ?? '', this.scopes.result);
    this.reportErrors({ property: 'resultMessage' }, action.resultMessage ?? '', errors);
    this.message = template ?? [];
  }

  private checkNames(property: 'inputForm' | 'contextParameters'): void {
    const keys = this.action[property].map(({ name }) => nameKey(name));
    const twice = this.action[property].find(({ name }, position) => keys.indexOf(nameKey(name)) < position);
    if (twice) this.report({ property }, `Two are named ${quoted(twice.name)}.`);
  }

  private checkField(field: InputField): void {
    const spot: Spot = { property: 'inputForm', row: field.name };
    if (field.defaultExpression !== null)
      this.check(spot, field, field.defaultExpression, this.scopes.defaults, { as: 'attribute', type: field });
    if (this.expressions.get(field)?.sequenceIds.length)
      this.report(spot, 'A Default is only shown, so it cannot use a sequence. Use a Context Parameter.');
    for (const choice of field.choices) {
      const parsed = parseValue(choice, field, this.model.system.timeZone);
      if ('reason' in parsed) this.report(spot, `The choice ${quoted(choice)} ${parsed.reason}.`);
    }
  }

  /** Its value is not looked at, so a bare test would let everything through. */
  private checkValidation(text: string): void {
    const [spot, scope] = [{ property: 'validationExpression' } as const, this.scopes.parameter()];
    this.check(spot, spot.property, text, scope, naturalUse(text, scope));
    if (this.expressions.has(spot.property) && !namesCalled(text).some((name) => SPEAKS.includes(name)))
      this.report(spot, 'Only a call of error() stops the action. Write if(what is wrong, error("why")).');
  }

  private checkStep(step: ActionStep, row: string): void {
    const { model, action } = this;
    const { change, over } = STEP_KINDS[step.kind];
    const table = tableOf(model, writtenTableId(action, step));
    const obstacle = this.whyNot(step, table);
    if (obstacle) this.report({ property: 'steps', row }, obstacle);
    if (change === 'update' && step.set.length === 0) this.report({ property: 'steps', row }, 'It sets no attribute.');
    if (over === 'matching' && conditionsOf(step.filter).length === 0)
      this.report(
        { property: 'steps', row },
        `It needs a filter, or it would ${change} every record of ${table.name}.`,
      );
    this.checkFilter(step, row);
    const fixed = fixedAttributes(model, table);
    let variables: VariableTypes | undefined;
    step.set.forEach((assignment, position) => {
      const attribute = readableAttributes(table).find(({ id }) => id === assignment.attributeId);
      const spot: Spot = { property: 'steps', row: attribute ? `${row}, ${attribute.name}` : row };
      if (!attribute) return this.report(spot, `It sets an attribute that ${table.name} does not store.`);
      const isTwice = step.set.findIndex(({ attributeId }) => attributeId === attribute.id) < position;
      const refusal = isTwice ? 'It is set twice.' : !obstacle && fixed.get(attribute.id);
      if (refusal) this.report(spot, refusal);
      const scope = { ...this.scopes.assignment(step, position), variables };
      variables = this.check(spot, assignment, assignment.expression, scope, { as: 'attribute', type: attribute });
    });
  }

  private whyNot(step: ActionStep, table: Table): string | null {
    const { change, over } = STEP_KINDS[step.kind];
    if (over === 'chosen' && this.action.actsOn === 'nothing') return 'No records are chosen, since it acts on none.';
    if (table.collects) return `${table.name} is a collector, so it stores no records to change.`;
    if (table.id === this.action.fileTableId)
      return `${table.name} takes the action's files, so no step can change it.`;
    if (needsAuditing(table))
      return `${table.name} is computed, so it can be changed only with Audit Manual Changes on.`;
    if (change === 'update') return whyReadOnly(table);
    return whyReadOnly(table) ?? (change === 'insert' ? whyNoInserts(table) : whyFixedRecords(table));
  }

  private checkFilter(step: ActionStep, row: string): void {
    const sourceId = sourceTableId(this.action, step);
    const spot: Spot = { property: 'steps', row: `${row}, filter` };
    const attributes = sourceId === null ? [] : readableAttributes(tableOf(this.model, sourceId));
    for (const condition of conditionsOf(step.filter)) {
      if (condition.expression !== null)
        this.check(spot, condition, condition.expression, this.scopes.parameter(), operandUse(condition));
      const attribute = attributes.find(({ id }) => id === condition.attributeId);
      const expression = this.expressions.get(condition);
      const message = attribute
        ? checkCondition(condition, attribute, this.model.system.locale, expression && operandType(expression))
        : 'It tests an attribute that is not stored.';
      if (message) this.report(spot, message);
    }
  }

  private check(spot: Spot, owner: object | string, text: string, scope: Scope, use: Use): VariableTypes {
    const { expression, errors, variables } = checkExpression(text, scope, use);
    if (expression) this.expressions.set(owner, expression);
    this.reportErrors(spot, text, errors);
    return variables;
  }

  private reportErrors(spot: Spot, text: string, errors: readonly ExpressionError[]): void {
    for (const { message, span } of errors) this.report(spot, message, { text, ...span });
  }

  private report({ property, row }: Spot, message: string, excerpt?: Finding['excerpt']): void {
    this.findings.push({ objectId: this.action.id, property, message: row ? `${row}: ${message}` : message, excerpt });
  }
}
