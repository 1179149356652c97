// Turns any input with `data-targets` into a search box for the record that a foreign key names.
import { toast } from './shell.js';

const TYPING_PAUSE_MS = 120;

const list = Object.assign(document.createElement('div'), { id: 'key-offers', role: 'listbox', popover: 'manual' });
list.ariaLabel = 'Matching records';

/** The input that has the focus, and the search whose answer it awaits. */
let input = null;
let search = null;

/** A form shows the name and posts the key from a hidden field. The grid's editor holds the key itself. */
const keyField = () => input.closest('.key-field')?.querySelector('[type="hidden"]');
const options = () => [...list.querySelectorAll('[data-key]')];
const highlighted = () => list.querySelector('[aria-selected="true"]');

function highlight(option) {
  for (const each of options()) each.ariaSelected = String(each === option);
  option?.scrollIntoView({ block: 'nearest' });
  if (option) input.setAttribute('aria-activedescendant', option.id);
  else input.removeAttribute('aria-activedescendant');
}

function close() {
  search?.abort();
  search = null;
  list.remove();
  list.replaceChildren();
  if (!input) return;
  input.ariaExpanded = 'false';
  for (const name of ['aria-activedescendant', 'aria-controls']) input.removeAttribute(name);
}

function line(text, className) {
  return Object.assign(document.createElement('span'), { textContent: text, className });
}

function show({ offers, hasMore }, text) {
  const rows = offers.map(({ key, name }, at) => {
    const option = Object.assign(document.createElement('div'), { id: `key-offer-${at}`, role: 'option' });
    Object.assign(option.dataset, { key, name: name ?? key });
    option.append(line(name ?? key, 'truncate'), name === null || name === key ? '' : line(key, 'muted truncate'));
    return option;
  });
  const note = hasMore ? 'Type more to narrow these down.' : offers.length === 0 && 'No record matches.';
  const noteRow = Object.assign(line(note, 'muted'), { role: 'option', ariaDisabled: 'true' });
  list.replaceChildren(...rows, ...(note ? [noteRow] : []));
  (input.closest('dialog, main') ?? document.body).append(list);
  list.showPopover();
  place();
  input.ariaExpanded = 'true';
  input.setAttribute('aria-controls', list.id);
  highlight(text.trim() === '' ? null : rows[0]);
}

function place() {
  if (!list.isConnected || !input) return;
  const { left, top, bottom, width } = input.getBoundingClientRect();
  list.style.minWidth = `${width}px`;
  const fitsBelow = bottom + list.offsetHeight + 8 < window.innerHeight;
  list.style.top = `${fitsBelow ? bottom + 4 : Math.max(0, top - list.offsetHeight - 4)}px`;
  list.style.left = `${Math.min(left, window.innerWidth - list.offsetWidth - 8)}px`;
}

function look(text, pause = 0) {
  search?.abort();
  const own = (search = new AbortController());
  own.answered = (async () => {
    await new Promise((resolve) => setTimeout(resolve, pause));
    const address = `${input.dataset.targets}?${new URLSearchParams({ q: text })}`;
    const response = await fetch(address, { signal: own.signal, headers: { 'HX-Request': 'true' } });
    if (response.ok) show(await response.json(), text);
    else document.getElementById('toasts').insertAdjacentHTML('beforeend', await response.text());
  })()
    .catch(() => own.signal.aborted || toast('Millrace is not answering, so no records can be offered.', 'error'))
    .finally(() => search === own && (search = null));
}

function choose(option) {
  const { key, name } = option.dataset;
  const field = keyField();
  input.value = field ? name : key;
  input.dispatchEvent(new CustomEvent('input', { bubbles: true, detail: 'chosen' }));
  if (field) field.value = key;
  close();
}

document.addEventListener('focusin', ({ target }) => {
  if (!target.matches('input[data-targets]')) return;
  input = target;
  Object.assign(input, { role: 'combobox', ariaAutoComplete: 'list', ariaExpanded: 'false' });
  if (keyField()) input.select();
  else look(input.value);
});

document.addEventListener('focusout', ({ target }) => {
  if (target !== input) return;
  close();
  input = null;
});

document.addEventListener('input', ({ target, detail }) => {
  if (target !== input) return;
  // What was said of the former value no longer holds. Text that is typed and not chosen is taken as the key itself.
  for (const stale of input.closest('.field')?.querySelectorAll('.key-field > a, .key-note') ?? []) stale.remove();
  if (keyField()) keyField().value = input.value;
  if (detail !== 'chosen') look(input.value, TYPING_PAUSE_MS);
});

document.addEventListener('click', ({ target }) => target === input && !list.isConnected && look(''));
document.addEventListener('scroll', place, { capture: true, passive: true });

list.addEventListener('mousedown', (event) => {
  event.preventDefault();
  const option = event.target.closest('[data-key]');
  if (!option) return;
  const chosenIn = input;
  choose(option);
  chosenIn.dispatchEvent(new Event('commit'));
});

const STEPS = { ArrowDown: 1, ArrowUp: -1 };

function swallow(event) {
  event.preventDefault();
  event.stopPropagation();
}

// It captures, so that the key is in the box before the grid or the form acts on Enter or Tab.
document.addEventListener(
  'keydown',
  (event) => {
    const { key, target } = event;
    if (target !== input || event.isComposing) return;
    if (STEPS[key]) {
      swallow(event);
      if (!list.isConnected) return void (search ?? look(''));
      const all = options();
      highlight(
        all.at(highlighted() ? (all.indexOf(highlighted()) + STEPS[key]) % all.length : Math.min(0, STEPS[key])),
      );
    } else if (key === 'Escape' && list.isConnected && keyField()) {
      swallow(event);
      close();
    } else if ((key === 'Enter' || key === 'Tab') && search && event.isTrusted) {
      // The offers on show are for earlier text.
      swallow(event);
      void search.answered.then(() => target === input && !search && finish(event));
    } else if ((key === 'Enter' || key === 'Tab') && highlighted()) {
      if (key === 'Enter' && keyField()) swallow(event);
      choose(highlighted());
    }
  },
  { capture: true },
);

/** Acts on a key that was held back. A made-up event reaches the grid's script, but moves no focus in a form. */
function finish({ key, shiftKey, target }) {
  const goesOn = target.dispatchEvent(new KeyboardEvent('keydown', { key, shiftKey, bubbles: true, cancelable: true }));
  if (!goesOn || key !== 'Tab' || !target.form) return;
  const stops = [...target.form.elements].filter((each) => each.checkVisibility() && !each.disabled);
  stops[stops.indexOf(target) + (shiftKey ? -1 : 1)]?.focus();
}
