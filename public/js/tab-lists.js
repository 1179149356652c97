import { tabOf } from './tab-strip.js';

const { htmx } = window;
const pane = document.getElementById('tabs');
const gripIn = (row) => row?.querySelector('[data-move]');

let moving = Promise.resolve();

/** One move at a time, and `placeOf` is asked once the list shows the one before. */
function move(grip, placeOf) {
  const tab = tabOf(grip);
  moving = moving.then(async () => {
    await tab.turn;
    const to = gripIn(placeOf(document.getElementById(grip.id)?.closest('tr')))?.dataset.move;
    if (!to || to === grip.dataset.move) return;
    await htmx.ajax('POST', `/tabs/object/${grip.dataset.move}/move`, { source: pane, values: { to }, swap: 'none' });
  });
}

pane.addEventListener('keydown', (event) => {
  const step = { ArrowUp: 'previousElementSibling', ArrowDown: 'nextElementSibling' }[event.key];
  if (!step || !event.target.matches('[data-move]')) return;
  event.preventDefault();
  move(event.target, (row) => row?.[step]);
});

pane.addEventListener('pointerdown', (event) => {
  const grip = event.target.closest('[data-move]');
  if (!grip || event.button !== 0) return;
  const row = grip.closest('tr');
  const rows = [...row.parentElement.children].filter(gripIn);
  const dragging = new AbortController();
  let over = row;
  const listen = (name, handler) => grip.addEventListener(name, handler, { signal: dragging.signal });
  grip.setPointerCapture(event.pointerId);
  row.classList.add('dragged');
  listen('pointermove', ({ clientY }) => {
    delete over.dataset.drop;
    over = rows.find((each) => clientY < each.getBoundingClientRect().bottom) ?? rows.at(-1);
    over.scrollIntoView({ block: 'nearest' });
    if (over !== row) over.dataset.drop = rows.indexOf(over) < rows.indexOf(row) ? 'before' : 'after';
  });
  listen('pointerup', () => move(grip, () => over));
  listen('lostpointercapture', () => {
    dragging.abort();
    row.classList.remove('dragged');
    delete over.dataset.drop;
  });
});
