import { enabledPipes, isComputed, tableOf, type Model, type Pipe, type Table } from '../model.js';
import { isInMemory, pipesRead } from './sources.js';

/** The tables that a push pipe from this one starts. An In Memory table passes the push on. */
export function pushTargets(model: Model, source: Table, accepts: (pipe: Pipe) => boolean = () => true): Table[] {
  const pushing = new Set([source]);
  const targets = new Set<Table>();
  for (const from of pushing) {
    for (const table of model.tables.values()) {
      const isPushed = (pipe: Pipe): boolean => pipe.type === 'push' && pipe.sourceId === from.id && accepts(pipe);
      if (table.id === source.id || !table.enabled || table.static || !enabledPipes(table).some(isPushed)) continue;
      (isInMemory(table) ? pushing : targets).add(table);
    }
  }
  return [...targets];
}

/** Which tables a run may build, and what each waits for. Each runs once at most. */
export class Walk {
  /** Feeders first. Those that only a push leads to may turn out not to run. */
  readonly tables: Table[] = [];
  private readonly feeding = new Map<Table, Table[]>();
  private readonly pushing = new Map<Table, Table[]>();
  private readonly awaited = new Map<Table, Table[]>();

  /**
   * `settled` is a table that has just been written, and that the run must leave as it is. With `readsOnly`, the starts
   * read what there is, and nothing runs for them.
   */
  constructor(
    private readonly model: Model,
    readonly starts: readonly Table[],
    private readonly settled?: Table,
    private readonly readsOnly = false,
  ) {
    for (const table of starts) this.visit(table);
    for (const table of this.tables) {
      const targets = pushTargets(model, table).filter((target) => target !== settled);
      this.pushing.set(table, targets);
      for (const target of targets) this.visit(target);
    }
    for (const table of this.tables) this.awaited.set(table, [...this.feeders(table)]);
    for (const table of this.tables) this.orderStaticSources(table);
  }

  /** The tables that are brought up to date for it. */
  feeders(table: Table): Table[] {
    return this.feeding.get(table) ?? [];
  }

  pushedBy(table: Table): Table[] {
    return this.pushing.get(table) ?? [];
  }

  /** Its feeders, and its static sources in case they run for another reason. */
  predecessors(table: Table): Table[] {
    return this.awaited.get(table) ?? [];
  }

  /** The pipes by which the run's other tables read it. */
  pipesFrom(source: Table): Pipe[] {
    const readers = this.tables.filter((table) => table !== source);
    return readers.flatMap((table) => pipesRead(this.model, table)).filter(({ sourceId }) => sourceId === source.id);
  }

  /** These tables and everything that feeds them, feeders first. */
  needing(tables: readonly Table[]): Table[] {
    const needed = new Set(tables);
    for (const table of needed) for (const feeder of this.feeders(table)) needed.add(feeder);
    return this.tables.filter((table) => needed.has(table));
  }

  private visit(table: Table): void {
    if (this.feeding.has(table)) return;
    const feeders = this.readsOnly && this.starts.includes(table) ? [] : this.findFeeders(table);
    this.feeding.set(table, feeders);
    for (const feeder of feeders) this.visit(feeder);
    this.tables.push(table);
  }

  private findFeeders(table: Table): Table[] {
    const feeders = new Set<Table>();
    const readers = new Set([table]);
    for (const reader of readers) {
      for (const pipe of enabledPipes(reader)) {
        const source = tableOf(this.model, pipe.sourceId);
        const isHeld = source.static && !this.starts.includes(source);
        if (pipe.static || isHeld || source === table || source === this.settled) continue;
        if (source.enabled && isComputed(source)) (isInMemory(source) ? readers : feeders).add(source);
      }
    }
    return [...feeders];
  }

  /** Otherwise what a static pipe reads would depend on which table was quicker. In a ring its source comes later. */
  private orderStaticSources(table: Table): void {
    const before = this.predecessors(table);
    for (const { sourceId } of pipesRead(this.model, table)) {
      const source = tableOf(this.model, sourceId);
      if (this.feeding.has(source) && !before.includes(source) && !this.waitsFor(source, table)) before.push(source);
    }
  }

  private waitsFor(table: Table, other: Table): boolean {
    const reached = new Set([table]);
    for (const each of reached) for (const predecessor of this.predecessors(each)) reached.add(predecessor);
    return reached.has(other);
  }
}
