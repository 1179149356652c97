import { Column, Entity, Index, PrimaryGeneratedColumn } from 'typeorm';

export type AuditKind = 'change' | 'configuration' | 'import' | 'rollback' | 'account' | 'signIn';

export type StoredValue = string | number | boolean | object | null;

export interface FieldChange {
  readonly label: string;
  /** The values as the tab shows them. */
  readonly from: string;
  readonly to: string;
  /** For a definition's field, what it held before, as it was stored. */
  readonly previous?: { readonly property: string; readonly value: StoredValue };
}

/** An entry names its user and object as they then were, and has no foreign key, so that it outlives both. */
@Entity('audit_entry')
@Index('audit_entry_object', ['objectType', 'objectId', 'id'])
@Index('audit_entry_kind', ['kind', 'id'])
@Index('audit_entry_time', ['time'])
export class AuditEntry {
  @PrimaryGeneratedColumn('identity', { type: 'bigint' })
  id!: string;

  @Column('timestamptz', { default: () => 'now()' })
  time!: Date;

  @Column('text')
  kind!: AuditKind;

  @Column('integer', { name: 'actor_id', nullable: true })
  actorId!: number | null;

  @Column('text', { name: 'actor_name' })
  actorName!: string;

  @Column('text', { name: 'object_type' })
  objectType!: string;

  @Column('integer', { name: 'object_id', nullable: true })
  objectId!: number | null;

  @Column('text', { name: 'object_name' })
  objectName!: string;

  @Column('text')
  summary!: string;

  @Column('jsonb')
  changes!: FieldChange[];
}
