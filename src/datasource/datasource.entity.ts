import { Column, Entity } from 'typeorm';
import { RootEntity } from '../model/root.entity.js';
import type { Dialect, TlsMode } from './database/session.js';
import type { Authentication } from './http/request.js';

/** Its password is not here: `SecretsService` keeps it. */
@Entity('datasource')
export class DatasourceEntity extends RootEntity {
  @Column('text')
  type!: Dialect | 'http';

  @Column('text', { nullable: true })
  host!: string | null;

  @Column('integer', { nullable: true })
  port!: number | null;

  @Column('text', { nullable: true })
  database!: string | null;

  @Column('text', { name: 'base_url', nullable: true })
  baseUrl!: string | null;

  @Column('text', { name: 'user_name', nullable: true })
  userName!: string | null;

  @Column('text')
  authentication!: Authentication;

  @Column('text')
  tls!: TlsMode;

  @Column('text', { nullable: true })
  certificate!: string | null;

  @Column('text', { name: 'time_zone' })
  timeZone!: string;

  @Column('integer', { name: 'timeout_seconds' })
  timeoutSeconds!: number;
}
