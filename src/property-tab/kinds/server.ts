import { X509Certificate } from 'node:crypto';
import { isIP } from 'node:net';
import { TEXT, textKind } from './simple.js';

const TRIMMED = TEXT.transform((text) => text.trim());

export const LINE = TRIMMED.refine((text) => /^\P{Control}+$/u.test(text), 'must be one line.');

/** Never a path: the socket of Millrace's own database asks for no password. */
export const hostKind = textKind(
  'a host name or an IP address',
  TRIMMED.refine(
    (text) => isIP(text) !== 0 || /^\w[\w.-]*$/.test(text),
    'must be a host name with no port, such as server.example.com, or an IP address.',
  ),
);

export const certificateKind = {
  ...textKind(
    'a certificate, as PEM',
    TRIMMED.refine(
      isCertificate,
      'must be a certificate in PEM form, from -----BEGIN CERTIFICATE-----, with no private key.',
    ),
  ),
  widget: 'multiline',
};

function isCertificate(text: string): boolean {
  try {
    return new X509Certificate(text).raw.length > 0 && !text.includes('PRIVATE KEY');
  } catch {
    return false;
  }
}
