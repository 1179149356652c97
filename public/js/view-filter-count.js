// The Filter tab's count of the records that its conditions match, as they are typed.
import { csrfToken } from './shell.js';

const PAUSE_MILLISECONDS = 250;
const waits = new WeakMap();
const requests = new WeakMap();

/** They have no names, since they are no part of the filter. */
function showPrompts(box, labels) {
  const list = box.lastElementChild;
  const known = new Map([...list.children].map((row) => [row.textContent, row]));
  if ([...known.keys()].join() === labels.map((label) => `Try ${label} as`).join()) return;
  const rowFor = (label) => {
    const row = Object.assign(document.createElement('label'), { className: 'row', textContent: `Try ${label} as` });
    row.appendChild(document.createElement('input')).dataset.prompt = label;
    return row;
  };
  list.replaceChildren(...labels.map((label) => known.get(`Try ${label} as`) ?? rowFor(label)));
}

async function count(box) {
  requests.get(box)?.abort();
  const { signal } = requests.set(box, new AbortController()).get(box);
  const body = new URLSearchParams(new FormData(box.closest('form')));
  for (const { dataset, value } of box.querySelectorAll('[data-prompt]')) {
    if (value !== '') body.set(`_prompt.${dataset.prompt}`, value);
  }
  const headers = { 'X-CSRF-Token': csrfToken() };
  const answer = await fetch('/filters/count', { method: 'POST', body, headers, signal })
    .then((response) => response.json())
    .catch(() => ({ text: 'The records could not be counted.', prompts: [] }));
  if (signal.aborted) return;
  box.firstElementChild.textContent = answer.text;
  showPrompts(box, answer.prompts);
}

function countSoon({ target }, pause = PAUSE_MILLISECONDS) {
  const box = target.closest('.tab-panel')?.querySelector('[data-filter-count]');
  if (!box) return;
  clearTimeout(waits.get(box));
  waits.set(
    box,
    setTimeout(() => box.isConnected && count(box), pause),
  );
}

for (const type of ['input', 'change']) {
  const listener = (event) => {
    countSoon(event);
    // Trying a value does not make the tab unsaved.
    if (event.target.matches('[data-prompt]')) event.stopPropagation();
  };
  document.addEventListener(type, listener, { capture: true });
}

document.addEventListener('tab-drawn', (event) => countSoon(event, 0));
