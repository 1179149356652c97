import { nameKey } from '../../platform/names.js';
import { literalOf, typesOf, type ListNode, type ValueNode } from '../checked.js';
import type { ErrorCode, ExpressionError, Span } from '../errors.js';
import type { Syntax } from '../parse/syntax.js';
import type { Scope } from '../scope.js';
import { countsAsNumber, describeTypes, isWhole, numberType, type Type } from '../types.js';
import { assigned, checkVariable } from './assignment.js';
import { checkCall } from './calls.js';
import { Flow } from './flow.js';
import { checkItems, checkNumber, checkRange, checkText, NULL } from './literals.js';
import { assignRecords, givesRecords, needsAttribute } from './lookup.js';
import { checkBinary, checkUnary } from './operators.js';
import { checkIndex, checkMember, checkName } from './references.js';
import { after, asItem, asList, asValue, deferred } from './shapes.js';

/** What a part is wanted as. With `nothing`, only for its effects. */
export type Shape = 'value' | 'list' | 'either' | 'nothing';

/** Every method gives null once it has reported an error, and a null operand is passed up without another. */
export class Checker {
  readonly errors: ExpressionError[] = [];
  readonly pipeIds = new Set<number>();
  readonly sequenceIds = new Set<number>();
  readonly flow: Flow;
  isVolatile = false;
  /** Inside `cache`, the variable that stands for `_cacheValue`. */
  cacheVariable: string | undefined;

  constructor(
    readonly scope: Scope,
    readonly text: string,
  ) {
    this.flow = new Flow(scope.variables ?? {});
  }

  usePipe(pipeId: number): void {
    this.pipeIds.add(pipeId);
    this.flow.usePipe(pipeId);
  }

  report(code: ErrorCode, message: string, span: Span): null {
    this.errors.push({ code, message, span });
    return null;
  }

  value(syntax: Syntax): ValueNode | null {
    const node = this.node(syntax, 'value');
    if (node?.kind !== 'items') return node && asValue(node);
    if (node.items.length <= 1) return node.items[0] ?? NULL;
    return this.report('type', 'One value is needed here, and this is a list of several.', syntax.span);
  }

  list(syntax: Syntax): ListNode | null {
    const node = this.node(syntax, 'list');
    return node && asList(node);
  }

  either(syntax: Syntax): ValueNode | ListNode | null {
    return this.node(syntax, 'either');
  }

  /** An element of a list, which may itself be one. */
  item(syntax: Syntax): ValueNode | null {
    const node = this.either(syntax);
    return node && asItem(node);
  }

  nothing(syntax: Syntax): ValueNode | null {
    const node = this.node(syntax, 'nothing');
    return node && asValue(after([node], NULL));
  }

  /** A value whose type is known only when it is computed is converted to the one that is needed. */
  narrowed(syntax: Syntax, type: Type, fits: (type: Type) => boolean): ValueNode | null {
    const node = deferred(this.value(syntax), fits);
    return node && typesOf(node).includes('any') ? { kind: 'converted', type, operand: node } : node;
  }

  /** `subject` starts the message: `"*"`, `round`. */
  number<T extends ValueNode | ListNode>(node: T | null, subject: string, span: Span, hint = ''): T | null {
    if (!node || typesOf(node).every(countsAsNumber)) return node;
    return this.report('type', `${subject} needs a number, and this is ${describeTypes(typesOf(node))}.${hint}`, span);
  }

  /** A Decimal is let in, since `toNumber` and `/` give one, and fails if it has a fraction. */
  wholeNumber(syntax: Syntax, subject: string): ValueNode | null {
    const node = this.number(this.narrowed(syntax, 'wideInteger', countsAsNumber), subject, syntax.span);
    if (!node || isWhole(numberType(...typesOf(node)))) return node;
    if (/\.\d*[1-9]/.test(literalOf(node) ?? '')) {
      return this.report('type', `${subject} needs a whole number, and this has a fraction.`, syntax.span);
    }
    return { kind: 'converted', type: 'wideInteger', operand: { kind: 'converted', type: 'any', operand: node } };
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
        return checkItems(this, syntax.items);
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
        if (this.flow.variables[nameKey(syntax.name)]?.records) return needsAttribute(this, syntax.name, syntax.span);
        return checkVariable(this, syntax.name);
      case 'range':
        return checkRange(this, syntax.first, syntax.last, syntax.span);
      case 'assignment': {
        if (syntax.target.kind !== 'variable') {
          this.parts([syntax.target, syntax.value]);
          return this.report('syntax', 'Write == to compare two values.', syntax.span);
        }
        if (givesRecords(this, syntax.value)) return assignRecords(this, syntax, wanted);
        const value = this.either(syntax.value);
        return value && assigned(this, syntax.target.name, value, wanted);
      }
      case 'broken':
        return this.parts(syntax.parts);
    }
  }
}
