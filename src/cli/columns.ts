/** Rows of text, lined up under their heads. */
export function inColumns(heads: readonly string[], body: readonly (readonly (string | number | null)[])[]): string {
  const rows = [heads, ...body.map((row) => row.map((cell) => String(cell ?? '')))];
  const widths = heads.map((_, position) =>
    rows.reduce((widest, row) => Math.max(widest, row[position]?.length ?? 0), 0),
  );
  const line = (row: readonly string[]): string => row.map((cell, at) => cell.padEnd(widths[at] ?? 0)).join('  ');
  return rows.map((row) => line(row).trimEnd()).join('\n');
}
