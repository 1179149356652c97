import type { ScalarType } from '../../platform/value-type.js';
import { TimeZone } from '../values/time-zone.js';
import { type ExportAttribute, type TableWriter, type TextRow, truthWord, type ValueWriter } from './export-format.js';
import { localTime } from './local-time.js';

export const writeJson: TableWriter = async function* (attributes, batches, { timeZone } = {}) {
  const writeRecord = jsonRecordWriter(attributes, timeZone);
  let isFirst = true;
  for await (const rows of batches) {
    let text = '';
    for (const row of rows) {
      text += `${isFirst ? '[' : ','}\n${writeRecord(row)}`;
      isFirst = false;
    }
    if (text) yield text;
  }
  yield isFirst ? '[]\n' : '\n]\n';
};

/** Written as text: an object would move names such as "2026" to the front, and lose "__proto__". */
export function jsonRecordWriter(attributes: readonly ExportAttribute[], timeZone?: string): (row: TextRow) => string {
  const members = attributes.map(({ name, type }) => ({
    key: `${JSON.stringify(name)}:`,
    write: jsonWriter(type, TimeZone.named(timeZone)),
  }));
  return (row) =>
    `{${members.map(({ key, write }, index) => key + (row[index] == null ? 'null' : write(row[index]))).join(',')}}`;
}

function jsonWriter(type: ScalarType, zone: TimeZone): ValueWriter {
  if (type === 'trueFalse') return truthWord;
  // JSON has no number for NaN or Infinity.
  if (type === 'float') return (value) => (Number.isFinite(Number(value)) ? value : JSON.stringify(value));
  if (type !== 'datetime') return (value) => JSON.stringify(value);
  return (value) => {
    const time = localTime(value, zone);
    return JSON.stringify(time ? time.clock.replace(' ', 'T') + time.offset : value);
  };
}
