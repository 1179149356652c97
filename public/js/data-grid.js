// A screen's state is its address. Each control changes that, and the screen is drawn again in place, which keeps the
// focus and the sideways scroll.
const { htmx } = window;
const centre = document.getElementById('centre');

const PAGING = ['after', 'before', 'row', 'of', 'page'];

export const screen = () => document.getElementById('grid');

/** Where the screen is going, so that a second change builds on one that has not been answered yet. */
let heading = null;

export const currentAddress = () => new URL(heading ?? screen().dataset.address, location.href);

export async function show(address, { history = 'push', toTop = true } = {}) {
  heading = address;
  const swap = { source: centre, target: screen(), swap: 'outerMorph', [history]: 'true' };
  await htmx.ajax('GET', address, swap);
  if (heading === address) heading = null;
  if (toTop) document.getElementById('grid-records')?.scrollTo({ top: 0 });
}

/** Sets the address's parameters, and removes those given as null. */
export function change(parameters, { keepsPage = false, history } = {}) {
  const url = currentAddress();
  const before = url.searchParams.toString();
  for (const [name, value] of Object.entries(parameters)) {
    if (value === null) url.searchParams.delete(name);
    else url.searchParams.set(name, value);
  }
  if (url.searchParams.toString() === before) return;
  if (!keepsPage) for (const name of PAGING) url.searchParams.delete(name);
  void show(url.pathname + url.search, { history, toTop: !keepsPage });
}

/** Calls back now, and whenever the screen may have been drawn again. */
export function whenDrawn(draw) {
  const drawIfShown = () => screen()?.dataset.address && draw();
  drawIfShown();
  document.addEventListener('htmx:finally:request', drawIfShown);
}

centre.addEventListener('click', (event) => {
  const link = event.target.closest('a[data-in-place]');
  const address = event.shiftKey ? link?.dataset.also : link?.getAttribute('href');
  if (!address || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  link.closest('[popover]')?.hidePopover();
  void show(address);
});

centre.addEventListener('change', ({ target }) => {
  const { parameter, hasDefault } = target.dataset;
  if (target.closest('#grid-columns')) {
    const hidden = [...document.querySelectorAll('#grid-columns input:not(:checked)')].map(({ value }) => value);
    change({ hide: hidden.join(',') || null }, { keepsPage: true });
  } else if (parameter) {
    const value = target.value.trim() || (hasDefault === undefined ? null : '');
    change({ [parameter]: value, ...(parameter === 'sortOrder' && { sort: null }) });
  }
});

// A search box's own Clear button and Escape fire no change.
centre.addEventListener('input', ({ target, inputType }) => {
  if (target.id === 'grid-search' && target.value === '' && !inputType)
    target.dispatchEvent(new Event('change', { bubbles: true }));
});

centre.addEventListener('submit', (event) => {
  const form = event.target;
  if (form.id !== 'grid-prompts' && form.id !== 'as-of') return;
  event.preventDefault();
  if (form.popover) form.hidePopover();
  change({ ...Object.fromEntries(new FormData(form)), ...(form.id === 'as-of' && { recordset: null }) });
});

// A control that has been used no longer follows its attributes.
whenDrawn(() => {
  if (heading && new URL(heading, location.href).search !== location.search) return;
  for (const option of screen().querySelectorAll('#grid-controls option')) option.selected = option.defaultSelected;
  screen().querySelector('#as-of:not(:popover-open)')?.reset();
  for (const box of screen().querySelectorAll('#grid-columns input')) box.checked = box.defaultChecked;
});

document.addEventListener('records-changed', () => {
  if (screen()?.dataset.address) void show(screen().dataset.address, { history: 'replace', toTop: false });
});
