// Typing, pasting and deleting in the grid, as in a spreadsheet.
import { ticked, untick } from './data-grid-selection.js';
import { readBlock, writeBlock } from './edit-clipboard.js';
import { block, body, cellAt, cellOf, currentCell, moveBy, moveTo, placeOf, textOf } from './edit-cursor.js';
import { addRow, changeOf, columnOf, drawBar, editing, pending, setCell } from './edit-pending.js';
import { markDeleted, startStep, toggleDeleted, undoStep } from './edit-pending.js';
import { discard, save, saving } from './edit-save.js';
import { toast } from './shell.js';

/** The page stays usable with this many new rows. */
const MOST_PASTED_ROWS = 20_000;

/** A computed table's first edit offers to turn on Audit Manual Changes. */
function mayEdit() {
  if (!editing() || saving()) return false;
  if (editing().needsAuditing) document.getElementById('auditing-offer').showModal();
  return !editing().needsAuditing;
}

function changed() {
  pending().refusal = '';
  drawBar();
}

const isWritable = (cell) =>
  cell.cellIndex > 0 && !columnOf(cell).fixed && changeOf(cell.parentElement)?.action !== 'delete';
const firstWritable = (row) => [...row.cells].find(isWritable) ?? row.cells[1];

/** With `typed`, that replaces the value, and the arrow keys then leave the cell as they do in a spreadsheet. */
function openEditor(cell, typed) {
  if (cell.cellIndex === 0 || !mayEdit()) return;
  const { name, fixed, choices, multiline, targets } = columnOf(cell);
  if (fixed) return void toast(fixed, 'error');
  if (!isWritable(cell)) return;
  const before = textOf(cell);
  const isBox = multiline || (typed === undefined && before.includes('\n'));
  const editor = document.createElement(isBox ? 'textarea' : 'input');
  const list = Object.assign(document.createElement('datalist'), { id: 'cell-choices' });
  const offers = choices.length > 0 && !isBox;
  // A browser offers only the choices that match what is in the box, so it starts empty.
  Object.assign(editor, {
    className: 'cell-editor',
    ariaLabel: name,
    autocomplete: 'off',
    value: typed ?? (offers ? '' : before),
  });
  if (targets) editor.dataset.targets = targets;
  if (offers) {
    list.append(...choices.map((choice) => new Option(choice, choice)));
    editor.setAttribute('list', list.id);
    editor.placeholder = before;
  }
  let isTouched = typed !== undefined;
  let isOpen = true;

  const close = (keeps) => {
    if (!isOpen) return;
    isOpen = false;
    if (document.activeElement === editor) cell.focus({ preventScroll: true });
    editor.remove();
    list.remove();
    if (!keeps || !isTouched) return;
    startStep();
    setCell(cell, editor.value);
    changed();
  };
  editor.addEventListener('input', () => (isTouched = true));
  editor.addEventListener('blur', () => document.hasFocus() && close(true));
  editor.addEventListener('commit', () => close(true));
  editor.addEventListener('keydown', (event) => {
    const step = stepFor(event, { isBox, leavesByArrows: typed !== undefined && !isBox && !offers });
    if (event.isComposing || (!step && event.key !== 'Escape')) return;
    event.preventDefault();
    close(Boolean(step));
    if (step) advance(cell, step, event.key);
  });
  cell.append(editor, list);
  editor.focus();
  editor.setSelectionRange(editor.value.length, editor.value.length);
  if (offers && typed === undefined) editor.showPicker?.();
}

const ARROWS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

/** In a multi-line box, Enter starts a new line and Ctrl+Enter ends the edit. */
function stepFor({ key, shiftKey, ctrlKey, metaKey }, { isBox, leavesByArrows }) {
  const way = shiftKey ? -1 : 1;
  if (key === 'Tab') return [0, way];
  if (key === 'Enter') return !isBox || ctrlKey || metaKey ? [way, 0] : null;
  return leavesByArrows && !shiftKey ? ARROWS[key] : null;
}

/** Tab goes on from a row's last value to the next row, and Enter in the last new row starts another. */
function advance(cell, [rows, columns], key) {
  const row = cell.parentElement;
  const wraps = key === 'Tab' && columns > 0 && ![...row.cells].slice(cell.cellIndex + 1).some(isWritable);
  const adds = row.matches('.inserted:last-child') && (wraps || (key === 'Enter' && rows > 0));
  if (adds) insert();
  else if (wraps && row.nextElementSibling) moveTo(firstWritable(row.nextElementSibling));
  else moveBy(rows, columns);
}

function insert() {
  if (!editing()?.addsRecords || !mayEdit()) return;
  startStep();
  const row = addRow();
  changed();
  moveTo(firstWritable(row));
}

function remove() {
  if (!editing().deletesRecords || !currentCell() || !mayEdit()) return;
  const { row, column } = placeOf(currentCell());
  startStep();
  toggleDeleted(block().map(([cell]) => cell.parentElement));
  changed();
  moveTo(cellAt(row, column));
}

