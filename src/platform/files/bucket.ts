import type * as Client from '@aws-sdk/client-s3';
import type { Upload } from '@aws-sdk/lib-storage';
import type { S3Settings } from '../s3-settings.js';
import { NotFoundError } from '../user-error.js';
import { NO_LONGER_KEPT, StoreAwayError } from './file-store.js';

const CONNECT_MS = 10_000;
const SILENCE_MS = 120_000;

const REFUSED_KEYS = 'it does not accept the keys. An administrator must check them, and what they may do';

const CAUSES: Partial<Record<string, string>> = {
  NoSuchBucket: 'it has no such bucket. An administrator must check MILLRACE_S3_BUCKET',
  AccessDenied: REFUSED_KEYS,
  InvalidAccessKeyId: REFUSED_KEYS,
  SignatureDoesNotMatch: REFUSED_KEYS,
  CredentialsProviderError: 'no keys were found for it. An administrator must set MILLRACE_S3_ACCESS_KEY_ID',
  PermanentRedirect: 'the bucket is in another region. An administrator must check MILLRACE_S3_REGION',
};

export interface Bucket {
  readonly sdk: typeof Client;
  readonly Upload: typeof Upload;
  readonly client: Client.S3Client;
}

/** Loads the SDK. Its client tries each request three times. */
export async function openBucket({ endpoint, region, keys }: S3Settings): Promise<Bucket> {
  // Under Node 20 it would print a notice into the log, which is JSON.
  process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= 'true';
  const [sdk, { Upload }] = await Promise.all([import('@aws-sdk/client-s3'), import('@aws-sdk/lib-storage')]);
  // With the usual 50, slow downloads could keep everything else waiting.
  const agent = { keepAlive: true, maxSockets: Infinity };
  const client = new sdk.S3Client({
    endpoint,
    region,
    credentials: keys && { accessKeyId: keys.id, secretAccessKey: keys.secret.reveal() },
    forcePathStyle: endpoint !== undefined,
    defaultsMode: 'standard',
    // Not every server knows Amazon's newer checksums. A request's signature covers its bytes.
    requestChecksumCalculation: 'WHEN_REQUIRED',
    responseChecksumValidation: 'WHEN_REQUIRED',
    requestHandler: { connectionTimeout: CONNECT_MS, socketTimeout: SILENCE_MS, httpAgent: agent, httpsAgent: agent },
  });
  return { sdk, Upload, client };
}

/** A request's failure in the user's words, which do not give the server's address. */
export function refusalOf({ name, code }: NodeJS.ErrnoException): Error {
  if (name === 'NoSuchKey') return new NotFoundError(NO_LONGER_KEPT);
  const cause = CAUSES[name] ?? `the request failed (${code ?? name}). Try again shortly`;
  return new StoreAwayError(`The file store cannot be used: ${cause}.`);
}
