/** A record of a file table. */
export interface FileKey {
  readonly tableId: number;
  readonly uid: number | string;
}

/** The end of a file's Url. The name is only for people to read. */
export function contentPath({ tableId, uid }: FileKey, name: string): string {
  // `encodeURIComponent` leaves some marks that end a link in an email or in Markdown.
  const escaped = encodeURIComponent(name).replace(
    /[!'()*]/g,
    (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`,
  );
  return `/files/${tableId}/${uid}/${escaped}`;
}

export function filePath({ tableId, uid }: FileKey, part: 'thumbnail' | 'display' | 'delete'): string {
  return `/tables/${tableId}/files/${uid}/${part}`;
}

export interface Link {
  readonly href: string;
  /** Where it leads to one of this installation's own files. */
  readonly file?: FileKey;
}

/** Null for text that is not a web address. */
export function linkTo(text: string, systemUrl: string | null): Link | null {
  const path = systemUrl && text.startsWith(`${systemUrl}/`) ? text.slice(systemUrl.length) : text;
  const [, tableId, uid] = /^\/files\/(\d{1,9})\/(\d{1,15})\/[^\s/\\]+$/.exec(path) ?? [];
  if (uid) return { href: path, file: { tableId: Number(tableId), uid } };
  return /^https?:\/\/\S+$/i.test(text) && URL.canParse(text) ? { href: text } : null;
}
