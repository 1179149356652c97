// The grid's current cell and selected block. A row's first cell is its number.

let anchor = null;
let current = null;
let marked = [];

export const body = () => document.querySelector('.data-grid > tbody');

export const cellOf = (element) => element.closest?.('.data-grid > tbody > tr > *') ?? null;

export const currentCell = () => (current?.isConnected ? current : null);

/** A cell's exact value as text, or what it was given, without any message beside it. */
export function textOf(cell) {
  if ('value' in cell.dataset && !cell.classList.contains('edited')) return cell.dataset.value;
  return cell.classList.contains('null') ? '' : ([...cell.childNodes].find(isValue)?.textContent ?? '');
}

const isValue = (node) => !node.matches?.('.cell-problem, .cell-editor, datalist');

export function cellAt(row, column) {
  const { rows } = body();
  const { cells } = rows[Math.max(0, Math.min(row, rows.length - 1))] ?? { cells: [] };
  return cells[Math.max(0, Math.min(column, cells.length - 1))] ?? null;
}

export const placeOf = (cell) => ({ row: cell.parentElement.sectionRowIndex, column: cell.cellIndex });

/** The selected cells, a list for each row. A selection that takes in the row numbers takes in whole rows. */
export function block() {
  if (!currentCell()) return [];
  const [from, to] = [placeOf(anchor?.isConnected ? anchor : current), placeOf(current)];
  const [left, right] = [Math.min(from.column, to.column), Math.max(from.column, to.column)];
  return [...body().rows]
    .slice(Math.min(from.row, to.row), Math.max(from.row, to.row) + 1)
    .map((row) => [...row.cells].slice(left || 1, left === 0 ? undefined : right + 1));
}

export function moveTo(cell, { extend = false, focus = true } = {}) {
  if (!cell) return;
  const left = current;
  current = cell;
  if (!extend) anchor = cell;
  cell.tabIndex = 0;
  if (focus) {
    cell.focus({ preventScroll: true });
    cell.scrollIntoView({ block: 'nearest', inline: 'nearest' });
  }
  if (left !== cell) left?.removeAttribute('tabindex');
  for (const each of marked) each.ariaSelected = null;
  const selected = block().flat();
  marked = selected.length > 1 ? selected : [];
  for (const each of marked) each.ariaSelected = 'true';
}

export function moveBy(rows, columns, options) {
  const { row, column } = placeOf(current);
  moveTo(cellAt(row + rows, column + columns), options);
}

/** After the rows are drawn again, one cell must still be in the tab order. */
export function keepCursor() {
  if (body()) moveTo(currentCell() ?? cellAt(0, 1), { focus: false });
}

const PAGE = 20;
const STEPS = {
  ArrowUp: [-1, 0],
  ArrowDown: [1, 0],
  ArrowLeft: [0, -1],
  ArrowRight: [0, 1],
  PageUp: [-PAGE, 0],
  PageDown: [PAGE, 0],
};

document.addEventListener('keydown', (event) => {
  const { key, target, shiftKey: extend } = event;
  if (event.defaultPrevented || cellOf(target) !== target || event.altKey) return;
  const far = event.ctrlKey || event.metaKey;
  const { row, column } = placeOf(target);
  if (STEPS[key]) {
    const [rows, columns] = STEPS[key].map((step) => (far ? step * 1e9 : step));
    moveTo(cellAt(row + rows, Math.max(column + columns, far ? 1 : 0)), { extend });
  } else if (key === 'Home' || key === 'End') {
    const end = key === 'End' ? Infinity : 0;
    moveTo(cellAt(far ? end : row, Math.max(end, 1)), { extend });
  } else if (key === 'Enter' && (column === 0 || !target.closest('[data-editing]'))) {
    target.parentElement.querySelector('a')?.click();
  } else if (key === 'a' && far) {
    moveTo(cellAt(Infinity, Infinity), { focus: false });
    moveTo(cellAt(0, 1), { extend: true });
  } else {
    return;
  }
  event.preventDefault();
});

document.addEventListener('mousedown', (event) => {
  const cell = cellOf(event.target);
  if (!cell || event.button !== 0 || event.target.closest('a, .cell-editor, .tick')) return;
  event.preventDefault();
  moveTo(cell, { extend: event.shiftKey });
  const drag = ({ target }) => cellOf(target) && cellOf(target) !== current && moveTo(cellOf(target), { extend: true });
  document.addEventListener('mouseover', drag);
  document.addEventListener('mouseup', () => document.removeEventListener('mouseover', drag), { once: true });
});
