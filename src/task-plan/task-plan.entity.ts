import { Column, Entity } from 'typeorm';
import { RootEntity } from '../model/root.entity.js';
import type { NotificationRule } from './notification.js';
import type { Task } from './task.js';

@Entity('task_plan')
export class TaskPlanEntity extends RootEntity {
  @Column('boolean')
  enabled!: boolean;

  @Column('boolean', { name: 'suspend_on_failure' })
  suspendOnFailure!: boolean;

  @Column('jsonb')
  tasks!: Task[];

  /** Five cron fields. */
  @Column('text', { nullable: true })
  schedule!: string | null;

  @Column('jsonb')
  notifications!: NotificationRule[];

  /** Null is the default one. */
  @Column('integer', { name: 'mail_account_id', nullable: true })
  mailAccountId!: number | null;
}

export type TaskPlan = Readonly<TaskPlanEntity>;
