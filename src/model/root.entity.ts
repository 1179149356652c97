import { Column, PrimaryColumn } from 'typeorm';
import type { Audience } from '../permissions/audience.js';

/** The columns of whatever stands by itself in the repository. */
export abstract class RootEntity {
  @PrimaryColumn('integer')
  id!: number;

  /** Changes with the object and its children, and never repeats, so that a loaded copy can be trusted. */
  @Column('integer')
  revision!: number;

  @Column('text')
  name!: string;

  @Column('text', { nullable: true })
  description!: string | null;

  @Column('integer', { name: 'application_id', nullable: true })
  applicationId!: number | null;

  @Column('jsonb', { name: 'viewed_by' })
  viewedBy!: Audience;

  @Column('jsonb', { name: 'changed_by' })
  changedBy!: Audience;
}
