// Saving and discarding the grid's changes, and asking before any are left behind.
import { currentAddress, show } from './data-grid.js';
import { untick } from './data-grid-selection.js';
import { body, keepCursor, moveTo } from './edit-cursor.js';
import { anyPending, changesToSave, drawBar, drawRows, editing, forget, pending, undrawRows } from './edit-pending.js';
import { csrfToken, toast } from './shell.js';

const centre = document.getElementById('centre');
let isSaving = false;

export const saving = () => isSaving;

export async function save() {
  if (isSaving) return;
  const [table, sent, { range }] = [pending(), changesToSave(), editing()];
  if (sent.length === 0) return discard();
  const changes = sent.map(([, { action, seen, values }]) => ({ action, seen, values }));
  const isShown = () => document.getElementById('grid')?.dataset.table === table.id;
  isSaving = true;
  document.getElementById('save-status').textContent = 'Saving…';
  try {
    const response = await fetch(`/tables/${table.id}/changes`, {
      method: 'POST',
      headers: { 'Content-Type': 'application/json', 'X-CSRF-Token': csrfToken(), 'HX-Request': 'true' },
      body: JSON.stringify({ range, note: table.note, changes }),
    });
    if (response.headers.has('HX-Retarget')) {
      return document.getElementById('toasts').insertAdjacentHTML('beforeend', await response.text());
    }
    const answer = await response.json();
    if (!response.ok) return refuse(table, sent, answer, isShown());
    const address = isShown() && addressAfter(answer);
    forget(table);
    untick();
    toast(answer.message);
    if (address) await reload(address, answer.inserted > 0);
  } catch {
    toast(
      'Millrace did not answer. Your changes are still here: check whether they were saved before you try again.',
      'error',
    );
  } finally {
    isSaving = false;
    drawBar();
  }
}

export function discard() {
  forget(pending());
  drawBar();
  return reload(currentAddress());
}

function refuse(table, sent, { objections }, isShown) {
  const onPage = new Set([...((isShown && body()?.rows) || [])].map((row) => row.dataset.seen));
  const elsewhere = objections.find(({ index }) => !onPage.has(sent[index][0]));
  for (const [, change] of sent) change.problems = {};
  for (const { index, attributeId, message, current } of objections) {
    const [[row, change], key] = [sent[index], attributeId ?? 'record'];
    change.problems[key] = [change.problems[key], message].filter(Boolean).join(' ');
    // Once the user has been shown the other's values, saving again is a choice to replace them.
    if (current && isShown && (onPage.has(row) || index === elsewhere.index)) change.seen = current;
  }
  table.refusal = [
    'Nothing was saved.',
    objections.every(({ current }) => current)
      ? 'Save again to put your changes over theirs, or discard them.'
      : 'Correct the marked cells.',
    elsewhere ? `In a record that is not shown: ${elsewhere.message}` : '',
  ].join(' ');
  if (!isShown) return;
  drawRows();
  moveTo(body().querySelector('[aria-invalid="true"]'));
}

/** An address carries its page's row number and the total, which a save can change. New records come last. */
function addressAfter({ inserted, deleted }) {
  const url = currentAddress();
  const { searchParams: query } = url;
  const add = (name, number) => query.has(name) && query.set(name, Number(query.get(name)) + number);
  if (inserted > 0 && !document.querySelector('.data-grid [aria-sort]')) {
    for (const name of ['after', 'before', 'row', 'of']) query.delete(name);
    query.set('page', 'last');
  } else if (inserted === 0 && deleted === body().querySelectorAll('.deleted').length) {
    add('of', -deleted);
    if (query.has('before')) add('row', -deleted);
  }
  return url;
}

async function reload({ pathname, search }, toEnd = false) {
  await show(pathname + search, { history: 'replace', toTop: false });
  if (toEnd) moveTo(body()?.lastElementChild?.cells[1]);
  else body()?.querySelector('[tabindex="0"]')?.focus();
}

const holdsGrid = ({ target }) => target instanceof Element && target.contains(document.getElementById('grid'));
let isUndrawn = false;

document.addEventListener('htmx:before:swap', ({ detail: { ctx } }) => {
  if (!holdsGrid(ctx) || !editing()) return;
  document.querySelector('.cell-editor')?.dispatchEvent(new Event('commit'));
  undrawRows();
  isUndrawn = true;
});

function draw() {
  if (isUndrawn || body()?.querySelector('[tabindex="0"]') === null) {
    isUndrawn = false;
    drawRows();
    drawBar();
    keepCursor();
  }
}

draw();
document.addEventListener('htmx:finally:request', draw);

// The guard

const dirtyForm = () => document.querySelector('#record-form[data-dirty]');

document.addEventListener('input', ({ target }) => {
  target.closest('#record-form')?.toggleAttribute('data-dirty', true);
  if (target.closest('#save-bar')) pending().note = target.value;
});

document.addEventListener('htmx:before:request', (event) => {
  const { ctx } = event.detail;
  // An action works on the records as they are stored, which would not be what the screen shows.
  if (ctx.sourceElement.matches?.('[data-needs-saved]') && (dirtyForm() || pending().changes.size > 0)) {
    toast('Save or discard your changes first.', 'error');
    return event.preventDefault();
  }
  if (dirtyForm() && ctx.target?.id === 'grid' && !ctx.sourceElement.closest?.('#record-form')) {
    const isRefresh = ctx.sourceElement.id.startsWith('refresh');
    if (isRefresh || !confirm('You have unsaved changes. Discard them?')) return event.preventDefault();
    dirtyForm().reset();
  }
  const isLeaving = ctx.target === centre && !String(ctx.swap).startsWith('beforeend');
  if (!isLeaving || ctx.sourceElement.closest?.('#record-form')) return;
  const table = document.getElementById('grid') && pending();
  // Back and Forward have already changed the address. A grid's changes then wait for its return.
  if ('HX-History-Restore-Request' in ctx.request.headers || !(table?.changes.size || dirtyForm())) return;
  if (!confirm('You have unsaved changes. Discard them?')) return event.preventDefault();
  if (table) forget(table);
});

// The form's own save is followed by a request for the saved record.
document.addEventListener('htmx:before:response', ({ detail: { ctx } }) => {
  if (ctx.response.status === 200) ctx.sourceElement.closest?.('#record-form')?.removeAttribute('data-dirty');
});

window.addEventListener('beforeunload', (event) => {
  if (anyPending() || dirtyForm() || document.querySelector('.cell-editor')) event.preventDefault();
});
