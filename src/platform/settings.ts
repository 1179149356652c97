import { resolve } from 'node:path';
import { readS3Settings, type S3Settings } from './s3-settings.js';
import { UserError } from './user-error.js';
import { quoted } from './wording.js';

export interface Settings {
  /** Undefined selects the private database in the data folder. */
  readonly databaseUrl: string | undefined;
  /** An absolute path. */
  readonly dataDir: string;
  /** Undefined keeps the files in the data folder. */
  readonly s3?: S3Settings;
  readonly host: string;
  readonly port: number;
  /** What passwords are encrypted with. Undefined selects the key in the data folder. */
  readonly secretKey?: string;
  /** The proxies that may say who the client is, and that the connection was encrypted, as Express lists them. */
  readonly trustedProxies: string;
  readonly openId?: OpenIdSettings;
  /** Undefined turns `/metrics` off. */
  readonly metricsToken?: string;
  /** For `serve` and `worker`. Undefined is `info`. */
  readonly logLevel?: (typeof LOG_LEVELS)[number];
}

export interface OpenIdSettings {
  readonly issuer: URL;
  readonly clientId: string;
  readonly clientSecret: string | undefined;
  /** The provider vouches for every address, though it does not say so. */
  readonly trustsEmail: boolean;
}

/** The injection token of `Settings`. */
export const SETTINGS = Symbol('Settings');

const LOG_LEVELS = ['error', 'warn', 'info', 'debug'] as const;

const MIN_TOKEN_LENGTH = 16;

const MAX_PORT = 65_535;

export const MIN_SECRET_KEY_LENGTH = 32;

/** A variable that is set but empty counts as unset. */
export function readSettings(env: NodeJS.ProcessEnv = process.env): Settings {
  return {
    databaseUrl: env.DATABASE_URL ? readDatabaseUrl(env.DATABASE_URL) : undefined,
    dataDir: resolve(env.MILLRACE_DATA_DIR || 'millrace-data'),
    s3: readS3Settings(env),
    host: readHost(env.HOST || '127.0.0.1'),
    port: readPort(env.PORT || '3000'),
    secretKey: env.MILLRACE_SECRET_KEY ? readSecretKey(env.MILLRACE_SECRET_KEY.trim()) : undefined,
    trustedProxies: env.TRUSTED_PROXIES || 'loopback',
    openId: env.OIDC_ISSUER ? readOpenId(env.OIDC_ISSUER, env) : undefined,
    metricsToken: env.MILLRACE_METRICS_TOKEN ? readMetricsToken(env.MILLRACE_METRICS_TOKEN.trim()) : undefined,
    logLevel: env.MILLRACE_LOG_LEVEL ? readLogLevel(env.MILLRACE_LOG_LEVEL) : undefined,
  };
}

function readMetricsToken(text: string): string {
  if (text.length >= MIN_TOKEN_LENGTH) return text;
  throw new UserError(`MILLRACE_METRICS_TOKEN must be at least ${MIN_TOKEN_LENGTH} random characters.`);
}

function readLogLevel(text: string): Settings['logLevel'] {
  const level = LOG_LEVELS.find((each) => each === text.toLowerCase());
  if (level) return level;
  throw new UserError(`MILLRACE_LOG_LEVEL must be one of ${LOG_LEVELS.join(', ')}, not ${quoted(text)}.`);
}

function readOpenId(address: string, env: NodeJS.ProcessEnv): OpenIdSettings {
  const issuer = URL.canParse(address) ? new URL(address) : undefined;
  const isLocal = issuer?.protocol === 'http:' && ['localhost', '127.0.0.1', '[::1]'].includes(issuer.hostname);
  if (!issuer || !(issuer.protocol === 'https:' || isLocal))
    throw new UserError(`OIDC_ISSUER must be an https:// address, not ${quoted(address)}.`);
  if (!env.OIDC_CLIENT_ID) throw new UserError('OIDC_ISSUER needs OIDC_CLIENT_ID too.');
  return {
    issuer,
    clientId: env.OIDC_CLIENT_ID,
    clientSecret: env.OIDC_CLIENT_SECRET || undefined,
    trustsEmail: env.OIDC_TRUST_EMAIL === 'true',
  };
}

function readDatabaseUrl(text: string): string {
  if (/^postgres(ql)?:\/\//i.test(text)) return text;
  // The value is not quoted back, because it may hold a password.
  throw new UserError('DATABASE_URL must have the form postgres://user:password@host:5432/database.');
}

function readSecretKey(text: string): string {
  if (text.length >= MIN_SECRET_KEY_LENGTH) return text;
  throw new UserError(`MILLRACE_SECRET_KEY must be at least ${MIN_SECRET_KEY_LENGTH} random characters.`);
}

function readHost(text: string): string {
  if (/^([\w.-]+|[\da-f]*:[\da-f]*:[\da-f:.]*(%\w+)?)$/i.test(text)) return text;
  throw new UserError(`HOST must be a host name or an IP address, such as 127.0.0.1, not ${quoted(text)}.`);
}

function readPort(text: string): number {
  if (/^\d+$/.test(text) && Number(text) <= MAX_PORT) return Number(text);
  throw new UserError(`PORT must be a whole number from 0 to ${MAX_PORT}, not ${quoted(text)}.`);
}
