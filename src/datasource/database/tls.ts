import type { DatabaseTarget } from './session.js';

export function tlsOptions({
  tls,
  certificate,
}: DatabaseTarget): { rejectUnauthorized: boolean; ca?: string } | undefined {
  return tls === 'off' ? undefined : { rejectUnauthorized: tls === 'verify', ca: certificate ?? undefined };
}
