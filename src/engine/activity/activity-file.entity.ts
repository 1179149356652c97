import { Column, Entity, ForeignKey, Index, PrimaryGeneratedColumn } from 'typeorm';
import { Activity } from './activity.entity.js';

/** A file that an activity read or wrote. */
@Entity('activity_file')
@Index('activity_file_by_activity', ['activityId', 'id'])
export class ActivityFile {
  @PrimaryGeneratedColumn('identity', { type: 'bigint' })
  id!: string;

  @Column('integer', { name: 'activity_id' })
  @ForeignKey(() => Activity, { name: 'activity_file_activity', onDelete: 'CASCADE' })
  activityId!: number;

  @Column('text')
  direction!: 'read' | 'written';

  @Column('text')
  name!: string;

  /** Null for a file that is in no folder, such as an attachment. */
  @Column('text', { nullable: true })
  path!: string | null;

  /** In bytes. */
  @Column('double precision', { nullable: true })
  size!: number | null;

  @Column('double precision', { nullable: true })
  records!: number | null;
}

export type NotedFile = Pick<ActivityFile, 'name' | 'path' | 'size' | 'records'>;
