// The canvas is one stop for Tab. The arrow keys go from node to node, and each button of a hover bar has a key.
import { pressBarButton } from './bars.js';
import { COMMANDS } from './commands.js';
import { centreOf, GRID } from './geometry.js';

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const KEYS = {
  '+': 'zoomIn',
  '=': 'zoomIn',
  '-': 'zoomOut',
  0: 'fit',
  1: 'actualSize',
  n: 'new',
  a: 'find',
  '/': 'find',
  '?': 'help',
};
const PAN_STEP = 80;

export function listenToKeys(canvas) {
  const { scene, viewport, connector } = canvas;

  viewport.stage.addEventListener('focusin', ({ target }) => {
    const item = scene.itemOf(target);
    scene.emphasise(item);
    if (!item) return;
    scene.setCurrent(item.target ?? item);
    if (!target.matches(':focus-visible')) return;
    viewport.reveal(item.isNode ? item : { ...item.labelAt, width: 0, height: 0 });
    if (!connector.isActive) canvas.hint(item.remark ?? '');
    if (item.isNode && !scene.selected.has(item)) scene.select([item]);
  });

  viewport.stage.addEventListener('focusout', () => connector.isActive || canvas.hint(''));

  viewport.stage.addEventListener('keydown', (event) => {
    if (event.altKey || !act(canvas, event)) return;
    event.preventDefault();
  });

  document.addEventListener('keydown', ({ key }) => key === 'Escape' && connector.cancel(), {
    signal: canvas.leaving.signal,
  });
}

/** Says whether the key was one of the canvas's. */
function act(canvas, { key, target, shiftKey, ctrlKey, metaKey, repeat }) {
  const { scene, viewport, connector } = canvas;
  const item = scene.itemOf(target);
  const way = ARROWS[key];
  if (ctrlKey || metaKey) {
    if (way) viewport.panBy(-way[0] * PAN_STEP, -way[1] * PAN_STEP);
    else if (key === 'a') scene.select(scene.boxes);
    return Boolean(way) || key === 'a';
  }
  if (way && shiftKey && item?.isNode) {
    canvas.nudge(scene.selected.has(item) ? [...scene.selected] : [item], way[0] * 2 * GRID, way[1] * 2 * GRID);
    viewport.reveal(item);
  } else if (way) {
    const next = item ? nearest(scene.boxes, item.target ?? item, way) : scene.current;
    next?.element.focus({ focusVisible: true });
    if (next) scene.select([next]);
    if (next && connector.isChoosing) connector.reachNode(next);
  } else if (key === 'Enter' && connector.isChoosing) connector.end(item?.element ?? null);
  else if (key === 'Escape' && !connector.isActive) scene.select([]);
  else if (KEYS[key]) COMMANDS[KEYS[key]](canvas);
  else if (key === 'Enter' && target !== item?.element) return false;
  else return Boolean(item) && !repeat && pressBarButton(canvas, item, key);
  return true;
}

/** The nearest node that lies in the direction, favouring those in line. */
function nearest(nodes, from, [across, down]) {
  const origin = centreOf(from);
  const costs = nodes.flatMap((node) => {
    const { x, y } = centreOf(node);
    const ahead = (x - origin.x) * across + (y - origin.y) * down;
    const aside = Math.abs((x - origin.x) * down + (y - origin.y) * across);
    return ahead > 0 ? { node, cost: ahead + 3 * aside } : [];
  });
  return costs.sort((a, b) => a.cost - b.cost)[0]?.node;
}