/** The toolbar's button takes the ticked records, if there are any. */
function removeTicked() {
  const { all, seen } = ticked();
  if (!all && seen.size === 0) return remove();
  if (all) return void toast('Tick the records to delete. Only an action can delete all that match.', 'error');
  if (!mayEdit()) return;
  startStep();
  markDeleted(seen);
  untick();
  changed();
}

function undo() {
  if (saving()) return;
  const { row, column } = placeOf(currentCell());
  undoStep();
  changed();
  moveTo(cellAt(row, column));
}

function fill(text) {
  if (!mayEdit()) return;
  startStep();
  for (const cell of block().flat().filter(isWritable)) setCell(cell, text);
  changed();
}

/** Why the block cannot go in whole, since none of it may be dropped. */
function misfit(rows, corner) {
  const { row, column } = placeOf(corner);
  const beyond = row + rows.length - body().rows.length;
  const hasLater = document.querySelector('a[aria-label="Next page"][href]') && !corner.closest('.inserted');
  if (rows.some((cells) => cells.slice(editing().columns.length - column + 1).some(Boolean)))
    return 'The block is wider than the columns from here to the right.';
  if (rows.length > MOST_PASTED_ROWS)
    return `Paste up to ${MOST_PASTED_ROWS.toLocaleString('en')} rows. For more, import a file.`;
  if (beyond > 0 && !editing().addsRecords) return 'The block is longer than the records from here down.';
  return beyond > 0 && hasLater
    ? "The block runs past this page's last record. To add it as new records, press New record first."
    : null;
}

function paste(text) {
  const rows = readBlock(text);
  if (rows.length === 1 && rows[0].length === 1) return fill(rows[0][0]);
  if (!mayEdit()) return;
  const [[corner]] = block();
  const reason = misfit(rows, corner);
  if (reason) return void toast(`Nothing was pasted. ${reason}`, 'error');
  const targets = [...body().rows].slice(placeOf(corner).row);
  const skipped = new Set();
  startStep();
  rows.forEach((texts, down) => {
    const cells = [...(targets[down] ?? addRow()).cells].slice(corner.cellIndex);
    texts.slice(0, cells.length).forEach((value, across) => {
      if (isWritable(cells[across])) setCell(cells[across], value);
      else if (value !== '' && value !== textOf(cells[across]) && columnOf(cells[across]).fixed)
        skipped.add(columnOf(cells[across]).name);
    });
  });
  changed();
  moveTo(corner);
  if (skipped.size > 0) toast(`Left out, since Millrace fills them in: ${[...skipped].join(', ')}.`, 'error');
}

/** A key that is held down would save again over a refusal that nobody has read. */
function commitAndSave(isHeld = false) {
  if (isHeld) return;
  document.querySelector('.cell-editor')?.dispatchEvent(new Event('commit'));
  if (pending().changes.size > 0) void save();
}

const focusedCell = () => (cellOf(document.activeElement) === document.activeElement ? document.activeElement : null);

document.addEventListener('keydown', (event) => {
  const { key, target } = event;
  if (event.defaultPrevented || !editing() || target.closest('#tabs, dialog')) return;
  const command = event.ctrlKey || event.metaKey;
  const cell = focusedCell();
  if (command && key === 's') commitAndSave(event.repeat);
  else if (event.altKey && !command && event.code === 'KeyN' && !target.matches('input, textarea')) insert();
  else if (!cell) return;
  else if (command && key === 'z') undo();
  else if (key === 'Tab' && cell[event.shiftKey ? 'previousElementSibling' : 'nextElementSibling'])
    moveBy(0, event.shiftKey ? -1 : 1);
  else if (key === 'Delete' || key === 'Backspace') (command || cell.cellIndex === 0 ? remove : fill)('');
  else if (key === 'Enter' || key === 'F2') openEditor(cell);
  // AltGr counts as Ctrl and Alt on Windows.
  else if ([...key].length === 1 && (!command || event.getModifierState('AltGraph'))) openEditor(cell, key);
  else if (key === 'Dead' || key === 'Process') return openEditor(cell, '');
  else return;
  event.preventDefault();
});

document.addEventListener('dblclick', ({ target }) => {
  if (cellOf(target) && !target.closest('.cell-editor')) openEditor(cellOf(target));
});

document.addEventListener('copy', (event) => {
  if (!focusedCell()) return;
  event.preventDefault();
  event.clipboardData.setData('text/plain', writeBlock(block().map((cells) => cells.map(textOf))));
});

document.addEventListener('paste', (event) => {
  if (!focusedCell() || !editing() || !event.clipboardData.types.includes('text/plain')) return;
  event.preventDefault();
  paste(event.clipboardData.getData('text/plain'));
});

const BUTTONS = { insert, delete: removeTicked, discard };

document.addEventListener('click', ({ target }) => void BUTTONS[target.closest('[data-edit]')?.dataset.edit]?.());

document.addEventListener('submit', (event) => {
  if (event.target.id !== 'save-bar') return;
  event.preventDefault();
  commitAndSave();
});
