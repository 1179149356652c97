// The bar of buttons that a node or an edge shows under the pointer or the focus. Each is made on first need.
import { navigate } from '../js/shell.js';
import { openTab, request, tellModelChanged } from './server.js';

const ACTIONS = {
  async run(canvas, { id }) {
    const response = await request(`/tables/${id}/run`, {});
    if (!response) return;
    // It leads to the console once the run is queued, and otherwise to the errors or to a warning.
    const { path } = JSON.parse(response.headers.get('HX-Location'));
    canvas.runId = /^\/console\/(\d+)$/.exec(path)?.[1] ?? null;
    await (canvas.runId ? canvas.refresh() : navigate(path));
  },
  async static(_canvas, { id, isStatic }) {
    if (await request('/diagrams/static', { id, static: !isStatic })) tellModelChanged();
  },
  data: (_canvas, { address }) => navigate(address),
  recordsets: (_canvas, { id }) => navigate(`/tables/${id}/recordsets`),
  properties: (_canvas, { id }) => openTab(`/tabs/object/${id}`),
  relate: (_canvas, { id }) => openTab(`/tabs/relationship/new?table=${id}`),
  connect({ connector }, { element }) {
    connector.begin(element);
    connector.choose();
    element.focus();
  },
  async neighbours(canvas, { id }) {
    if (await request(`${canvas.address}/tables`, { table: id, neighbours: true })) tellModelChanged();
  },
  async remove(canvas, node) {
    const { selected } = canvas.scene;
    const tables = (selected.has(node) ? [...selected] : [node]).map(({ id }) => id).join();
    if (await request(`${canvas.address}/remove`, { tables })) tellModelChanged();
  },
  delete: (_canvas, { id }) =>
    window.htmx.ajax('GET', `/tabs/object/${id}/delete`, { target: '#centre', swap: 'beforeend' }),
};

function barOf({ scene }, item) {
  if (!item.bar) {
    item.bar = scene.templates[item.isNode ? 'node-bar' : 'edge-bar'].cloneNode(true);
    item.element.append(item.bar);
    fill(item);
  }
  return item.bar;
}

/** `actions` lists the buttons that suit the object. */
function fill({ bar, name, actions, isStatic }) {
  bar.ariaLabel = name;
  for (const button of bar.querySelectorAll('button')) button.hidden = !actions.includes(button.dataset.action);
  bar.querySelector('[data-action="static"]')?.setAttribute('aria-pressed', isStatic);
}

export function fillBars({ scene }) {
  for (const item of [...scene.nodes.values(), ...scene.edges.values()]) if (item.bar) fill(item);
}

/** Says whether the bar has a button for the key. */
export function pressBarButton(canvas, item, key) {
  const name = key === 'Backspace' ? 'delete' : key.toLowerCase();
  const buttons = [...barOf(canvas, item).querySelectorAll('button:not([hidden])')];
  const button = buttons.find(({ ariaKeyShortcuts }) => ariaKeyShortcuts.toLowerCase() === name);
  button?.click();
  return Boolean(button);
}

export function listenToBars(canvas) {
  const { scene, viewport } = canvas;
  const prepare = ({ target }) => {
    const item = scene.itemOf(target);
    if (!item) return;
    // With no room above, the bar goes below.
    const room = item.element.getBoundingClientRect().top - viewport.stage.getBoundingClientRect().top;
    barOf(canvas, item).classList.toggle('below', room < 44);
  };
  for (const type of ['pointerover', 'focusin']) viewport.stage.addEventListener(type, prepare);
  viewport.stage.addEventListener('click', async ({ target }) => {
    const button = target.closest('[data-action]');
    if (!button || button.ariaBusy) return;
    button.ariaBusy = 'true';
    try {
      await ACTIONS[button.dataset.action](canvas, scene.itemOf(button));
    } finally {
      button.ariaBusy = null;
    }
  });
}
