import { Column, Entity } from 'typeorm';
import type { Filter } from '../engine/filter/filter.js';
import type { DataRange, IndexScheme, Period, Table, TableType } from '../engine/model.js';
import { RootEntity } from '../model/root.entity.js';

@Entity('table')
export class TableEntity extends RootEntity {
  @Column('text')
  type!: TableType;

  @Column('text', { name: 'default_data_range' })
  defaultDataRange!: DataRange;

  @Column('text', { name: 'output_filter', nullable: true })
  outputFilter!: string | null;

  @Column('boolean')
  enabled!: boolean;

  @Column('text')
  period!: Period;

  @Column('boolean')
  static!: boolean;

  /** No one has chosen its Default Data Range, so that follows from how the table is first filled. */
  @Column('boolean', { name: 'range_assumed' })
  rangeAssumed!: boolean;

  @Column('text', { name: 'input_multiplier', nullable: true })
  inputMultiplier!: string | null;

  @Column('text', { name: 'output_multiplier', nullable: true })
  outputMultiplier!: string | null;

  @Column('boolean', { name: 'track_superseded_data' })
  trackSupersededData!: boolean;

  @Column('integer', { name: 'supersede_pipe_id', nullable: true })
  supersedePipeId!: number | null;

  @Column('text', { name: 'retire_when', nullable: true })
  retireWhen!: string | null;

  @Column('boolean', { name: 'retain_all' })
  retainAll!: boolean;

  @Column('integer', { name: 'keep_days', nullable: true })
  keepDays!: number | null;

  @Column('integer', { name: 'keep_recordsets', nullable: true })
  keepRecordsets!: number | null;

  @Column('integer', { name: 'keep_superseded_days', nullable: true })
  keepSupersededDays!: number | null;

  @Column('integer', { name: 'keep_superseded_recordsets', nullable: true })
  keepSupersededRecordsets!: number | null;

  @Column('jsonb', { name: 'delete_filter', nullable: true })
  deleteFilter!: Filter | null;

  @Column('boolean', { name: 'audit_manual_changes' })
  auditManualChanges!: boolean;

  @Column('text', { name: 'advanced_properties', nullable: true })
  advancedProperties!: string | null;

  @Column('text', { name: 'database_view', nullable: true })
  databaseView!: string | null;

  @Column('text', { name: 'index_scheme' })
  indexScheme!: IndexScheme;

  @Column('text', { name: 'storage_type' })
  storageType!: Table['storageType'];

  @Column('text', { name: 'start_date', nullable: true })
  startDate!: string | null;

  @Column('text', { name: 'primary_key_generator' })
  primaryKeyGenerator!: Table['primaryKeyGenerator'];

  @Column('integer', { name: 'primary_key_sequence_id', nullable: true })
  primaryKeySequenceId!: number | null;

  @Column('integer', { name: 'in_memory_cache_size', nullable: true })
  inMemoryCacheSize!: number | null;

  @Column('boolean', { name: 'allow_partial_set_processing' })
  allowPartialSetProcessing!: boolean;

  @Column('boolean', { name: 'prevent_parallel_processing' })
  preventParallelProcessing!: boolean;

  @Column('boolean', { name: 'run_alone' })
  runAlone!: boolean;

  @Column('text', { name: 'key_tolerances', array: true })
  keyTolerances!: readonly string[];

  @Column('integer', { name: 'default_view_id', nullable: true })
  defaultViewId!: number | null;

  @Column('boolean', { name: 'follows_inputs' })
  followsInputs!: boolean;
}
