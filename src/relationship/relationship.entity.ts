import { Column, Entity, ForeignKey, Index } from 'typeorm';
import type { Relationship } from '../engine/relations/relationship.js';
import { TableChild } from '../table/table-child.js';
import { TableEntity } from '../table/table.entity.js';

/** A relationship belongs to the table that has its foreign key. */
@Entity('relationship')
@Index('relationship_by_table', ['tableId'])
@ForeignKey(() => TableEntity, ['tableId'], ['id'], { name: 'relationship_table', onDelete: 'CASCADE' })
export class RelationshipEntity extends TableChild implements Relationship {
  @Column('integer', { name: 'foreign_key_id', nullable: true })
  foreignKeyId!: number | null;

  @Column('integer', { name: 'target_id', nullable: true })
  targetId!: number | null;

  @Column('integer', { name: 'key_id', nullable: true })
  keyId!: number | null;
}
