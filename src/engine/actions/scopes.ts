import { typesOf } from '../../expression/checked.js';
import {
  checkExpression,
  listOf,
  RESULT_VARIABLES,
  scalarType,
  type GivenMember,
  type Scope,
} from '../../expression/index.js';
import { commonType } from '../../expression/types.js';
import { naturalUse } from '../analysis/evaluator.js';
import { givenScope } from '../analysis/scope.js';
import { readableAttributes, storedAttributes, type Attribute, type Model } from '../model.js';
import {
  sourceTableId,
  STEP_KINDS,
  writtenTableId,
  type Action,
  type ActionStep,
  type ContextParameter,
} from './action.js';

const WIDEST_INTEGER = 38;

/** What each of an action's expressions can name. Each stage has all that the one before it has. */
export class ActionScopes {
  /** For the Input Form's defaults. */
  readonly defaults: Scope;
  private readonly answered: Scope;
  private readonly parameters: GivenMember[] = [];

  constructor(
    private readonly model: Model,
    private readonly action: Action,
  ) {
    const records = action.actsOn === 'nothing' ? undefined : this.attributes(action.tableId, readableAttributes);
    const hasFiles = action.fileTableId !== null;
    this.defaults = givenScope(model, { _action: true, _grid: records, _form: records });
    this.answered = givenScope(model, {
      ...this.defaults.given,
      _prompt: action.inputForm.length > 0 ? action.inputForm : undefined,
      _files: hasFiles,
      _fileIds: hasFiles,
      _folderId: hasFiles,
    });
    for (const parameter of action.contextParameters) this.parameters.push(memberOf(parameter, this.parameter()));
  }

  /** For the Context Parameter at this position; without one, for the Validation Expression and the steps' filters. */
  parameter(position = this.parameters.length): Scope {
    const earlier = this.parameters.slice(0, position);
    return { ...this.answered, given: { ...this.answered.given, _context: earlier.length > 0 ? earlier : undefined } };
  }

  /** `in` is the record as it was. `_out` is the one being built, as the rows above have left it. */
  assignment(step: ActionStep, position: number): Scope {
    const sourceId = sourceTableId(this.action, step);
    const source =
      sourceId === null ? [] : [{ id: sourceId, attributes: this.attributes(sourceId, readableAttributes) }];
    const written = this.attributes(writtenTableId(this.action, step), storedAttributes);
    const above = step.set.slice(0, position).map(({ attributeId }) => attributeId);
    const isKnown = ({ id }: Attribute): boolean => STEP_KINDS[step.kind].change === 'update' || above.includes(id);
    return {
      ...this.parameter(),
      internals: ['_fieldName'],
      pipes: source.map((each) => ({ ...each, name: 'in', gives: 'value', isPull: true })),
      out: { earlier: written.filter(isKnown), later: written.filter((each) => !isKnown(each)) },
    };
  }

  get result(): Scope {
    const scope = this.parameter();
    return {
      ...scope,
      given: { ...scope.given, ...RESULT_VARIABLES, _inserted: true, _updated: true, _deleted: true },
    };
  }

  /** An unsaved tab may have no table yet. */
  private attributes(tableId: number, choose: typeof storedAttributes): readonly Attribute[] {
    const table = this.model.tables.get(tableId);
    return table ? choose(table) : [];
  }
}

/** One with errors counts as text. */
function memberOf({ name, expression: text }: ContextParameter, scope: Scope): GivenMember {
  const { expression } = checkExpression(text, scope, naturalUse(text, scope));
  if (!expression || expression.use.as === 'text') return { name, type: 'string' };
  const isList = expression.use.as === 'list';
  const found = isList ? listOf(expression.root).type : commonType(typesOf(expression.root));
  const type = found === 'mixed' ? 'string' : scalarType(found);
  return {
    name,
    isList,
    type: type === 'null' ? 'string' : type,
    precision: found === 'wideInteger' ? WIDEST_INTEGER : null,
  };
}
