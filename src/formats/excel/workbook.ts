import { posix } from 'node:path';
import { UserError } from '../../platform/user-error.js';
import { ZipFile } from '../archives/zip-file.js';
import { MAX_ARCHIVE_ENTRIES } from '../limits.js';
import type { ReadRequest } from '../table-reader.js';
import { type CellStyle, readCellStyles } from './cell-styles.js';
import type { DateSystem } from './serial-dates.js';
import { SharedTexts } from './shared-texts.js';
import { decoded, type Part, readPart, unescapeText } from './xml-part.js';

export interface Sheet {
  readonly name: string;
  readonly isHidden: boolean;
  readonly part: Part;
}

/** All of a workbook but its cells. */
export interface Workbook {
  readonly sheets: readonly Sheet[];
  readonly dateSystem: DateSystem;
  readonly styles: readonly CellStyle[];
  readonly texts: SharedTexts;
  /** Millrace wrote it, so its spaces and empty rows are data. */
  readonly isExport: boolean;
  /** Its writer left the formulas for Excel to calculate. */
  readonly awaitsCalculation: boolean;
}

interface Relationship {
  readonly id: string;
  readonly type: string;
  readonly part: Part;
}

export async function readWorkbook(request: ReadRequest): Promise<Workbook> {
  const { fileName } = request;
  const root: Part = { zip: await ZipFile.open(request), name: '', fileName };
  const main = (await relationshipsOf(root)).find(({ type }) => type === 'officeDocument')?.part;
  const related = main?.name.endsWith('.xml') ? await relationshipsOf(main) : [];
  if (!main || !related.some(({ type }) => type === 'worksheet')) {
    throw new UserError(`${fileName} is a document that Millrace does not read. Save it as an Excel workbook (.xlsx).`);
  }
  const sheets: Sheet[] = [];
  let dateSystem: DateSystem = 1900;
  let isExport = false;
  let awaitsCalculation = false;
  await readPart(main, {
    open: (element, attributes) => {
      const { date1904 = '', fullCalcOnLoad = '', appName, name, state = 'visible', ...others } = attributes();
      if (element === 'workbookPr' && ['1', 'true'].includes(date1904)) dateSystem = 1904;
      if (element === 'calcPr') awaitsCalculation = ['1', 'true'].includes(fullCalcOnLoad);
      if (element === 'fileVersion') isExport = appName === 'Millrace';
      if (element !== 'sheet') return;
      const id = Object.entries(others).find(([key]) => key.endsWith(':id'))?.[1];
      const part = related.find((each) => each.id === id && each.type === 'worksheet')?.part;
      if (part && sheets.length < MAX_ARCHIVE_ENTRIES)
        sheets.push({ name: unescapeText(decoded(name)), isHidden: state !== 'visible', part });
    },
  });
  const partOf = (wanted: string): Part | undefined => related.find(({ type }) => type === wanted)?.part;
  const [stylesPart, textsPart] = [partOf('styles'), partOf('sharedStrings')];
  const texts = new SharedTexts();
  if (textsPart) await texts.read(textsPart);
  return {
    sheets,
    dateSystem,
    isExport,
    awaitsCalculation,
    texts,
    styles: stylesPart ? await readCellStyles(stylesPart) : [],
  };
}

/** Parts are found through these and never by name, since programs name them as they like. */
async function relationshipsOf(owner: Part): Promise<Relationship[]> {
  const { dir, base } = posix.parse(owner.name);
  const names = new Map(owner.zip.names.map((name) => [name.toLowerCase(), name]));
  const partAt = (path: string): Part | undefined => {
    const name = names.get(posix.resolve('/', dir, path).slice(1).toLowerCase());
    return name === undefined ? undefined : { ...owner, name };
  };
  const list = partAt(`_rels/${base}.rels`);
  const found: Relationship[] = [];
  if (!list) return found;
  await readPart(list, {
    open: (element, attributes) => {
      const { Id = '', Type = '', Target } = attributes();
      const part = element === 'Relationship' && partAt(decoded(Target));
      if (part && found.length < MAX_ARCHIVE_ENTRIES) found.push({ id: Id, type: posix.basename(Type), part });
    },
  });
  return found;
}
