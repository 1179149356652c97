/** Offsets into the expression's text, as `String.slice` takes them. Empty where something is missing. */
export interface Span {
  readonly from: number;
  readonly to: number;
}

export type ErrorCode =
  | 'syntax'
  | 'limit'
  | 'unknown-name'
  | 'unknown-attribute'
  | 'unknown-function'
  | 'later-attribute'
  | 'not-here'
  | 'not-a-value'
  | 'argument-count'
  | 'type'
  | 'storing';

export interface ExpressionError {
  readonly code: ErrorCode;
  readonly message: string;
  readonly span: Span;
}
