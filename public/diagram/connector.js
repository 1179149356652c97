// Drawing a new pipe or relationship, from one node to another.
import { askForNew, askForPipeType } from './dialogs.js';
import { centreOf } from './geometry.js';
import { curve, pathOf } from './routes.js';
import { openTab, request, tellModelChanged } from './server.js';

export class Connector {
  /** The button is up, and the end is being picked by a click or with the arrow keys. */
  isChoosing = false;
  #from = null;
  #over = null;

  constructor(canvas) {
    this.canvas = canvas;
    this.line = canvas.querySelector('.diagram-draft');
    this.joinsRows = canvas.dataset.kind === 'erd';
  }

  get isActive() {
    return this.#from !== null;
  }

  /** The node that the element is in and, on an ERD, its row. */
  #endOf(element) {
    const node = this.canvas.scene.itemOf(element);
    const row = element?.closest('[data-row]');
    if (!node?.isNode || (this.joinsRows && !row)) return null;
    return { node, element: row ?? node.element, rowId: row?.dataset.row };
  }

  begin(element) {
    this.#from = this.#endOf(element);
    this.canvas.classList.add('connecting');
  }

  choose() {
    this.isChoosing = true;
    this.canvas.hint(
      this.joinsRows
        ? 'Click the attribute at the other end. Esc cancels.'
        : `Choose where the pipe from ${this.#from.node.name} ends: click it, or use the arrow keys and Enter. Esc cancels.`,
    );
  }

  /** Stretches the line to the pointer. */
  reach(event) {
    this.#stretch(
      this.#endOf(document.elementFromPoint(event.clientX, event.clientY)),
      this.canvas.viewport.pointOf(event),
    );
  }

  reachNode(node) {
    this.#stretch(this.#endOf(node.element), { x: node.x, y: centreOf(node).y });
  }

  #stretch(over, point) {
    if (!this.#from) return;
    this.#over?.element.classList.remove('drop-target');
    this.#over = over;
    over?.element.classList.add('drop-target');
    const { node, rowId } = this.#from;
    const way = this.joinsRows && point.x < centreOf(node).x ? -1 : 1;
    const y = node.y + (node.rows.get(Number(rowId)) ?? node.height / 2);
    this.line.setAttribute(
      'd',
      pathOf([curve({ x: node.x + (way > 0 ? node.width : 0), y, way }, { ...point, way: -way })]),
    );
  }

  cancel() {
    this.#over?.element.classList.remove('drop-target');
    [this.#from, this.#over, this.isChoosing] = [null, null, false];
    this.line.removeAttribute('d');
    this.canvas.classList.remove('connecting');
    this.canvas.hint('');
  }

  /** Ends it on the element. A pipe that is dropped on the background leads to a new table there. */
  end(element, event) {
    const { canvas } = this;
    const [from, to, wasDragged] = [this.#from, this.#endOf(element), !this.isChoosing];
    this.cancel();
    if (!from || (wasDragged && to?.element === from.element)) return;
    if (to) void (this.joinsRows ? relate(from, to) : pipe(canvas, from.node, to.node));
    else if (!this.joinsRows && element === canvas.viewport.stage)
      askForNew(canvas, { at: canvas.viewport.pointOf(event), source: from.node });
  }
}

async function pipe(canvas, source, target) {
  const type = await askForPipeType(canvas, source, target);
  const response = type && (await request('/diagrams/pipes', { from: source.id, to: target.id, type }));
  if (!response) return;
  tellModelChanged();
  // A look-up does nothing useful until it has an index.
  if (type === 'lookup') openTab(`/tabs/object/${(await response.json()).id}`);
}

async function relate(from, to) {
  const values = { from: from.node.id, fromAttribute: from.rowId, to: to.node.id, toAttribute: to.rowId };
  if (await request('/diagrams/relationships', values)) tellModelChanged();
}
