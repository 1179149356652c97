import { Column, Entity, PrimaryColumn } from 'typeorm';
import type { SystemSettings } from '../engine/model.js';

/** The id of the one row, far past those that other objects are given. */
export const SYSTEM_ID = 2_000_000_000;

@Entity('system')
export class SystemEntity implements SystemSettings {
  @PrimaryColumn('integer')
  id!: number;

  @Column('integer')
  revision!: number;

  @Column('text')
  name!: string;

  @Column('text', { name: 'system_url', nullable: true })
  systemUrl!: string | null;

  @Column('text', { name: 'time_zone' })
  timeZone!: string;

  /** A language tag, such as `en-GB`. */
  @Column('text')
  locale!: string;

  @Column('text', { name: 'import_location', nullable: true })
  importLocation!: string | null;

  @Column('text', { name: 'export_location', nullable: true })
  exportLocation!: string | null;

  @Column('jsonb', { name: 'allowed_hosts' })
  allowedHosts!: string[];

  @Column('text', { name: 'upload_location', nullable: true })
  uploadLocation!: string | null;

  @Column('integer', { name: 'max_upload_megabytes' })
  maxUploadMegabytes!: number;

  @Column('integer', { name: 'table_download_limit' })
  tableDownloadLimit!: number;

  @Column('integer', { name: 'max_candidate_set_size' })
  maxCandidateSetSize!: number;

  @Column('integer', { name: 'delete_temp_after_days' })
  deleteTempAfterDays!: number;

  @Column('integer', { name: 'keep_logs_days' })
  keepLogsDays!: number;
}
