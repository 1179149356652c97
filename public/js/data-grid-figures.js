// What a screen fetches apart from its rows: counts, totals, profiles, the recordsets and downloads.
import { currentAddress, screen, whenDrawn } from './data-grid.js';

const { htmx } = window;
const centre = document.getElementById('centre');

/** A refusal is shown as a toast, and gives null. */
async function ask(address) {
  const response = await fetch(address, { headers: { 'HX-Request': 'true' } }).catch(() => null);
  if (response?.headers.has('HX-Retarget'))
    document.getElementById('toasts').insertAdjacentHTML('beforeend', await response.text());
  return response?.ok && !response.headers.has('HX-Retarget') ? response : null;
}

/** By element, its latest request. The answer to an earlier one is dropped, since the records may have changed. */
const asked = new WeakMap();

async function fill(element) {
  const request = ask(element.dataset.later);
  asked.set(element, request);
  element.dataset.waiting = '';
  const html = await (await request)?.text();
  if (asked.get(element) !== request || !('waiting' in element.dataset)) return;
  if (html !== undefined) element.innerHTML = html;
  else if (element.cells) element.cells[1].textContent = 'The totals could not be read.';
}

whenDrawn(() => {
  for (const element of screen().querySelectorAll('[data-later]:not([data-waiting])')) void fill(element);
});

centre.addEventListener('click', async ({ target }) => {
  const button = target.closest('[data-profile]');
  if (!button || button.ariaBusy) return;
  const url = currentAddress();
  url.searchParams.set('column', button.dataset.profile);
  button.ariaBusy = 'true';
  await htmx.ajax('GET', `${url.pathname}/profile${url.search}`, { source: button, target: centre, swap: 'beforeend' });
  button.ariaBusy = null;
});

centre.addEventListener(
  'toggle',
  ({ target, newState }) => {
    if (target.id === 'recordset-picker' && newState === 'open') target.dispatchEvent(new Event('opened'));
  },
  { capture: true },
);

// A browser gives no reason for a download that is refused, so the server is asked first.
centre.addEventListener('click', async (event) => {
  const link = event.target.closest('#download-formats > a');
  if (!link) return;
  event.preventDefault();
  link.parentElement.hidePopover();
  if (await ask(`${link.href}&check=true`))
    Object.assign(document.createElement('a'), { href: link.href, download: '' }).click();
});
