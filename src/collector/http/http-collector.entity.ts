import { Column, Entity, ForeignKey, PrimaryColumn } from 'typeorm';
import type { BodyType } from '../../datasource/http/request.js';
import { TableEntity } from '../../table/table.entity.js';

export type Paging = 'none' | 'linkHeader' | 'nextUrl' | 'cursor' | 'page' | 'offset';

@Entity('http_collector')
@ForeignKey(() => TableEntity, ['id'], ['id'], { name: 'http_collector_table', onDelete: 'CASCADE' })
export class HttpCollectorEntity {
  @PrimaryColumn('integer')
  id!: number;

  @Column('integer', { name: 'datasource_id', nullable: true })
  datasourceId!: number | null;

  @Column('text')
  method!: 'get' | 'post';

  @Column('text', { nullable: true })
  url!: string | null;

  @Column('text', { nullable: true })
  headers!: string | null;

  @Column('text', { name: 'body_type' })
  bodyType!: BodyType;

  @Column('text', { nullable: true })
  body!: string | null;

  @Column('text', { name: 'reply_type' })
  replyType!: 'automatic' | 'json' | 'xml' | 'csv';

  @Column('text', { name: 'record_path', nullable: true })
  recordPath!: string | null;

  @Column('text', { nullable: true })
  encoding!: string | null;

  @Column('text', { name: 'decimal_mark', nullable: true })
  decimal!: '.' | ',' | null;

  @Column('text', { name: 'date_format', nullable: true })
  dateFormat!: string | null;

  @Column('text', { name: 'time_zone', nullable: true })
  timeZone!: string | null;

  @Column('text')
  paging!: Paging;

  @Column('text', { name: 'next_path', nullable: true })
  nextPath!: string | null;

  @Column('text', { name: 'paging_parameter', nullable: true })
  pagingParameter!: string | null;

  @Column('integer', { name: 'start_at', nullable: true })
  startAt!: number | null;

  @Column('integer', { name: 'maximum_pages' })
  maximumPages!: number;

  @Column('integer', { name: 'timeout_seconds' })
  timeoutSeconds!: number;

  @Column('integer')
  retries!: number;
}
