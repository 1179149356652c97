import { Column, Entity, Index, PrimaryGeneratedColumn } from 'typeorm';

export type RecordsetKind = 'run' | 'import';
export type RecordsetStatus = 'complete' | 'incomplete' | 'rolledBack';

/** What one pipe read. A record's source is its input's place when the pull pipes' versions are laid end to end. */
export interface PipeRead {
  readonly pipeId: number;
  readonly pulled: boolean;
  readonly tableId: number;
  readonly versions: string;
  readonly recordsetId: number | null;
}

/** Recordsets have no foreign key to their activity: they outlive the console's logs. */
@Entity('recordset')
@Index('recordset_by_table', ['tableId', 'id'])
@Index('recordset_complete', ['tableId', 'completion'], { where: "status = 'complete'" })
@Index('recordset_by_activity', ['activityId'])
export class Recordset {
  @PrimaryGeneratedColumn('identity', { type: 'integer' })
  id!: number;

  @Column('integer', { name: 'table_id' })
  tableId!: number;

  /** The run or import that made it. */
  @Column('integer', { name: 'activity_id' })
  activityId!: number;

  @Column('text')
  kind!: RecordsetKind;

  @Column('text')
  status!: RecordsetStatus;

  /** The table's data version when it was completed. Latest follows this order. */
  @Column('integer', { nullable: true })
  completion!: number | null;

  /** The version numbers of its records. */
  @Column('int8range', { nullable: true })
  versions!: string | null;

  @Column('bigint', { default: 0, transformer: { from: Number, to: (records?: number) => records } })
  records!: number;

  @Column('timestamptz', { name: 'from_date' })
  fromDate!: Date;

  @Column('timestamptz', { name: 'to_date' })
  toDate!: Date;

  @Column('timestamptz', { name: 'completed_at', nullable: true })
  completedAt!: Date | null;

  @Column('text', { name: 'actor_name' })
  actorName!: string;

  @Column('integer', { name: 'definition_id' })
  definitionId!: number;

  @Column('jsonb')
  reads!: PipeRead[];

  @Column('text', { name: 'file_name', nullable: true })
  fileName!: string | null;

  /** The primary key that its records are known to be unique by, so that a rollback to it need not look again. */
  @Column('integer', { name: 'checked_key', array: true, default: () => "'{}'" })
  checkedKey!: number[];

  /** The rollback that removed it, and when. */
  @Column('integer', { name: 'rollback_id', nullable: true })
  rollbackId!: number | null;

  @Column('timestamptz', { name: 'rolled_back_at', nullable: true })
  rolledBackAt!: Date | null;
}
