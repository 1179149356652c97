// Dragging: nodes, the background, a selection, and new edges.
import { boundsOf, overlaps, snap } from './geometry.js';
import { openTab } from './server.js';
import { askForNew } from './dialogs.js';

/** A press that moves less is a click. */
const SLACK = 4;

export function listenToPointer(canvas) {
  const { scene, viewport, connector } = canvas;
  const { stage } = viewport;

  stage.addEventListener('pointerdown', (event) => {
    const { target, button } = event;
    if (button > 1 || !event.isPrimary || target.closest('a, button')) return;
    const item = button === 0 ? scene.itemOf(target) : undefined;
    if (connector.isChoosing) return connector.end(item?.isNode ? target : null, event);
    if (item && !item.isNode) return;
    const gesture = target.matches('.diagram-port') ? connect : item ? move : event.shiftKey ? lasso : pan;
    follow(canvas, event, gesture(canvas, event, item));
  });

  stage.addEventListener('pointermove', (event) => connector.isChoosing && connector.reach(event));
  stage.addEventListener('pointerover', ({ target }) => canvas.isDragging || scene.emphasise(scene.itemOf(target)));
  stage.addEventListener('pointerleave', () => scene.emphasise(scene.itemOf(document.activeElement)));

  stage.addEventListener('click', ({ target }) => {
    if (target.closest('.diagram-line')) scene.itemOf(target).element.focus();
  });

  stage.addEventListener('dblclick', (event) => {
    if (event.target.closest('a, button')) return;
    const item = scene.itemOf(event.target);
    const row = Number(event.target.closest('[data-row]')?.dataset.row);
    if (item) openTab(`/tabs/object/${row || item.id}`);
    else askForNew(canvas, { at: viewport.pointOf(event) });
  });
}

/** `gesture` has `drag` and `drop` for a press that moves, and `click` for one that does not. */
function follow(canvas, start, gesture) {
  const pressed = new AbortController();
  const { signal } = pressed;
  const finish = (event) => {
    const moved = canvas.isDragging;
    pressed.abort();
    canvas.isDragging = false;
    canvas.classList.remove('dragging');
    if (moved) gesture.drop?.(event);
    else if (event.type === 'pointerup') gesture.click?.(event);
  };
  const onMove = (event) => {
    if (event.pointerId !== start.pointerId) return;
    canvas.isDragging ||= Math.hypot(event.clientX - start.clientX, event.clientY - start.clientY) > SLACK;
    canvas.classList.toggle('dragging', canvas.isDragging);
    if (canvas.isDragging) gesture.drag(event);
  };
  document.addEventListener('pointermove', onMove, { signal });
  for (const type of ['pointerup', 'pointercancel']) document.addEventListener(type, finish, { signal });
}

function pan({ scene, viewport }, start) {
  let last = start;
  return {
    drag(event) {
      viewport.panBy(event.clientX - last.clientX, event.clientY - last.clientY);
      last = event;
    },
    click: () => scene.select([]),
  };
}

function move(canvas, start, node) {
  const { scene, viewport } = canvas;
  const others = [...scene.selected].filter((each) => each !== node);
  const wasSelected = scene.selected.has(node);
  scene.select(start.shiftKey || wasSelected ? [...others, node] : [node]);
  const from = viewport.pointOf(start);
  const corners = new Map([...scene.selected].map((each) => [each, { x: each.x, y: each.y }]));
  return {
    drag(event) {
      const to = viewport.pointOf(event);
      for (const [each, { x, y }] of corners)
        Object.assign(each, { x: snap(x + to.x - from.x), y: snap(y + to.y - from.y) });
      scene.draw();
    },
    drop: () => canvas.keepMoved([...corners.keys()]),
    click: () => wasSelected && scene.select(start.shiftKey ? others : [node]),
  };
}

function lasso({ scene, viewport }, start) {
  const frame = viewport.world.querySelector('.diagram-lasso');
  const [from, before] = [viewport.pointOf(start), [...scene.selected]];
  return {
    drag(event) {
      const box = boundsOf([from, viewport.pointOf(event)].map((point) => ({ ...point, width: 0, height: 0 })));
      frame.hidden = false;
      Object.assign(frame.style, {
        translate: `${box.x}px ${box.y}px`,
        width: `${box.width}px`,
        height: `${box.height}px`,
      });
      scene.select([...before, ...scene.boxes.filter((node) => overlaps(node, box))]);
    },
    drop: () => (frame.hidden = true),
  };
}

/** A click on the handle starts an edge that a second click ends. */
function connect({ connector }, start) {
  connector.begin(start.target);
  return {
    drag: (event) => connector.reach(event),
    drop: (event) =>
      event.type === 'pointerup'
        ? connector.end(document.elementFromPoint(event.clientX, event.clientY), event)
        : connector.cancel(),
    click: () => connector.choose(),
  };
}
