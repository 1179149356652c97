import { Column, Entity, Index, PrimaryGeneratedColumn } from 'typeorm';
import type { Extent } from '../storage/pin.js';

export type RecordsetKind = 'run' | 'import' | 'manual';
export type RecordsetStatus = 'complete' | 'incomplete' | 'rolledBack';

/** What one pipe read. A record's source is its input's place when the pull pipes' versions are laid end to end. */
export interface PipeRead extends Extent {
  readonly pipeId: number;
  readonly pulled: boolean;
  readonly tableId: number;
}

/** How many records a pipe read and, in a merge or a look-up, how many keys found none, one or several on it. */
export interface PipeCount {
  readonly pipeId: number;
  readonly name: string;
  readonly records: number;
  readonly matches?: { readonly none: number; readonly one: number; readonly several: number };
  /** For a look-up, the places of the first few records that found nothing. */
  readonly unmatched?: readonly number[];
}

const AS_NUMBER = { from: Number, to: (count?: number): number | undefined => count };

/** Recordsets have no foreign key to their activity: they outlive the console's logs. */
@Entity('recordset')
@Index('recordset_by_table', ['tableId', 'id'])
@Index('recordset_complete', ['tableId', 'completion'], { where: "status = 'complete'" })
@Index('recordset_by_activity', ['activityId'])
@Index('recordset_in_order', ['tableId', 'orderedAt'], { where: "status = 'complete' and ordered_at is not null" })
@Index('recordset_of_runs', ['id'], { where: "kind = 'run'" })
@Index('recordset_by_save', ['saveId'], { where: 'save_id is not null' })
@Index('recordset_replaced', ['replacedBy'], { where: 'replaced_by is not null' })
export class Recordset {
  @PrimaryGeneratedColumn('identity', { type: 'integer' })
  id!: number;

  @Column('integer', { name: 'table_id' })
  tableId!: number;

  /** The run or import that made it. A manual change has none. */
  @Column('integer', { name: 'activity_id', nullable: true })
  activityId!: number | null;

  @Column('text')
  kind!: RecordsetKind;

  @Column('text')
  status!: RecordsetStatus;

  /** The table's data version when it was completed. */
  @Column('integer', { nullable: true })
  completion!: number | null;

  /** The version numbers of its records. */
  @Column('int8range', { nullable: true })
  versions!: string | null;

  @Column('bigint', { default: 0, transformer: AS_NUMBER })
  records!: number;

  /** How many of its records are DELETE markers. */
  @Column('bigint', { default: 0, transformer: AS_NUMBER })
  markers!: number;

  @Column('timestamptz', { name: 'from_date' })
  fromDate!: Date;

  @Column('timestamptz', { name: 'to_date' })
  toDate!: Date;

  @Column('timestamptz', { name: 'completed_at', nullable: true })
  completedAt!: Date | null;

  /**
   * Latest and Previous follow this: a period's end, or else when it was completed. A rebuilt recordset takes that of
   * the one that it replaces. Null for one that only amends others.
   */
  @Column('timestamptz', { name: 'ordered_at', nullable: true })
  orderedAt!: Date | null;

  /** The rebuilt recordset that was swapped in for it. Meanwhile its status is Rolled back. */
  @Column('integer', { name: 'replaced_by', nullable: true })
  replacedBy!: number | null;

  /** Why it no longer follows from its inputs. */
  @Column('text', { name: 'out_of_date', nullable: true })
  outOfDate!: string | null;

  /** Why someone made a manual change. */
  @Column('text', { nullable: true })
  note!: string | null;

  @Column('text', { name: 'actor_name' })
  actorName!: string;

  @Column('integer', { name: 'definition_id' })
  definitionId!: number;

  @Column('jsonb')
  reads!: PipeRead[];

  @Column('jsonb', { name: 'pipe_counts', default: [] })
  pipeCounts!: PipeCount[];

  @Column('text', { name: 'file_name', nullable: true })
  fileName!: string | null;

  /** The rollback that removed it, and when. */
  @Column('integer', { name: 'rollback_id', nullable: true })
  rollbackId!: number | null;

  @Column('timestamptz', { name: 'rolled_back_at', nullable: true })
  rolledBackAt!: Date | null;

  /** The same for all the recordsets of a manual change that wrote several tables: the first one's id. */
  @Column('integer', { name: 'save_id', nullable: true })
  saveId!: number | null;

  /** It holds the inserts of a change made with Audit Manual Changes off, which cannot be rolled back by itself. */
  @Column('boolean', { name: 'in_place', default: false })
  inPlace!: boolean;

  /** A manual change of Kept attributes alone, which a new run does not lose. */
  @Column('boolean', { name: 'kept_only', default: false })
  keptOnly!: boolean;

  /** How many of its records retention or the purge has deleted. They no longer count in `records`. */
  @Column('bigint', { name: 'deleted_records', default: 0, transformer: AS_NUMBER })
  deletedRecords!: number;

  /** Set once nothing of it is left. It keeps its status, dates and reads, so that it is not built or delivered again. */
  @Column('timestamptz', { name: 'deleted_at', nullable: true })
  deletedAt!: Date | null;
}
