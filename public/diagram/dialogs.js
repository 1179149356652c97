// The small dialogs that create things on the canvas and add them to it.
import { navigate } from '../js/shell.js';
import { snap } from './geometry.js';
import { openTab, request, tellModelChanged } from './server.js';

const TYPING_PAUSE_MS = 100;

/** Opens the dialog, and gives a signal that ends with it. */
function open(dialog) {
  const closed = new AbortController();
  dialog.querySelector('form').reset();
  dialog.returnValue = '';
  dialog.addEventListener('close', () => closed.abort(), { signal: closed.signal });
  dialog.showModal();
  return closed.signal;
}

/** Posts the dialog's form until it is accepted. A `problem` in the answer stands beside the name. */
function submitting(dialog, address, values, accepted) {
  const form = dialog.querySelector('form');
  const showProblem = (text) => {
    Object.assign(form.querySelector('.field-error'), { textContent: text, hidden: !text });
    form.elements.name.ariaInvalid = String(Boolean(text));
    form.elements.name.focus();
  };
  const signal = open(dialog);
  showProblem('');
  const submit = async (event) => {
    event.preventDefault();
    if (form.ariaBusy) return;
    form.ariaBusy = 'true';
    const answer = await (await request(address, [...new FormData(form), ...Object.entries(values)]))?.json();
    form.ariaBusy = null;
    if (answer?.problem) return showProblem(answer.problem);
    dialog.close();
    if (answer) await accepted(answer);
  };
  form.addEventListener('submit', submit, { signal });
}

async function goTo(canvas, id, bringIntoView) {
  await canvas.refresh();
  const node = canvas.scene.nodes.get(id);
  if (!node) return;
  canvas.scene.select([node]);
  bringIntoView(node);
  node.element.focus();
}

/** `at` is where the new object is to stand, and `source` is a node that is to feed it. */
export function askForNew(canvas, { at, source }) {
  const dialog = canvas.querySelector('.diagram-new');
  if (!dialog) return;
  dialog.querySelector('h2').textContent = source ? `New, with a pipe from ${source.name}` : 'New';
  for (const choice of dialog.querySelectorAll('[data-takes-pipes="false"]')) choice.hidden = Boolean(source);
  const arrive = async (id) => {
    tellModelChanged();
    if (at) canvas.viewport.hold();
    const standing = canvas.scene.boxes.map((node) => [node, { x: node.x, y: node.y }]);
    await goTo(canvas, id, (node) => {
      if (!at) return canvas.viewport.reveal(node);
      for (const [each, corner] of standing) Object.assign(each, corner);
      Object.assign(node, { x: snap(at.x - (source ? 0 : node.width / 2)), y: snap(at.y - node.height / 2) });
      canvas.scene.draw();
      canvas.keepMoved([node]);
      canvas.viewport.reveal(node);
    });
  };
  const values = { ...(canvas.address && { diagram: canvas.dataset.id }), ...(source && { from: source.id }) };
  submitting(dialog, '/diagrams/tables', values, async ({ id }) => {
    await arrive(id);
    // Unlike a table, it is of no use until its tab has been filled in.
    if (dialog.querySelector('form').elements.kind.value !== 'table') openTab(`/tabs/object/${id}`);
  });
}

/** Resolves to the type, or to nothing if the user thinks better of it. */
export function askForPipeType(canvas, source, target) {
  const dialog = canvas.querySelector('.diagram-pipe');
  dialog.querySelector('h2').textContent = `Pipe from ${source.name} to ${source === target ? 'itself' : target.name}`;
  const signal = open(dialog);
  return new Promise((resolve) => signal.addEventListener('abort', () => resolve(dialog.returnValue)));
}

/** Saves an unsaved diagram as it stands. */
export function askForName(canvas) {
  const { boxes } = canvas.scene;
  const values = {
    kind: canvas.dataset.kind,
    tables: boxes.map(({ id }) => id).join(),
    positions: canvas.positionsOf(boxes.some(({ position }) => position) ? boxes : []),
  };
  submitting(canvas.querySelector('.diagram-save'), '/diagrams', values, ({ id }) => {
    tellModelChanged();
    return navigate(`${canvas.dataset.base}/${id}`);
  });
}

/** Finds an object by name, and goes to it. One that a saved diagram lacks is added. */
export function askForTable(canvas) {
  const dialog = canvas.querySelector('.diagram-find');
  const [form, list] = [dialog.querySelector('form'), dialog.querySelector('.diagram-found')];
  const signal = open(dialog);
  let listing = Promise.resolve();
  const search = async (pause) => {
    const text = form.elements.q.value;
    await new Promise((resolve) => setTimeout(resolve, pause));
    if (text !== form.elements.q.value) return;
    const address = new URL(canvas.dataset.graph.replace('/graph', '/find'), location.href);
    address.searchParams.set('q', text);
    const html = await (await request(address))?.text();
    if (html === undefined) dialog.close();
    else if (text === form.elements.q.value) list.innerHTML = html;
  };
  const pick = async (button) => {
    if (!button) return;
    const id = Number(button.value);
    const neighbours = form.elements.neighbours?.checked ?? false;
    dialog.close();
    if (canvas.address && (neighbours || !canvas.scene.nodes.has(id))) {
      if (await request(`${canvas.address}/tables`, { table: id, neighbours })) tellModelChanged();
      await goTo(canvas, id, (node) => canvas.viewport.reveal(node));
    } else await goTo(canvas, id, (node) => canvas.viewport.centre(node));
  };
  const pickFirst = (event) => {
    event.preventDefault();
    void listing.then(() => dialog.open && pick(list.querySelector('button')));
  };
  const step = (event) => {
    const stops = [form.elements.q, ...list.querySelectorAll('button')];
    const way = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.key === 'Enter' && event.target.matches('input')) pickFirst(event);
    if (!way) return;
    event.preventDefault();
    stops[stops.indexOf(event.target) + way]?.focus();
  };
  form.elements.q.addEventListener('input', () => (listing = search(TYPING_PAUSE_MS)), { signal });
  form.addEventListener('keydown', step, { signal });
  list.addEventListener('click', ({ target }) => void pick(target.closest('button')), { signal });
  list.replaceChildren();
  listing = search(0);
}
