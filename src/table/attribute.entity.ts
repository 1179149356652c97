import { Column, Entity, ForeignKey, Index } from 'typeorm';
import type { Attribute } from '../engine/model.js';
import type { ScalarType } from '../platform/value-type.js';
import { TableChild } from './table-child.js';
import { TableEntity } from './table.entity.js';

@Entity('attribute')
@Index('attribute_by_table', ['tableId'])
@ForeignKey(() => TableEntity, ['tableId'], ['id'], { name: 'attribute_table', onDelete: 'CASCADE' })
export class AttributeEntity extends TableChild implements Attribute {
  @Column('text')
  type!: ScalarType;

  /** The type came from a file and not from a person, so a later file's "007" must not pass as an Integer. */
  @Column('boolean', { name: 'type_inferred' })
  typeInferred!: boolean;

  @Column('text', { nullable: true })
  holds!: 'file' | 'files' | null;

  @Column('integer', { name: 'file_table_id', nullable: true })
  fileTableId!: number | null;

  @Column('text')
  display!: 'text' | 'link' | 'preview';

  @Column('integer', { nullable: true })
  length!: number | null;

  @Column('integer', { nullable: true })
  precision!: number | null;

  @Column('integer', { name: 'significant_figures', nullable: true })
  significantFigures!: number | null;

  @Column('integer', { name: 'decimal_places', nullable: true })
  decimalPlaces!: number | null;

  @Column('text', { nullable: true })
  expression!: string | null;

  @Column('boolean', { name: 'primary_key' })
  primaryKey!: boolean;

  @Column('boolean')
  indexed!: boolean;

  @Column('boolean')
  local!: boolean;

  @Column('boolean')
  cached!: boolean;

  @Column('boolean')
  key!: boolean;

  @Column('boolean', { name: 'display_name' })
  displayName!: boolean;

  @Column('boolean')
  kept!: boolean;

  @Column('boolean')
  mandatory!: boolean;

  @Column('text', { name: 'default_expression', nullable: true })
  defaultExpression!: string | null;

  @Column('text', { array: true })
  choices!: readonly string[];

  @Column('text', { name: 'validation_expression', nullable: true })
  validationExpression!: string | null;
}
