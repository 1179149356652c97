export type { Bindings, BoundList, BoundRecords, Carrying } from './bindings.js';
export { checkExpression, type CheckResult } from './check/check.js';
export { givesPipedList } from './check/shapes.js';
export { listOf, WHOLE_RECORD, type Chain, type CheckedExpression, type FlowEvent, type Use } from './checked.js';
export { emitQuotient } from './emit/arithmetic.js';
export { emitComparison, emitMembership, type TypedSql } from './emit/comparison.js';
export { emitExpression, placeBetween } from './emit/emit.js';
export type { Place } from './emit/place.js';
export { RecordFold } from './emit/record-fold.js';
export { asRunningSum } from './running-sum.js';
export { parse } from './parse/parse.js';
export { writeText } from './parse/text-literal.js';
export { attributeReference, namesCalled } from './parse/tokens.js';
export { describeFailure, emitFailure } from './emit/failure.js';
export type { ErrorCode, ExpressionError, Span } from './errors.js';
export { isReservedName } from './names.js';
export { renameInExpression, type Rename } from './rename.js';
export type { PipeAttribute, Scope, ScopeAttribute, ScopePipe } from './scope.js';
export { comparable, scalarType, type Type } from './types.js';
export { Variables } from './emit/variables.js';
export { logsMessages, readMessage, type MessageLevel } from './functions/messages.js';
export { canFail, inputsOf, readsRecord } from './inputs.js';
export { membersOf, type InternalName } from './internals.js';
export { promptLabels, RESULT_VARIABLES, type Given, type GivenMember, type GivenName } from './given.js';
export {
  checkTemplate,
  emitTemplate,
  emitTemplateParts,
  mapTemplate,
  templateSpans,
  type CheckedTemplate,
  type TemplateEscape,
} from './template.js';
export type { VariableType, VariableTypes } from './variables.js';
export { nodesOf, variablesRead } from './walk.js';
