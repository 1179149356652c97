// Resizing columns: drag a heading's edge, or press Shift and an arrow on the heading.
import { change, currentAddress, screen, whenDrawn } from './data-grid.js';

const centre = document.getElementById('centre');
const [LEAST, MOST, STEP] = [48, 1200, 24];

const sheet = new CSSStyleSheet();
document.adoptedStyleSheets = [...document.adoptedStyleSheets, sheet];
let drawn = '';

function draw() {
  const rules = [...screen().querySelectorAll('.data-grid th[data-width]')].map(({ cellIndex, dataset }) => {
    const [cell, width] = [`#grid .data-grid tr > :nth-child(${cellIndex + 1})`, `${Number(dataset.width)}px`];
    return `${cell} { width: ${width}; min-width: ${width}; max-width: ${width} }
      ${cell}:not(th, :has(.cell-editor)) { overflow: hidden; text-overflow: ellipsis }
      ${cell} > :is(a, div) { width: auto; min-width: 0; max-width: none }`;
  });
  if (drawn !== rules.join('')) sheet.replaceSync((drawn = rules.join('')));
}

whenDrawn(draw);

function resize(heading, width) {
  heading.dataset.width = Math.round(Math.min(MOST, Math.max(LEAST, width)));
  draw();
}

/** With no width, the column fits its values again. */
function keep({ dataset: { key } }, width) {
  const others = (currentAddress().searchParams.get('widths')?.split(',') ?? []).filter(
    (each) => !each.startsWith(`${key}:`),
  );
  const widths = width ? [...others, `${key}:${width}`] : others;
  change({ widths: widths.join(',') || null }, { keepsPage: true, history: 'replace' });
}

centre.addEventListener('pointerdown', (event) => {
  const { target: edge, clientX: from } = event;
  if (!edge.matches('.data-grid .resizer') || event.button !== 0) return;
  event.preventDefault();
  const heading = edge.parentElement;
  const [width, before] = [heading.offsetWidth, heading.dataset.width];
  const drag = ({ clientX }) => clientX !== from && resize(heading, width + clientX - from);
  edge.setPointerCapture(event.pointerId);
  edge.addEventListener('pointermove', drag);
  const drop = () => {
    edge.removeEventListener('pointermove', drag);
    if (heading.dataset.width !== before) keep(heading, heading.dataset.width);
  };
  edge.addEventListener('lostpointercapture', drop, { once: true });
});

centre.addEventListener(
  'dblclick',
  ({ target }) => target.matches('.data-grid .resizer') && keep(target.parentElement),
);

centre.addEventListener('keydown', (event) => {
  const heading = event.target.closest('.data-grid th[data-key]');
  const way = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (!heading || !way || !event.shiftKey) return;
  event.preventDefault();
  resize(heading, heading.offsetWidth + way * STEP);
  keep(heading, heading.dataset.width);
});
