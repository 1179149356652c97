import { isNumber, type ScalarType } from '../../platform/value-type.js';
import { escapeUTF8 } from 'entities/escape';
import { TimeZone } from '../values/time-zone.js';
import { type TableWriter, truthWord, type ValueWriter } from './export-format.js';
import { spreadsheetTime } from './local-time.js';

const STYLE = `body { font: 14px system-ui, sans-serif; margin: 24px }
table { border-collapse: collapse }
caption { font-size: 18px; font-weight: 600; padding-bottom: 8px; text-align: left }
th, td { border-bottom: 1px solid #ccc; padding: 4px 12px; text-align: left; vertical-align: top; white-space: pre-wrap }
.number { font-variant-numeric: tabular-nums; text-align: right }`;

/** A page that needs no other file. */
export const writeHtml: TableWriter = async function* (attributes, batches, { timeZone, title = 'Records' } = {}) {
  const columns = attributes.map(({ name, type }) => ({
    name: escapeUTF8(name),
    style: isNumber(type) ? ' class="number"' : '',
    write: htmlWriter(type, TimeZone.named(timeZone)),
  }));
  const headings = columns.map(({ name, style }) => `<th scope="col"${style}>${name}</th>`).join('');
  yield `<!doctype html>\n<html>\n<meta charset="utf-8">\n<title>${escapeUTF8(title)}</title>\n<style>\n${STYLE}\n</style>\n`;
  yield `<table>\n<caption>${escapeUTF8(title)}</caption>\n<thead><tr>${headings}</tr></thead>\n<tbody>\n`;
  for await (const rows of batches) {
    const lines = rows.map((row) => {
      const cells = columns.map(({ style, write }, at) => `<td${style}>${row[at] == null ? '' : write(row[at])}</td>`);
      return `<tr>${cells.join('')}</tr>\n`;
    });
    yield lines.join('');
  }
  yield '</tbody>\n</table>\n</html>\n';
};

function htmlWriter(type: ScalarType, zone: TimeZone): ValueWriter {
  if (type === 'trueFalse') return truthWord;
  return type === 'datetime' ? (value): string => spreadsheetTime(value, zone) : escapeUTF8;
}
