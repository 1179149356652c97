/** PostgreSQL can store neither a NUL nor half a surrogate pair, which a bad file may bring into a message. */
export function printable(text: string): string {
  return Buffer.from(text).toString().replaceAll('\0', '␀');
}
