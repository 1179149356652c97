import { Column, Entity, ForeignKey, Index, PrimaryGeneratedColumn } from 'typeorm';
import type { Reading } from '../../formats/ambiguous-file-error.js';
import type { Problem } from '../model.js';

export type ActivityKind =
  'run' | 'import' | 'publish' | 'rollback' | 'restore' | 'copy' | 'prune' | 'taskPlan' | 'mail';
export type ActivityStatus = 'queued' | 'running' | 'complete' | 'failed' | 'cancelled';

export interface Failure {
  readonly message: string;
  readonly details: readonly string[];
  /** The name of the table that failed. */
  readonly table?: string;
  /** Its cause has been logged already, so it is not counted as a further error. */
  readonly isLogged?: true;
  /** The field that each of `details` is about, where they are about the model. */
  readonly problems?: readonly Problem[];
  /** What the user can settle so that an import goes through. */
  readonly question?: { readonly option: string; readonly readings: readonly Reading[] };
}

/** A piece of work that the console lists. */
@Entity('activity')
@Index('activity_unfinished', ['status'], { where: 'finished_at is null' })
@Index('activity_by_parent', ['parentId'], { where: 'parent_id is not null' })
export class Activity {
  @PrimaryGeneratedColumn('identity', { type: 'integer' })
  id!: number;

  @Column('text')
  kind!: ActivityKind;

  @Column('text')
  title!: string;

  /** Null for an import until it has made its table. */
  @Column('integer', { name: 'table_id', nullable: true })
  tableId!: number | null;

  /** The run of a task plan that it is part of. */
  @Column('integer', { name: 'parent_id', nullable: true })
  @ForeignKey(() => Activity, { name: 'activity_parent', onDelete: 'CASCADE' })
  parentId!: number | null;

  /** What a worker needs to do it. Its form depends on the kind. */
  @Column('jsonb')
  request!: object;

  @Column('text')
  status!: ActivityStatus;

  @Column('integer', { name: 'actor_id', nullable: true })
  actorId!: number | null;

  @Column('text', { name: 'actor_name' })
  actorName!: string;

  @Column('timestamptz', { name: 'asked_at', default: () => 'now()' })
  askedAt!: Date;

  @Column('timestamptz', { name: 'started_at', nullable: true })
  startedAt!: Date | null;

  @Column('timestamptz', { name: 'finished_at', nullable: true })
  finishedAt!: Date | null;

  /** From 0 to 1. */
  @Column('real', { default: 0 })
  progress!: number;

  @Column('boolean', { name: 'cancel_asked', default: false })
  cancelAsked!: boolean;

  @Column('jsonb', { nullable: true })
  failure!: Failure | null;
}
