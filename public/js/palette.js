import { activeTab } from './tab-strip.js';

const { htmx } = window;
const centre = document.getElementById('centre');
const palette = document.getElementById('palette');
const input = document.getElementById('palette-search');
const results = document.getElementById('palette-results');

const options = () => [...results.querySelectorAll('[role="option"]')];
const selected = () => results.querySelector('[aria-selected="true"]');

/** The table whose commands are offered. */
let tableId = '';
/** The latest search, until it has been answered. */
let searching = null;
let enterWaits = false;

function currentTable() {
  const inTab = activeTab()?.form?.dataset;
  return /^\/tables\/(\d+)/.exec(location.pathname)?.[1] || inTab?.table || inTab?.object || '';
}

function open() {
  if (palette.open) return input.select();
  tableId = currentTable();
  input.value = '';
  results.replaceChildren();
  palette.showModal();
  void search();
}

async function search() {
  enterWaits = false;
  const query = new URLSearchParams({ q: input.value, table: tableId });
  const request = htmx.ajax('GET', `/palette?${query}`, { source: results, target: results, swap: 'innerHTML' });
  searching = request;
  await request;
  if (searching !== request) return;
  searching = null;
  select(options()[0]);
  if (enterWaits && palette.open) selected()?.click();
}

function select(option) {
  selected()?.removeAttribute('aria-selected');
  input.ariaExpanded = String(Boolean(option));
  if (!option) return input.removeAttribute('aria-activedescendant');
  option.ariaSelected = 'true';
  input.setAttribute('aria-activedescendant', option.id);
  option.scrollIntoView({ block: 'nearest' });
}

document.getElementById('palette-opener').addEventListener('click', open);

// Captured, because the grid and the expression editor keep keys to themselves.
window.addEventListener(
  'keydown',
  (event) => {
    if (event.key?.toLowerCase() !== 'k' || !(event.ctrlKey || event.metaKey) || event.shiftKey || event.altKey) return;
    event.preventDefault();
    event.stopPropagation();
    if (!document.querySelector('dialog[open]:not(#palette)')) open();
  },
  { capture: true },
);

input.addEventListener('input', search);

input.addEventListener('keydown', (event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (event.isComposing || (!step && event.key !== 'Enter')) return;
  event.preventDefault();
  const all = options();
  if (step) select(all.at((all.indexOf(selected()) + step) % all.length));
  else if (searching) enterWaits = true;
  else selected()?.click();
});

results.addEventListener('pointermove', ({ target }) => {
  const option = target.closest('[role="option"]');
  if (option && option !== selected()) select(option);
});

// An error's toast would lie behind the dialog, and the results would be those of an earlier search.
function giveUp() {
  if (palette.open) palette.close();
}

results.addEventListener('htmx:error', giveUp);
results.addEventListener('htmx:before:response', ({ detail: { ctx } }) => ctx.response.status >= 400 && giveUp());

// Links and tabs are opened by the shell, as anywhere else.
palette.addEventListener('click', ({ target }) => {
  const option = target.closest('[role="option"]');
  if (!option && target !== palette) return;
  palette.close();
  if (option?.matches('[href]:not([data-open-tab], [download])')) centre.focus();
  const { post, press } = option?.dataset ?? {};
  if (post) void htmx.ajax('POST', post, { source: centre, target: centre });
  if (press) document.getElementById(press).click();
});
