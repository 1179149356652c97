import { nameKey } from '../../platform/names.js';
import type { FlowEvent } from '../checked.js';
import { joinVariables, type LookupSite, type VariableType, type VariableTypes } from '../variables.js';

/** Follows the variables' types through an expression, in the order in which it is computed. */
export class Flow {
  readonly events: FlowEvent[] = [];
  /** Grows with each assignment, jump or effect, so that a caller can tell whether a part had any. */
  effects = 0;
  isInLoop = false;
  /** The variables as they were before each branch that is still open. */
  private readonly forks: VariableTypes[] = [];
  /** For each loop that is still open, everything that it has assigned. */
  private readonly loops: VariableTypes[] = [];
  /** Kept between checks of a loop, or nested loops would take exponential time. */
  private readonly settled = new Map<object, VariableTypes>();

  constructor(public variables: VariableTypes) {}

  assign(variable: VariableType): void {
    const key = nameKey(variable.name);
    this.variables = { ...this.variables, [key]: variable };
    // A look-up's records last only for the pass that found them.
    const lasting = variable.records ? { ...variable, records: 'unsure' as const } : variable;
    this.loops.forEach((types, index) => (this.loops[index] = joinVariables(types, { [key]: lasting })));
    this.events.push({ assigns: key });
    this.effects += 1;
  }

  /** A look-up is joined for every record, so it sees the variables of those that do not take this branch too. */
  usePipe(pipeId: number): void {
    const isCertain = this.forks.length + this.loops.length === 0;
    this.events.push({ pipeId, variables: this.forks.reduce(joinVariables, this.variables), isCertain });
  }

  callLookup(call: LookupSite): void {
    this.events.push({ ...call, variables: this.variables });
    this.effects += 1;
  }

  /** For a part that some records pass by. */
  maybe<T>(check: () => T): T {
    const before = this.variables;
    this.forks.push(before);
    const result = check();
    this.forks.pop();
    this.variables = joinVariables(before, this.variables);
    return result;
  }

  /** Checks a loop's pass until the types stop widening. `carried` is what the loop assigns, in those types. */
  repeat<T>(loop: object, check: () => T, canJump = true): { result: T; carried: VariableTypes } {
    const wasInLoop = this.isInLoop;
    let head = joinVariables(this.variables, this.settled.get(loop) ?? {});
    const start = this.events.length;
    for (;;) {
      this.events.length = start;
      this.variables = head;
      this.loops.push({});
      this.isInLoop = canJump;
      const result = check();
      this.isInLoop = wasInLoop;
      const assigned = this.loops.pop() ?? {};
      this.variables = joinVariables(head, assigned);
      if (JSON.stringify(this.variables) === JSON.stringify(head)) {
        const carried = Object.fromEntries(Object.entries(head).filter(([key]) => key in assigned));
        this.settled.set(loop, carried);
        // A second pass comes after the first one's assignments.
        const byWhat = this.events
          .slice(start)
          .map((event) => ['assigns' in event ? event.assigns : (event.site ?? event.pipeId), event] as const);
        this.events.push(...new Map(byWhat).values());
        return { result, carried };
      }
      head = this.variables;
    }
  }
}
