const { htmx } = window;
const centre = document.getElementById('centre');
const toasts = document.getElementById('toasts');
const tree = document.getElementById('repository-tree');
const search = document.getElementById('repository-search');
const token = document.querySelector('meta[name="csrf-token"]');

const TOAST_MILLISECONDS = 5000;
const MOST_TOASTS = 4;

export function csrfToken() {
  return token.content;
}

/** Loads an address into the centre and pushes it, leaving the property tabs alone. */
export async function navigate(address) {
  const { pathname, search: query, hash } = new URL(address, location.href);
  const path = pathname + query + hash;
  const history = pathname + query === location.pathname + location.search ? { replace: 'true' } : { push: 'true' };
  await htmx.ajax('GET', path, { source: centre, target: centre, swap: 'innerHTML scroll:top', ...history });
  // htmx follows a link's fragment, but not that of an address which a script gives it.
  if (hash) document.getElementById(hash.slice(1))?.scrollIntoView();
}

/** An error stays until it is dismissed. */
export function toast(message, kind = 'success') {
  const element = document.getElementById(`toast-${kind}`).content.firstElementChild.cloneNode(true);
  element.querySelector('p').textContent = message;
  toasts.append(element);
  if (kind === 'success') setTimeout(() => element.remove(), TOAST_MILLISECONDS);
  return element;
}

// A double click presses once. Its second half would start another run, or press whichever button has taken the
// first one's place, such as the next row's Remove or the next tab's OK.
window.addEventListener(
  'click',
  (event) => {
    if (event.detail < 2 || !event.target.closest('button, a[href]:not([data-in-place])')) return;
    event.preventDefault();
    event.stopPropagation();
  },
  { capture: true },
);

// Links

function isCentreLink(link) {
  return (
    link.origin === location.origin &&
    !link.getAttribute('href').startsWith('#') &&
    !link.matches('[download], [target], [hx-get], [hx-post]')
  );
}

document.addEventListener('click', (event) => {
  if (event.defaultPrevented || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  const link = event.target.closest('a[href]');
  if (!link || event.target.closest('[data-open-tab]') || !isCentreLink(link)) return;
  event.preventDefault();
  void navigate(link.href).then(() => {
    if (!link.isConnected && document.activeElement === document.body) centre.focus();
  });
});

function markCurrentLinks() {
  const here = location.pathname;
  for (const link of document.querySelectorAll('#main-links a, #repository-tree a[href]')) {
    const current = here === link.pathname || here.startsWith(`${link.pathname}/`);
    link.ariaCurrent = current ? 'page' : null;
  }
}

markCurrentLinks();
document.addEventListener('htmx:finally:request', markCurrentLinks);

// Requests

document.addEventListener('htmx:config:request', ({ detail: { ctx } }) => {
  ctx.request.headers['X-CSRF-Token'] = csrfToken();
});

let connectionToast = null;

function tellUnreachable() {
  if (connectionToast?.isConnected) return;
  connectionToast = toast('Millrace is not answering. Check your connection, then try again.', 'error');
}

document.addEventListener('htmx:error', ({ detail: { ctx } }) => {
  if (ctx && !ctx.response) tellUnreachable();
});

document.addEventListener('htmx:before:response', (event) => {
  const { response, hx } = event.detail.ctx;
  // Millrace's own faults come as toasts, so this is a proxy's error page.
  if (response.status >= 500 && !hx.retarget) {
    event.preventDefault();
    tellUnreachable();
  } else {
    connectionToast?.remove();
  }
});

// Signing in again changes the token. A new page tells the others, so that their unsaved work can still be saved.
const signIns = new BroadcastChannel('millrace-sign-in');
signIns.postMessage(csrfToken());
signIns.addEventListener('message', ({ data }) => {
  token.content = data;
  for (const field of document.querySelectorAll('input[name="_csrf"]')) field.value = data;
  toasts.querySelector('[data-signed-out]')?.remove();
});

// Toasts and dialogs

document.addEventListener('toast', ({ detail }) => toast(detail.message ?? detail.value, detail.kind));

// A request that repeats, such as a poll, must not pile up its error.
new MutationObserver(() => {
  const newest = toasts.lastElementChild;
  for (const other of [...toasts.children].slice(0, -1)) {
    if (other.textContent === newest.textContent || toasts.children.length > MOST_TOASTS) other.remove();
  }
}).observe(toasts, { childList: true });

document.addEventListener('click', ({ target }) => {
  const dismissed = target.closest('[data-dismiss]')?.closest('.toast, dialog');
  if (dismissed instanceof HTMLDialogElement) dismissed.close();
  else dismissed?.remove();
});

document.addEventListener('htmx:finally:request', ({ detail: { ctx } }) => {
  for (const dialog of document.querySelectorAll('dialog[data-modal]:not([open])')) {
    dialog.addEventListener('close', () => dialog.remove());
    dialog.showModal();
  }
  // An open dialog would cover the toast and make it inert.
  if (ctx.hx?.retarget === '#toasts') ctx.sourceElement.closest('dialog[data-modal]')?.close();
});

// The repository

document.getElementById('repository').addEventListener('keydown', (event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!step) return;
  event.preventDefault();
  const stops = [search, ...tree.querySelectorAll('summary, .tree-item')].filter((stop) => stop.checkVisibility());
  stops[stops.indexOf(event.target) + step]?.focus();
});

/** The search whose first match Enter is to open, once the tree has caught up with the typing. */
let enteredSearch = '';

function openFirstMatch() {
  const isCurrent =
    enteredSearch !== '' && tree.querySelector('[data-search]')?.dataset.search.trim() === enteredSearch;
  if (!isCurrent) return;
  enteredSearch = '';
  tree.querySelector('.tree-item')?.click();
}

search.addEventListener('keydown', ({ key }) => {
  enteredSearch = key === 'Enter' ? search.value.trim() : '';
  openFirstMatch();
});

tree.addEventListener('htmx:finally:request', openFirstMatch);

/** The branches that the user opened or closed, by id. A search shows its matches whatever they chose. */
const folds = new Map();

tree.addEventListener('click', ({ target }) => {
  const branch = target.closest('summary')?.parentElement;
  if (branch?.id && !target.closest('a, button')) folds.set(branch.id, !branch.open);
});

tree.addEventListener('htmx:finally:request', () => {
  if (search.value !== '') return;
  for (const branch of tree.querySelectorAll('details[id]')) branch.open = folds.get(branch.id) ?? branch.open;
});
