// A table's unsaved changes, and how the grid shows them. They outlast paging, sorting and a refresh of the grid.
import { body, textOf } from './edit-cursor.js';

/**
 * By table id: `changes` maps a row's key to `{ action, seen, values, problems }`, the last two by attribute id. A stored
 * record's key is what the server calls `seen`.
 */
const tables = new Map();
/** What an edited cell held before. */
const originals = new WeakMap();
const UNDO_STEPS = 30;
let inserted = 0;
let parsed = {};

const screen = () => document.getElementById('grid');

/** What the server says can be edited, or null. */
export function editing() {
  const text = screen()?.dataset.editing;
  if (text && parsed.text !== text) parsed = { text, value: JSON.parse(text) };
  return text ? parsed.value : null;
}

export function pending() {
  const id = screen().dataset.table;
  if (!tables.has(id)) tables.set(id, { id, changes: new Map(), earlier: [], note: '', refusal: '' });
  return tables.get(id);
}

export const anyPending = () => [...tables.values()].some(({ changes }) => changes.size > 0);

export const columnOf = (cell) => editing().columns[cell.cellIndex - 1];

export const changeOf = (row) => pending().changes.get(row.dataset.seen);

export function forget({ id }) {
  tables.delete(id);
}

/** Call it before each step that Undo is to take back. */
export function startStep() {
  const table = pending();
  table.earlier = [...table.earlier.slice(1 - UNDO_STEPS), structuredClone(table.changes)];
}

export function undoStep() {
  const table = pending();
  table.changes = table.earlier.pop() ?? table.changes;
  undrawRows();
  drawRows();
}

export function setCell(cell, text) {
  const [row, { id }] = [cell.parentElement, columnOf(cell)];
  const { seen } = row.dataset;
  const change = changeOf(row) ?? { action: 'update', seen, values: {}, problems: {} };
  if (change.action === 'delete') return;
  remember(cell);
  // After a stale save, the cell's first value is no longer the stored one.
  if (text === originals.get(cell).text && (change.seen === seen || !change.seen)) delete change.values[id];
  else change.values[id] = text;
  delete change.problems[id];
  if (change.action === 'update' && Object.keys(change.values).length === 0) {
    pending().changes.delete(seen);
    drawRow(row);
  } else {
    pending().changes.set(seen, change);
    drawCell(cell, change);
  }
}

export function addRow() {
  const key = `new${++inserted}`;
  pending().changes.set(key, { action: 'insert', values: {}, problems: {} });
  return appendRow(key);
}

/** Marks the rows for deletion or, if they all are, takes the mark off. A new row simply goes. */
export function toggleDeleted(rows) {
  const { changes } = pending();
  const undoes = rows.every((row) => changeOf(row)?.action === 'delete');
  for (const row of rows) {
    const { seen } = row.dataset;
    const isNew = changeOf(row)?.action === 'insert';
    if (undoes || isNew) changes.delete(seen);
    else changes.set(seen, { action: 'delete', seen, values: {}, problems: {} });
    if (isNew) row.remove();
    else drawRow(row);
  }
}

/** By their keys, so that they may be on other pages. */
export function markDeleted(keys) {
  for (const seen of keys) pending().changes.set(seen, { action: 'delete', seen, values: {}, problems: {} });
  drawRows();
}

function remember(cell) {
  if (!originals.has(cell))
    originals.set(cell, { text: textOf(cell), html: cell.innerHTML, className: cell.className });
}

function appendRow(key) {
  const row = document.createElement('tr');
  row.dataset.seen = key;
  row.className = 'inserted';
  row.append(Object.assign(document.createElement('th'), { scope: 'row', textContent: 'New' }));
  for (const head of [...body().previousElementSibling.firstElementChild.cells].slice(1)) {
    row.insertCell().classList.toggle('number', head.classList.contains('number'));
  }
  body().append(row);
  document.getElementById('grid-records').hidden = false;
  return row;
}

/** Those of the record as a whole, and of attributes that have no column here. */
function problemsElsewhere(change) {
  const isShown = (key) => editing().columns.some(({ id }) => String(id) === key);
  return Object.entries(change?.problems ?? {}).flatMap(([key, message]) => (isShown(key) ? [] : message));
}

function drawCell(cell, change) {
  const { id } = columnOf(cell);
  const text = change?.values[id];
  const problem = [...(cell.cellIndex === 1 ? problemsElsewhere(change) : []), change?.problems[id]]
    .filter(Boolean)
    .join(' ');
  if (text === undefined && !problem && !originals.has(cell)) return;
  remember(cell);
  const { html, className } = originals.get(cell);
  cell.className = className;
  if (text === undefined) {
    cell.innerHTML = html;
  } else {
    cell.classList.add('edited');
    cell.classList.toggle('null', text === '');
    const isLong = text.length > 48 || text.includes('\n');
    const value = isLong
      ? Object.assign(document.createElement('div'), { className: 'long', textContent: text })
      : text;
    cell.replaceChildren(value || 'null');
  }
  cell.ariaInvalid = problem ? 'true' : null;
  if (problem)
    cell.append(Object.assign(document.createElement('div'), { className: 'cell-problem', textContent: problem }));
}

function drawRow(row) {
  const change = changeOf(row);
  row.classList.toggle('deleted', change?.action === 'delete');
  for (const cell of [...row.cells].slice(1)) drawCell(cell, change);
}

export function drawRows() {
  if (!editing() || !body()) return;
  const rows = new Map([...body().rows].map((row) => [row.dataset.seen, row]));
  for (const [key, { action }] of pending().changes) {
    const row = rows.get(key) ?? (action === 'insert' && appendRow(key));
    if (row) drawRow(row);
  }
}

/** Puts the rows back as the server sent them, for it to change them in place. */
export function undrawRows() {
  for (const row of body()?.querySelectorAll('.inserted') ?? []) row.remove();
  for (const row of body()?.querySelectorAll('.deleted') ?? []) row.classList.remove('deleted');
  for (const cell of body()?.querySelectorAll('td') ?? []) {
    if (originals.has(cell)) drawCell(cell, undefined);
    originals.delete(cell);
  }
}

/** A new row that nothing was typed into is no change. */
export function changesToSave() {
  const isMade = ({ action, values }) => action !== 'insert' || Object.keys(values).length > 0;
  return [...pending().changes].filter(([, change]) => isMade(change));
}

export function drawBar() {
  const bar = document.getElementById('save-bar');
  if (!bar) return;
  const { changes, note, refusal } = pending();
  const made = changesToSave();
  const count = (action) => made.filter(([, change]) => change.action === action).length;
  const parts = Object.entries({ new: count('insert'), changed: count('update'), 'to delete': count('delete') })
    .filter(([, number]) => number > 0)
    .map(([word, number]) => `${number.toLocaleString('en')} ${word}`);
  bar.hidden = changes.size === 0;
  bar.classList.toggle('refused', refusal !== '');
  bar.elements.note.value = note;
  bar.firstElementChild.textContent =
    refusal || (parts.length > 0 ? `Unsaved records: ${parts.join(', ')}` : 'Type or paste into the new row.');
}
