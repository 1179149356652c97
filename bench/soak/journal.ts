export interface Batch {
  readonly name: string;
  readonly size: number;
  readonly recordsetId: number;
}

export interface Fault {
  readonly kind: string;
  /** When the process was dead, or the database was back. */
  readonly time: Date;
}

/** What Millrace has told the soak's users, and so what it must hold at the end. */
export class Journal {
  /** By entry, the amount of its debit. Its credit is the opposite. */
  readonly ledger = new Map<string, number>();
  /** The imports that stand. */
  readonly payments = new Set<Batch>();
  readonly statements: Batch[] = [];
  /** By id, the table of each recordset that a complete run wrote, unless it has been rolled back. */
  readonly runs = new Map<number, string>();
  readonly revisions = new Map<string, number>();
  /** How often the hurried plan's time has come. */
  dueTimes = 0;
  readonly faults: Fault[] = [];
  /** What users saw on the way. */
  readonly seen: Record<'lost' | 'partial' | 'doubled' | 'stuck', string[]> = {
    lost: [],
    partial: [],
    doubled: [],
    stuck: [],
  };
  readonly counts = new Map<string, number>();

  count(what: string): void {
    this.counts.set(what, (this.counts.get(what) ?? 0) + 1);
  }
}
