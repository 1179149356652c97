import { setTimeout as sleep } from 'node:timers/promises';
import type { Order } from '../../engine/collecting/collectors.js';
import type { FileState } from '../../engine/collecting/ledger-state.js';
import { isCalendar } from '../../engine/periods/calendar.js';
import { StoreAwayError } from '../../platform/files/file-store.js';
import { UserError } from '../../platform/user-error.js';
import { counted } from '../../platform/wording.js';
import type { Scratch } from '../scratch.js';
import { BadFileError, contentsOf, shownName, type Content } from './contents.js';
import type { FileSource } from './file-source.js';
import { coverFile, groupedBy, versionOf, type Entry, type Ledger, type Noted } from './ledger.js';
import { hashOf, type SourceFile } from './source-file.js';

const FILES_AT_ONCE = 256;

/** In these states a file's content is not read, under any name. */
const BLOCKING: readonly FileState[] = ['read', 'held', 'replaced', 'replace', 'reject'];

interface Candidate {
  readonly file: SourceFile;
  /** It is not in the directory, and is opened only for these entries. */
  readonly wantedFor?: readonly Entry[];
}

/** Chooses the files for one recordset: those that have stopped growing, and that the ledger lets be read. */
export class Gathering {
  listed: readonly SourceFile[] = [];
  readonly taken: (Noted & { readonly content: Content })[] = [];
  /** The files that `taken` are in. */
  readonly files = new Set<SourceFile>();
  /** Of content that the ledger knows, and of content that is among `taken`. */
  readonly duplicates = { known: [] as Noted[], new: [] as Noted[] };
  readonly touched: [id: number, stamp: string][] = [];
  readonly notes: string[] = [];
  private due: readonly Entry[] = [];
  private dueByHash = new Map<string, Entry[]>();
  private byPath = new Map<string, Entry[]>();
  private readonly hashes = new Map<string, Content>();

  constructor(
    private readonly order: Order,
    private readonly source: FileSource,
    /** A look-up has none: it reads every file each time. */
    private readonly ledger: Ledger | null,
    private readonly scratch: Scratch,
  ) {}

  async gather(): Promise<void> {
    const { source, ledger, order } = this;
    const { db } = order.context;
    this.listed = await source.list();
    const known =
      (await ledger?.at(
        db,
        this.listed.map(({ path }) => path),
      )) ?? [];
    this.byPath = groupedBy(known, ({ path }) => path);
    this.due = ((await ledger?.due(db, order.replacesId)) ?? []).filter(
      (entry) => this.isRebuilt(entry) || (this.takesNew && source.selects(entry.path)),
    );
    this.dueByHash = groupedBy(
      this.due.filter(({ state }) => state !== 'replace'),
      ({ hash }) => hash,
    );
    const settled = groupedBy(
      known.filter((entry) => this.blocks(entry) || entry.state === 'duplicate'),
      versionOf,
    );
    const fresh = await this.stoppedGrowing(this.listed.filter((file) => !coverFile(settled.get(versionOf(file)))));
    const candidates = [...(await this.elsewhere(fresh)), ...fresh.map((file) => ({ file }))];
    const most = order.replacesId === null ? (source.collector.maximumFiles ?? Infinity) : Infinity;
    let at = 0;
    while (at < candidates.length && this.files.size < most)
      await this.consider(candidates.slice(at, (at += Math.min(FILES_AT_ONCE, most - this.files.size))));
    if (at < candidates.length) {
      if (!ledger) throw new UserError(`It has more files than its Maximum Files, and a look-up needs them all.`);
      this.notes.push(`Maximum Files leaves ${counted(candidates.length - at, 'file')} for the next run.`);
    } else this.missDue();
    const held = (await ledger?.countHeld(db)) ?? 0;
    if (held > 0)
      this.notes.push(
        `Its ledger holds ${counted(held, 'file')} since a rollback, to be read again, replaced or rejected.`,
      );
  }

  /** A day's or a month's files are known by their names, so a new one belongs to it. Any other belongs to a later run. */
  private get takesNew(): boolean {
    return this.order.replacesId === null || isCalendar(this.order.table);
  }

