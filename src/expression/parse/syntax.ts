import type { Span } from '../errors.js';

export type ArithmeticOperator = '+' | '-' | '*' | '/' | '%' | '^';
export type ComparisonOperator = '==' | '!=' | '<' | '<=' | '>' | '>=';
export type BinaryOperator = ArithmeticOperator | ComparisonOperator | '&&' | '||';

type Tagged<Kind extends string, Fields> = Readonly<{ kind: Kind; span: Span } & Fields>;

export type NameSyntax = Tagged<'name', { name: string }>;
export type CallSyntax = Tagged<'call', { callee: NameSyntax; args: readonly Syntax[] }>;
export type MemberSyntax = Tagged<'member', { owner: Syntax; member: NameSyntax }>;
/** Both `a[2]` and `a.2`. */
export type IndexSyntax = Tagged<'index', { owner: Syntax; position: Syntax }>;
export type UnarySyntax = Tagged<'unary', { operator: '-' | '!'; operand: Syntax }>;
export type BinarySyntax = Tagged<'binary', { operator: BinaryOperator; left: Syntax; right: Syntax }>;

/** An expression as it was written. `broken` has had its error reported, and keeps the parts that can still be checked. */
export type Syntax =
  | Tagged<'number', { digits: string }>
  | Tagged<'text', { value: string }>
  | Tagged<'variable', { name: string }>
  | Tagged<'list', { items: readonly Syntax[] }>
  | Tagged<'bracketed', { inner: Syntax }>
  | Tagged<'range', { first: Syntax; last: Syntax }>
  | Tagged<'assignment', { target: Syntax; value: Syntax }>
  | Tagged<'broken', { parts: readonly Syntax[] }>
  | NameSyntax
  | CallSyntax
  | MemberSyntax
  | IndexSyntax
  | UnarySyntax
  | BinarySyntax;
