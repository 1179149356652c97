const OWN_ORIGIN = 'http://millrace.invalid';

/** The address if it is a path on this portal, and otherwise Home. It is parsed as a browser would parse it. */
export function safeReturnTo(address: string): string {
  if (!address.startsWith('/') || !URL.canParse(address, OWN_ORIGIN)) return '/';
  const { origin, pathname, search } = new URL(address, OWN_ORIGIN);
  // "/.//host" has the path "//host", which names a host when it stands alone.
  return origin === OWN_ORIGIN && !pathname.startsWith('//') ? pathname + search : '/';
}
