// Spreadsheets exchange cells as text: tabs between them, and quotes around one that holds a tab or a line break.

const CELL = /(?:"((?:[^"]|"")*)"|([^\t\n]*))(\t|\n|$)/y;

export function readBlock(pasted) {
  const text = pasted.replace(/\r\n?/g, '\n').replace(/\n$/, '');
  const rows = [[]];
  CELL.lastIndex = 0;
  for (;;) {
    const [, quoted, plain, end] = CELL.exec(text);
    rows.at(-1).push(plain ?? quoted.replaceAll('""', '"'));
    if (end === '') return rows;
    if (end === '\n') rows.push([]);
  }
}

export function writeBlock(rows) {
  const write = (text) => (/^"|[\t\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text);
  return rows.map((row) => row.map(write).join('\t')).join('\n');
}
