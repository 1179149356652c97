import type { ScalarType } from '../../platform/value-type.js';
import { UID, type Attribute } from '../model.js';

/** Every file table shares these ids, which lie far past those that objects are given. They name stored columns. */
const FIRST_ID = 999_999_000;

function fixed(offset: number, name: string, type: ScalarType): Attribute {
  return { ...UID, id: FIRST_ID + offset, name, type };
}

/** A file table's attributes, but for the UID that every table has. */
export const FILE = {
  name: fixed(1, 'Name', 'string'),
  label: fixed(2, 'Label', 'string'),
  originalName: fixed(3, 'Original File Name', 'string'),
  extension: fixed(4, 'Extension', 'string'),
  mimeType: fixed(5, 'Mime Type', 'string'),
  createdAt: fixed(6, 'Created DTM', 'datetime'),
  createdBy: fixed(7, 'Created By', 'string'),
  size: fixed(8, 'File Size', 'integer'),
  path: fixed(9, 'Path', 'string'),
  url: { ...fixed(10, 'Url', 'string'), display: 'link' },
  contentId: fixed(11, 'Content Id', 'string'),
  inline: fixed(12, 'Inline', 'trueFalse'),
  folderId: fixed(13, 'Folder Id', 'integer'),
} as const satisfies Record<string, Attribute>;

const AMENDABLE = new Set([FILE.name, FILE.label, FILE.contentId, FILE.inline, FILE.folderId].map(({ id }) => id));

export function isAmendable({ id }: Attribute): boolean {
  return AMENDABLE.has(id);
}
