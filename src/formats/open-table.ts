import { nameKey } from '../platform/names.js';
import type { UnpackedRequest } from './archives/unpack.js';
import { type Column, findColumns, headerName } from './columns.js';
import { Footer } from './footer.js';
import { withoutLabels } from './labels.js';
import { openSource } from './open-source.js';
import type { KeptOptions } from './read-options.js';
import type { ReadRequest } from './table-reader.js';
import { type Evidence, type TableSource, WrongGuess } from './table-source.js';
import type { Spelling } from './values/conversion.js';
import { datePattern } from './values/date-pattern.js';
import { TimeZone } from './values/time-zone.js';

/** A file whose header has been found. */
export interface OpenFile {
  readonly request: UnpackedRequest;
  /** Its rows stop above the footer. */
  readonly source: TableSource;
  /** Absent for a format that can have none. */
  readonly footer: Footer | undefined;
  /** What the user's options say. */
  readonly chosen: Spelling;
  readonly notes: string[];
  readonly warnings: Set<string>;
}

export interface OpenTable extends OpenFile {
  readonly columns: readonly Column[];
}

export async function openFile(asked: UnpackedRequest, evidence: Evidence): Promise<OpenFile> {
  const opened = await openSource(asked, evidence);
  const isExport = opened.isExport === true || hasGeneratedColumns(opened, asked);
  const whole = isExport ? opened : withoutLabels(opened);
  // What was chosen for a supplier's files would misread one of Millrace's own.
  const request = isExport ? { ...asked, kept: { footerRows: 0 } } : asked;
  const footer = whole.format === 'json' || whole.format === 'xml' ? undefined : new Footer(whole, request);
  const warnings = new Set<string>();
  return {
    request,
    source: footer ? { ...whole, batches: (plain) => footer.batches(plain) } : whole,
    footer,
    chosen: chosenSpelling(request, warnings),
    notes: [...whole.notes],
    warnings,
  };
}

export function withColumns(file: OpenFile): OpenTable {
  return { ...file, columns: findColumns(file.source, file.request, file.notes) };
}

/** Tries a reading that rests on the first rows, and then, if a later row belies them, one that rests on all. */
export async function guessingFirst<T>(read: (evidence: Evidence) => Promise<T>, mayGuess = true): Promise<T> {
  try {
    return await read(mayGuess ? 'firstRows' : 'wholeFile');
  } catch (error) {
    if (!(error instanceof WrongGuess)) throw error;
    return read('wholeFile');
  }
}

/** The user's choices so far, for the table's next file. */
export function optionsToKeep({ options, kept }: ReadRequest, { source, footer }: OpenFile): KeptOptions {
  const stated = Object.entries(options).filter(([, value]) => value !== undefined);
  const headers = new Set(options.columns?.map(({ header }) => nameKey(header)));
  const earlier = kept?.columns?.filter(({ header }) => !headers.has(nameKey(header))) ?? [];
  return {
    ...kept,
    // A file with one record does not show which of its lists holds the records.
    ...(source.found.recordPath && { recordPath: source.found.recordPath }),
    ...Object.fromEntries(stated),
    ...(options.footerRows !== undefined && { footerShape: footer?.shape }),
    columns: [...earlier, ...(options.columns ?? [])],
  };
}

function hasGeneratedColumns({ header }: TableSource, { attributes, generatedNames = [] }: ReadRequest): boolean {
  if (!attributes) return header.at(-1) === 'UID';
  const names = new Set(header.map(headerName));
  const expected = [...attributes.map(({ name }) => name), ...generatedNames];
  return generatedNames.length > 0 && expected.every((name) => names.has(name));
}

function chosenSpelling({ options, kept, systemTimeZone }: ReadRequest, warnings: Set<string>): Spelling {
  const { decimal, dateFormat = kept?.dateFormat, timeZone = kept?.timeZone ?? systemTimeZone } = options;
  const pattern = dateFormat ? datePattern(dateFormat) : undefined;
  let hasWarned = false;
  return {
    ...(decimal && { decimal }),
    ...(pattern && { datePattern: pattern, dateOrder: pattern.order }),
    timeZone: TimeZone.named(timeZone),
    onRepeatedTime: (time): void => {
      if (hasWarned) return;
      hasWarned = true;
      warnings.add(
        `Clocks in ${timeZone} showed ${time} twice. It and any like it were read as the later time. An offset after a time settles which is meant.`,
      );
    },
  };
}
