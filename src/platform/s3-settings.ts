import { Secret } from './secrets/secret.js';
import { UserError } from './user-error.js';
import { quoted } from './wording.js';

export interface S3Settings {
  readonly bucket: string;
  /** The directory in the bucket, with no slash at either end. It may be empty. */
  readonly prefix: string;
  /** Undefined is Amazon's. */
  readonly endpoint: string | undefined;
  readonly region: string;
  /** Undefined, only for Amazon's, leaves it to the SDK to find the machine's role. */
  readonly keys: { readonly id: string; readonly secret: Secret } | undefined;
}

const DETAILS = ['ENDPOINT', 'REGION', 'ACCESS_KEY_ID', 'SECRET_ACCESS_KEY'].map((name) => `MILLRACE_S3_${name}`);

/** Undefined keeps the files in the data folder. */
export function readS3Settings(env: NodeJS.ProcessEnv): S3Settings | undefined {
  const { MILLRACE_S3_BUCKET: place, MILLRACE_S3_ENDPOINT: endpoint } = env;
  if (!place) {
    const stray = DETAILS.find((name) => env[name]);
    if (stray) throw new UserError(`${stray} needs MILLRACE_S3_BUCKET too.`);
    return undefined;
  }
  const [, bucket, prefix = ''] = /^(?:s3:\/\/)?([\w.-]{3,})((?:\/[\w-][\w.-]*)*)\/?$/.exec(place) ?? [];
  if (!bucket) {
    throw new UserError(
      `MILLRACE_S3_BUCKET must be a bucket's name and perhaps a directory, such as finance/millrace, not ${quoted(place)}.`,
    );
  }
  if (!env.MILLRACE_SECRET_KEY) {
    throw new UserError(
      'MILLRACE_S3_BUCKET needs MILLRACE_SECRET_KEY too, so that every machine has the same key. If there is a secret.key already, use its text.',
    );
  }
  return {
    bucket,
    prefix: prefix.slice(1),
    endpoint: endpoint ? readEndpoint(endpoint) : undefined,
    region: readRegion(env.MILLRACE_S3_REGION || 'us-east-1'),
    keys: readKeys(env),
  };
}

function readEndpoint(text: string): string {
  if (/^https?:\/\/[^@?#]+$/i.test(text) && URL.canParse(text)) return text;
  // The value is not quoted back, because it may hold a key.
  throw new UserError('MILLRACE_S3_ENDPOINT must have the form https://host:port.');
}

function readRegion(text: string): string {
  if (/^[a-z\d]+(-[a-z\d]+)*$/i.test(text)) return text;
  throw new UserError(`MILLRACE_S3_REGION must be a region's code, such as eu-west-2, not ${quoted(text)}.`);
}

function readKeys(env: NodeJS.ProcessEnv): S3Settings['keys'] {
  const { MILLRACE_S3_ACCESS_KEY_ID: id, MILLRACE_S3_SECRET_ACCESS_KEY: secret } = env;
  if (id && secret) return { id: id.trim(), secret: new Secret(secret.trim()) };
  if (!id && !secret && !env.MILLRACE_S3_ENDPOINT) return undefined;
  throw new UserError('Set both MILLRACE_S3_ACCESS_KEY_ID and MILLRACE_S3_SECRET_ACCESS_KEY.');
}
