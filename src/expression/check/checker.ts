import { isList, typesOf, type ListNode, type ValueNode } from '../checked.js';
import type { ErrorCode, ExpressionError, Span } from '../errors.js';
import type { Syntax } from '../parse/syntax.js';
import type { Scope } from '../scope.js';
import { commonType, countsAsNumber, describeTypes, isWhole, numberType, type Type } from '../types.js';
import { checkCall } from './calls.js';
import { checkItems, checkNumber, checkText, NULL } from './literals.js';
import { checkBinary, checkUnary } from './operators.js';
import { checkIndex, checkMember, checkName } from './references.js';

export type Shape = 'value' | 'list';

/** Every method gives null once it has reported an error, and a null operand is passed up without another. */
export class Checker {
  readonly errors: ExpressionError[] = [];
  readonly pipeIds = new Set<number>();

  constructor(readonly scope: Scope) {}

  report(code: ErrorCode, message: string, span: Span): null {
    this.errors.push({ code, message, span });
    return null;
  }

  value(syntax: Syntax): ValueNode | null {
    const node = this.node(syntax, 'value');
    if (!node || !isList(node)) return node;
    if (node.kind === 'pipeList') return { kind: 'onlyValue', type: node.type, sources: node.sources };
    if (node.kind === 'items' && node.items.length <= 1) return node.items[0] ?? NULL;
    return this.report('type', 'One value is needed here, and this is a list of several.', syntax.span);
  }

  list(syntax: Syntax): ListNode | null {
    const node = this.node(syntax, 'list');
    if (!node || isList(node)) return node;
    const type = this.oneType(typesOf(node), syntax.span);
    return type && { kind: 'listOfOne', type, value: node };
  }

  /** `subject` starts the message: `"*"`, `round`. */
  number<T extends ValueNode | ListNode>(node: T | null, subject: string, span: Span): T | null {
    if (!node || typesOf(node).every(countsAsNumber)) return node;
    return this.report('type', `${subject} needs a number, and this is ${describeTypes(typesOf(node))}.`, span);
  }

  wholeNumber(syntax: Syntax, subject: string): ValueNode | null {
    const node = this.number(this.value(syntax), subject, syntax.span);
    if (!node || isWhole(numberType(...typesOf(node)))) return node;
    const message = `${subject} needs a whole number, and this can have a fraction. Use round or toInteger.`;
    return this.report('type', message, syntax.span);
  }

  oneType(types: readonly Type[], span: Span): Type | null {
    const type = commonType(types);
    if (type !== 'mixed') return type;
    return this.report('type', `This can be ${describeTypes(types)}. Mixed types cannot be used here.`, span);
  }

  /** For what stands inside a mistake: finds its own errors, whatever it was meant for. */
  parts(parts: readonly Syntax[]): null {
    for (const part of parts) if (part.kind !== 'name') this.node(part, 'value');
    return null;
  }

  /** `wanted` reaches the branches of a choice. The result may have either shape. */
  node(syntax: Syntax, wanted: Shape): ValueNode | ListNode | null {
    switch (syntax.kind) {
      case 'number':
        return checkNumber(this, syntax.digits, syntax.span);
      case 'text':
        return checkText(this, syntax.value, syntax.span);
      case 'list':
        return checkItems(this, syntax.items, syntax.span);
      case 'bracketed':
        return this.node(syntax.inner, wanted);
      case 'name':
        return checkName(this, syntax);
      case 'member':
        return checkMember(this, syntax);
      case 'index':
        return checkIndex(this, syntax);
      case 'call':
        return checkCall(this, syntax, wanted);
      case 'unary':
        return checkUnary(this, syntax);
      case 'binary':
        return checkBinary(this, syntax);
      case 'variable':
        return this.report('not-here', `Variables such as ${syntax.name} cannot be used here.`, syntax.span);
      case 'range':
        this.parts([syntax.first, syntax.last]);
        return this.report('not-here', 'A range cannot be used here. List its values, as in [1, 2, 3].', syntax.span);
      case 'assignment':
        this.parts([syntax.target, syntax.value]);
        if (syntax.target.kind === 'variable') return null;
        return this.report('syntax', 'Write == to compare two values.', syntax.span);
      case 'broken':
        return this.parts(syntax.parts);
    }
  }
}
