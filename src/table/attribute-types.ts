import type { Attribute } from '../engine/model.js';
import { SCALAR_TYPES } from '../platform/value-type.js';

/** The types that people choose from. File and Files are stored as an Integer: a file's UID, and a Folder Id. */
export const ATTRIBUTE_TYPES = { ...SCALAR_TYPES, file: { label: 'File' }, files: { label: 'Files' } };

export type AttributeType = keyof typeof ATTRIBUTE_TYPES;

export function typeName({ type, holds }: Pick<Attribute, 'type' | 'holds'>): string {
  return ATTRIBUTE_TYPES[holds ?? type].label;
}

export function isFileType(type: unknown): type is 'file' | 'files' {
  return type === 'file' || type === 'files';
}
