// The ticked records: some, on any pages, or all that match. `#grid-selection` holds them for whatever posts them.
import { screen, whenDrawn } from './data-grid.js';

const centre = document.getElementById('centre');

/** Parameters that leave the records as they are. Any other change starts a new selection. */
const OF_LOOKS = ['after', 'before', 'row', 'of', 'page', 'sort', 'sortOrder', 'hide', 'widths', 'totals'];

/** With `all`, `seen` holds the records that are left out. */
let chosen = { of: '', all: false, seen: new Set() };
let lastTicked = null;

export const ticked = () => chosen;

const boxes = () => [...screen().querySelectorAll('[data-seen] .tick')];
const seenOf = (box) => box.closest('[data-seen]').dataset.seen;
const element = (tag, properties) => Object.assign(document.createElement(tag), properties);

function recordsShown() {
  const url = new URL(screen().dataset.address, location.href);
  for (const name of OF_LOOKS) url.searchParams.delete(name);
  return url.href;
}

function start(all = false) {
  chosen = { of: recordsShown(), all, seen: new Set() };
  lastTicked = null;
}

export function untick() {
  if (!screen()?.dataset.address) return;
  start();
  draw();
}

function set(box, isTicked) {
  if (isTicked === chosen.all) chosen.seen.delete(seenOf(box));
  else chosen.seen.add(seenOf(box));
}

function draw() {
  if (chosen.of !== recordsShown()) start();
  const { all, seen } = chosen;
  const onPage = boxes();
  for (const box of onPage) {
    box.checked = seen.has(seenOf(box)) !== all;
    box.closest('[data-seen]').classList.toggle('ticked', box.checked);
  }
  const count = onPage.filter(({ checked }) => checked).length;
  const whole = document.getElementById('tick-page');
  if (whole)
    Object.assign(whole, {
      checked: count > 0 && count === onPage.length,
      indeterminate: count > 0 && count < onPage.length,
    });
  const form = document.getElementById('grid-selection');
  const fields = [...(all ? [['all', 'true']] : []), ...[...seen].map((value) => [all ? 'except' : 'selected', value])];
  form.replaceChildren(
    form.firstElementChild,
    ...fields.map(([name, value]) => element('input', { type: 'hidden', name, value })),
  );
  drawButtons();
  drawSummary(!all && seen.size === 0, onPage.length > count);
}

/** Other displays put fields of their own in the form. */
function drawButtons() {
  const fields = new FormData(document.getElementById('grid-selection'));
  for (const button of screen().querySelectorAll('[data-needs-selection]'))
    button.disabled = !fields.has('selected') && !fields.has('all');
}

function drawSummary(isEmpty, hasUnticked) {
  const summary = document.getElementById('grid-chosen');
  const { all, seen } = chosen;
  const number = seen.size.toLocaleString('en');
  const words = all ? `All that match selected${seen.size > 0 ? `, except ${number}` : ''}` : `${number} selected`;
  const offersAll = !all && (hasUnticked || document.querySelector('#grid-footer .pager a[href]'));
  const button = (id, textContent) => element('button', { type: 'button', className: 'button quiet', id, textContent });
  const parts = isEmpty
    ? []
    : [
        element('strong', { textContent: words }),
        ...(offersAll ? [button('tick-all', 'Select all that match')] : []),
        button('tick-none', 'Unselect'),
      ];
  // Drawing the same again would take the focus from its buttons.
  if (summary && summary.textContent !== parts.map(({ textContent }) => textContent).join(''))
    summary.replaceChildren(...parts);
}

whenDrawn(draw);
document.addEventListener('records-changed', untick);
centre.addEventListener('change', ({ target }) => target.form?.id === 'grid-selection' && drawButtons());

// A box is drawn again in place, and would stay ticked for whichever record took that place.
document.addEventListener('htmx:before:swap', ({ detail: { ctx } }) => {
  if (ctx.target !== screen()) return;
  for (const box of screen().querySelectorAll('[type=checkbox][form=grid-selection]')) box.checked = false;
});

centre.addEventListener('click', ({ target, shiftKey }) => {
  if (target.matches('#grid .tick')) {
    const onPage = boxes();
    const ends = [onPage.indexOf(target), shiftKey ? onPage.indexOf(lastTicked) : -1].filter((at) => at >= 0);
    for (const box of onPage.slice(Math.min(...ends), Math.max(...ends) + 1)) set(box, target.checked);
    lastTicked = target;
  } else if (target.id === 'tick-page') {
    if (chosen.all && !target.checked) start();
    else for (const box of boxes()) set(box, target.checked);
  } else if (target.id === 'tick-all' || target.id === 'tick-none') {
    start(target.id === 'tick-all');
  } else {
    return;
  }
  draw();
  if (!target.isConnected) (document.getElementById('tick-none') ?? document.getElementById('tick-page'))?.focus();
});

// Space on a row's number, or Shift+Space on any of its cells.
centre.addEventListener('keydown', (event) => {
  const { key, target, shiftKey } = event;
  if (key !== ' ' || !target.matches(`.data-grid > tbody > tr > ${shiftKey ? '*' : 'th'}`)) return;
  const box = target.parentElement.querySelector('.tick');
  if (!box) return;
  event.preventDefault();
  box.click();
});
