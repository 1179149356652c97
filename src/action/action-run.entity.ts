import { Column, Entity, Index, PrimaryColumn } from 'typeorm';

/** One request that ran an action. Its key lets a repeated request be answered without running it again. */
@Entity('action_run')
@Index('action_run_by_time', ['time'])
export class ActionRunEntity {
  @PrimaryColumn('integer', { name: 'action_id' })
  actionId!: number;

  /** 0 for the command line's administrator. */
  @PrimaryColumn('integer', { name: 'actor_id' })
  actorId!: number;

  @PrimaryColumn('text')
  key!: string;

  @Column('timestamptz', { default: () => 'now()' })
  time!: Date;

  /** Null only inside the transaction that runs it. */
  @Column('json', { nullable: true })
  receipt!: object | null;
}
