const DECLARATION = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n';
const SCHEMAS = 'http://schemas.openxmlformats.org';
const MAIN = `xmlns="${SCHEMAS}/spreadsheetml/2006/main"`;
const RELATIONSHIPS = `${SCHEMAS}/officeDocument/2006/relationships`;
const MEDIA_TYPE = 'application/vnd.openxmlformats-officedocument.spreadsheetml';

export const SHEET_PART = 'xl/worksheets/sheet1.xml';
/** The most decimal places that Excel shows. */
export const MAX_PLACES = 30;
const FIRST_CUSTOM_FORMAT = 164;
const MAX_SHEET_NAME_LENGTH = 31;

/** The styles of cells, by their place in the list. That of a number with `n` decimal places is `places + n`. */
export const STYLE = { header: 1, text: 2, date: 3, datetime: 4, places: 5 } as const;
const FORMATS = [
  '@',
  'yyyy\\-mm\\-dd',
  'yyyy\\-mm\\-dd\\ hh:mm:ss',
  ...Array.from({ length: MAX_PLACES + 1 }, (_, places) => (places ? `0.${'0'.repeat(places)}` : '0')),
];

const ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;', '\r': '&#13;' };
const SPECIAL = /[&<>"\ufffe\uffff]|[^\P{Cc}\t\n]|_(?=x[\dA-Fa-f]{4})/gu;

/** What XML cannot hold, and what would pass for the escape of it, is written as `_x0001_`. */
export function xmlText(text: string): string {
  return text.replace(
    SPECIAL,
    (special) => ENTITIES[special] ?? `_x${special.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0')}_`,
  );
}

/** Every part of a workbook of one sheet, but for the sheet. */
export function fixedParts(title: string): Record<string, string> {
  const override = (part: string, type: string): string =>
    `<Override PartName="/${part}" ContentType="${MEDIA_TYPE}.${type}+xml"/>`;
  const parts = {
    '[Content_Types].xml': `<Types xmlns="${SCHEMAS}/package/2006/content-types"><Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/><Default Extension="xml" ContentType="application/xml"/>${override('xl/workbook.xml', 'sheet.main')}${override(SHEET_PART, 'worksheet')}${override('xl/styles.xml', 'styles')}</Types>`,
    '_rels/.rels': relationships({ officeDocument: 'xl/workbook.xml' }),
    'xl/_rels/workbook.xml.rels': relationships({ worksheet: 'worksheets/sheet1.xml', styles: 'styles.xml' }),
    'xl/workbook.xml': `<workbook ${MAIN} xmlns:r="${RELATIONSHIPS}"><fileVersion appName="Millrace"/><bookViews><workbookView/></bookViews><sheets><sheet name="${xmlText(sheetName(title))}" sheetId="1" r:id="rId1"/></sheets></workbook>`,
    'xl/styles.xml': styles(),
  };
  return Object.fromEntries(Object.entries(parts).map(([name, xml]) => [name, DECLARATION + xml]));
}

/** The header stays in view, and the columns are wide enough that no date shows as `####`. */
export function sheetStart(widths: readonly number[]): string {
  const columns = widths.map((width, at) => `<col min="${at + 1}" max="${at + 1}" width="${width}" customWidth="1"/>`);
  const view = '<sheetView workbookViewId="0"><pane ySplit="1" topLeftCell="A2" state="frozen"/></sheetView>';
  return `${DECLARATION}<worksheet ${MAIN}><sheetViews>${view}</sheetViews><cols>${columns.join('')}</cols><sheetData>`;
}

export const SHEET_END = '</sheetData></worksheet>';

function sheetName(title: string): string {
  const allowed = title.replace(/[\\/?*[\]:\p{Cc}]/gu, ' ').slice(0, MAX_SHEET_NAME_LENGTH);
  const name = allowed.replace(/^[' ]+|[' \p{Cs}]+$/gu, '');
  // Excel keeps the name History for itself.
  return name === '' || name.toLowerCase() === 'history' ? 'Records' : name;
}

function relationships(targets: Record<string, string>): string {
  const list = Object.entries(targets).map(
    ([type, target], at) => `<Relationship Id="rId${at + 1}" Type="${RELATIONSHIPS}/${type}" Target="${target}"/>`,
  );
  return `<Relationships xmlns="${SCHEMAS}/package/2006/relationships">${list.join('')}</Relationships>`;
}

function styles(): string {
  const list = (name: string, items: readonly string[]): string =>
    `<${name} count="${items.length}">${items.join('')}</${name}>`;
  const font = (weight: string): string => `<font>${weight}<sz val="11"/><name val="Calibri"/></font>`;
  const style = (format: number, fontId = 0): string =>
    `<xf numFmtId="${format}" fontId="${fontId}" fillId="0" borderId="0" xfId="0" applyNumberFormat="1" applyFont="1"/>`;
  const fills = ['none', 'gray125'].map((pattern) => `<fill><patternFill patternType="${pattern}"/></fill>`);
  const formats = FORMATS.map((code, at) => `<numFmt numFmtId="${FIRST_CUSTOM_FORMAT + at}" formatCode="${code}"/>`);
  const lists = [
    list('numFmts', formats),
    list('fonts', [font(''), font('<b/>')]),
    list('fills', fills),
    list('borders', ['<border><left/><right/><top/><bottom/><diagonal/></border>']),
    list('cellStyleXfs', ['<xf numFmtId="0" fontId="0" fillId="0" borderId="0"/>']),
    list('cellXfs', [style(0), style(0, 1), ...FORMATS.map((_, at) => style(FIRST_CUSTOM_FORMAT + at))]),
    list('cellStyles', ['<cellStyle name="Normal" xfId="0" builtinId="0"/>']),
  ];
  return `<styleSheet ${MAIN}>${lists.join('')}</styleSheet>`;
}
