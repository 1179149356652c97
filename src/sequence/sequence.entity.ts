import { Column, Entity, PrimaryColumn } from 'typeorm';
import type { Sequence } from '../engine/model.js';

@Entity('sequence')
export class SequenceEntity implements Sequence {
  @PrimaryColumn('integer')
  id!: number;

  @Column('integer')
  revision!: number;

  @Column('text')
  name!: string;

  @Column('text', { nullable: true })
  description!: string | null;

  @Column('bigint', { name: 'start_value' })
  startValue!: string;

  @Column('integer', { name: 'block_size' })
  blockSize!: number;
}
