import { Column, Entity } from 'typeorm';
import type { Sequence } from '../engine/model.js';
import { RootEntity } from '../model/root.entity.js';

@Entity('sequence')
export class SequenceEntity extends RootEntity implements Sequence {
  @Column('bigint', { name: 'start_value' })
  startValue!: string;

  @Column('integer', { name: 'block_size' })
  blockSize!: number;
}
