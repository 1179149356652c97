import { Column, Entity, ForeignKey, Index, PrimaryGeneratedColumn } from 'typeorm';
import { Activity } from './activity.entity.js';

export type LogLevel = 'info' | 'warning' | 'error';

@Entity('log_entry')
@Index('log_entry_by_activity', ['activityId', 'id'])
@Index('log_entry_problems', ['level', 'activityId'], { where: "level <> 'info'" })
export class LogEntry {
  @PrimaryGeneratedColumn('identity', { type: 'bigint' })
  id!: string;

  @Column('integer', { name: 'activity_id' })
  @ForeignKey(() => Activity, { name: 'log_entry_activity', onDelete: 'CASCADE' })
  activityId!: number;

  @Column('timestamptz', { default: () => 'now()' })
  time!: Date;

  @Column('text')
  level!: LogLevel;

  @Column('text')
  message!: string;

  /** The table that it is about. */
  @Column('text', { name: 'table_name', nullable: true })
  tableName!: string | null;

  /** Where it only sums up other messages, how many of them were not kept, by level. */
  @Column('jsonb', { name: 'stands_for', nullable: true })
  standsFor!: Partial<Record<LogLevel, number>> | null;
}

export type LogDetails = Partial<Pick<LogEntry, 'tableName' | 'standsFor'>>;
