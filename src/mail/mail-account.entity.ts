import { Column, Entity } from 'typeorm';
import { RootEntity } from '../model/root.entity.js';
import type { Security } from './server.js';

/** It sends if it has an SMTP Host, and is collected from if it has an IMAP Host. */
@Entity('mail_account')
export class MailAccountEntity extends RootEntity {
  @Column('boolean')
  enabled!: boolean;

  @Column('text', { name: 'user_name', nullable: true })
  userName!: string | null;

  @Column('text', { name: 'trusted_certificate', nullable: true })
  trustedCertificate!: string | null;

  @Column('text', { name: 'smtp_host', nullable: true })
  smtpHost!: string | null;

  @Column('text', { name: 'smtp_security' })
  smtpSecurity!: Security;

  /** Null is the usual one for its security. */
  @Column('integer', { name: 'smtp_port', nullable: true })
  smtpPort!: number | null;

  @Column('text', { name: 'from_address', nullable: true })
  fromAddress!: string | null;

  @Column('text', { name: 'from_name' })
  fromName!: string;

  @Column('boolean', { name: 'is_default' })
  isDefault!: boolean;

  @Column('text', { name: 'imap_host', nullable: true })
  imapHost!: string | null;

  @Column('text', { name: 'imap_security' })
  imapSecurity!: Security;

  @Column('integer', { name: 'imap_port', nullable: true })
  imapPort!: number | null;

  @Column('text')
  folder!: string;

  @Column('integer', { name: 'poll_minutes' })
  pollMinutes!: number;

  @Column('text', { name: 'attachments_go_to' })
  attachmentsGoTo!: 'managedFiles' | 'fileTable';

  @Column('text', { nullable: true })
  tag!: string | null;

  @Column('integer', { name: 'file_table_id', nullable: true })
  fileTableId!: number | null;

  /** Addresses, and domains after an `@`, in lower case. */
  @Column('jsonb', { name: 'accepted_senders' })
  acceptedSenders!: string[];

  @Column('integer', { name: 'max_message_megabytes' })
  maxMessageMegabytes!: number;
}

export type MailAccount = Readonly<MailAccountEntity>;