  private isRebuilt({ recordsetId }: Entry): boolean {
    return recordsetId !== null && recordsetId === this.order.replacesId;
  }

  private blocks(entry: Entry): boolean {
    return BLOCKING.includes(entry.state) && !this.isRebuilt(entry);
  }

  /** It waits, once, until the newest has been quiet for long enough. */
  private async stoppedGrowing(files: readonly SourceFile[]): Promise<SourceFile[]> {
    const settleMs = this.source.collector.settleSeconds * 1000;
    const now = Date.now();
    const young = files.filter(({ changedAt }) => now - changedAt < settleMs);
    if (young.length === 0) return [...files];
    const newest = young.reduce((latest, { changedAt }) => Math.max(latest, changedAt), 0);
    await sleep(settleMs - Math.max(now - newest, 0), undefined, { signal: this.order.tracker.signal });
    const growing = new Set<SourceFile>();
    for (const file of young) if (await file.hasChanged()) growing.add(file);
    const [first] = growing;
    if (first && !this.ledger)
      throw new UserError(`${first.path} is still being written, and a look-up needs it whole.`);
    for (const { path } of growing) this.notes.push(`${path} is still being written, and is left for the next run.`);
    return files.filter((file) => !growing.has(file));
  }

  /** The files of the entries that are due, where those are replacements or have been moved away. */
  private async elsewhere(fresh: readonly SourceFile[]): Promise<Candidate[]> {
    const inPlace = new Set(fresh.map(versionOf));
    const idOf = (entry: Entry): number | null => (entry.state === 'replace' ? entry.replacementId : entry.managedId);
    const names = new Set(this.takesNew ? fresh.map(({ path }) => path) : []);
    const isCorrected = (entry: Entry): boolean => this.isRebuilt(entry) && names.has(entry.path);
    const away = this.due.filter(
      (entry) => entry.state === 'replace' || !(inPlace.has(versionOf(entry)) || isCorrected(entry)),
    );
    const managed = await this.source.managedFiles(away.map((entry) => ({ id: idOf(entry) ?? 0, path: entry.path })));
    const candidates: Candidate[] = [];
    for (const wantedFor of groupedBy(away, (entry) => `${idOf(entry) ?? entry.movedTo}`).values()) {
      const [first] = wantedFor as [Entry];
      const moved = idOf(first) === null && first.movedTo !== null && (await this.source.folder.file(first.movedTo));
      const file = moved ? { ...moved, path: first.path, movedTo: moved.path } : managed.get(idOf(first) ?? 0);
      if (file) candidates.push({ file, wantedFor });
    }
    return candidates;
  }

  private async consider(candidates: readonly Candidate[]): Promise<void> {
    const { order, source, scratch } = this;
    order.tracker.signal.throwIfAborted();
    const opened = await Promise.allSettled(
      candidates.map(({ file }) => contentsOf(source.collector, file, scratch, order.tracker.signal)),
    );
    const contents = candidates.map(({ file }, at) => {
      const result = opened[at] as PromiseSettledResult<Content[]>;
      if (result.status === 'fulfilled') return result.value;
      const error = result.reason as Error;
      throw error instanceof UserError && !(error instanceof StoreAwayError) ? new BadFileError(file, error) : error;
    });
    const known =
      (await this.ledger?.withHashes(
        order.context.db,
        contents.flat().map(({ hash }) => hash),
      )) ?? [];
    const blockers = groupedBy(
      known.filter((entry) => this.blocks(entry)),
      ({ hash }) => hash,
    );
    for (const [at, candidate] of candidates.entries())
      for (const content of contents[at] ?? []) await this.judge(content, candidate, blockers.get(content.hash) ?? []);
  }

