import { Column, Entity, ForeignKey, Index, PrimaryColumn } from 'typeorm';
import { Activity } from './activity.entity.js';

export type StepStatus = 'waiting' | 'running' | 'complete' | 'skipped' | 'failed' | 'notRun';

/** One table's part in a run. */
@Entity('step')
@Index('step_by_table', ['tableId', 'activityId'])
export class Step {
  @PrimaryColumn('integer', { name: 'activity_id' })
  @ForeignKey(() => Activity, { name: 'step_activity', onDelete: 'CASCADE' })
  activityId!: number;

  @PrimaryColumn('integer', { name: 'table_id' })
  tableId!: number;

  @Column('integer')
  position!: number;

  @Column('text', { name: 'table_name' })
  tableName!: string;

  @Column('text')
  status!: StepStatus;

  @Column('double precision', { nullable: true })
  records!: number | null;

  @Column('double precision', { nullable: true })
  milliseconds!: number | null;

  @Column('text', { nullable: true })
  statement!: string | null;
}
