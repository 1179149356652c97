import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { afterAll } from 'vitest';
import { readTable } from '../../src/formats/read-table.js';
import type { FileAttribute, ReadRequest } from '../../src/formats/table-reader.js';
import { UserError } from '../../src/platform/user-error.js';
import type { ScalarType, ValueType } from '../../src/platform/value-type.js';
import { textOf } from './binary-text.js';

const folder = mkdtempSync(join(tmpdir(), 'millrace-formats-'));
afterAll(() => rmSync(folder, { recursive: true }));

export function requestFor(content: string | Uint8Array, request: Partial<ReadRequest> = {}): ReadRequest {
  const path = join(folder, 'file');
  writeFileSync(path, content);
  return { path, fileName: 'in.csv', options: {}, ...request };
}

export async function read(content: string | Uint8Array, request: Partial<ReadRequest> = {}) {
  let loads = 0;
  const { loaded, ...outcome } = await readTable(requestFor(content, request), async ({ attributes, rows }) => {
    loads++;
    const records = textOf(await buffer(rows), attributes);
    return {
      attributes,
      names: attributes.map(({ name }) => name),
      types: attributes.map(({ type }) => type),
      lines: records.map(([line]) => Number(line)),
      rows: records.map((record) => record.slice(1)),
    };
  });
  return { ...loaded, ...outcome, loads };
}

export async function refusal(content: string | Uint8Array, request: Partial<ReadRequest> = {}) {
  try {
    await read(content, request);
  } catch (error) {
    if (error instanceof UserError) return Object.assign(error, { text: [error.message, ...error.details].join('\n') });
    throw error;
  }
  throw new Error('The file was not refused.');
}

export function declared(types: Record<string, ScalarType | ValueType>): { attributes: FileAttribute[] } {
  return {
    attributes: Object.entries(types).map(([name, type]) => ({
      name,
      typeInferred: false,
      ...(typeof type === 'string' ? { type } : type),
    })),
  };
}