  private async judge(content: Content, { file, wantedFor }: Candidate, blockers: readonly Entry[]): Promise<void> {
    const standsFor = wantedFor?.filter(({ state, outcome }) => state === 'replace' || outcome === 'failed') ?? [];
    const again = this.dueByHash.get(content.hash) ?? [];
    if ((wantedFor || !this.takesNew) && standsFor.length + again.length === 0) return;
    const others = blockers.filter(({ id }) => !standsFor.some((each) => each.id === id));
    const own = again.filter((each) => isAt(each, content));
    const isInsisted = own.some(({ outcome, isRepeat }) => outcome === 'duplicate' || isRepeat);
    // A file with no records counts nothing twice, and every quiet day may bring the same one.
    const counting = others.filter(({ state, records }) => state !== 'read' || records > 0);
    const blocker = counting.find(({ isRepeat }) => !isRepeat || own.length === 0);
    const last = this.byPath.get(file.path)?.findLast((each) => isAt(each, content) && this.blocks(each));
    const isUnchanged = !wantedFor && !file.managed && last?.hash === content.hash && !last.movedTo;
    const twin = this.hashes.get(content.hash);
    if (isUnchanged && !isInsisted) this.touched.push([last.id, file.stamp]);
    else if (blocker && !isInsisted) {
      const problem = `It has the same content as ${blocker.entry ? `${blocker.entry} in ` : ''}${blocker.path}.`;
      if (wantedFor) this.source.warnings.push(`${shownName(content)} was not read. ${problem}`);
      else if (!this.isNoted(content)) this.duplicates.known.push({ content, problem });
    } else if (twin && !isInsisted) {
      if (!wantedFor && this.ledger)
        this.duplicates.new.push({ content, problem: `It has the same content as ${shownName(twin)}.` });
    } else {
      if (standsFor.length === 0) await this.requireNotGrown(content);
      this.hashes.set(content.hash, content);
      this.files.add(file);
      const problem = file.managed?.tag === null ? `A replacement, uploaded as ${file.managed.name}.` : undefined;
      const isRepeat = twin !== undefined || others.some(({ state }) => state === 'read');
      this.taken.push({ content, problem, isRepeat, follows: [...(isInsisted ? own : again), ...standsFor] });
    }
  }

  private isNoted({ file, entry }: Content): boolean {
    return (this.byPath.get(file.path) ?? []).some((each) => each.stamp === file.stamp && each.entry === entry);
  }

  /** In a table that adds up, a file that was read and has been added to since would count its first records twice. */
  private async requireNotGrown(content: Content): Promise<void> {
    const { table } = this.order;
    if (table.defaultDataRange !== 'all' || table.supersedePipeId !== null) return;
    const earlier = this.byPath
      .get(content.file.path)
      ?.findLast((each) => each.entry === content.entry && each.state === 'read');
    if (!earlier?.records || this.isRebuilt(earlier) || earlier.size >= content.size) return;
    if ((await content.withLocalPath((path) => hashOf(path, earlier.size))) !== earlier.hash) return;
    const cause = `${shownName(content)} has grown since recordset ${earlier.recordsetId} of ${table.name} read it, so its first records would count twice. Roll that recordset back, or send the new records in a file of their own.`;
    throw new BadFileError(content.file, new UserError(cause));
  }

  /** A recordset is rebuilt only from all its files, or from newer ones of their names. */
  private missDue(): void {
    const followed = new Set(this.taken.flatMap(({ follows = [] }) => follows.map(({ id }) => id)));
    const places = new Map(this.taken.map(({ content }, at) => [`${content.file.path} ${content.entry}`, at]));
    for (const entry of this.due.filter(({ id }) => !followed.has(id))) {
      const at = places.get(`${entry.path} ${entry.entry}`) ?? -1;
      const newer = this.taken[at];
      if (newer) this.taken[at] = { ...newer, follows: [...(newer.follows ?? []), entry] };
      else if (this.isRebuilt(entry))
        throw new UserError(
          `${entry.path}, which recordset ${entry.recordsetId} read, is no longer there, so that cannot be rebuilt.`,
        );
      else if (entry.state === 'again')
        this.source.warnings.push(
          `${entry.path} is to be read again, but is no longer there. Put it back, or reject it in the ledger.`,
        );
    }
  }
}

function isAt({ path, entry }: Entry, content: Content): boolean {
  return path === content.file.path && entry === content.entry;
}
