// The nodes and edges on the canvas. A new graph changes only what differs, so focus and hover stay where they are.
import { arrange, fitIn } from './layout.js';
import { route } from './routes.js';

const SVG = 'http://www.w3.org/2000/svg';
const GLIDE_MS = 220;

export class Scene {
  nodes = new Map();
  edges = new Map();
  selected = new Set();
  /** The node that Tab reaches. */
  current = null;
  #arranged = { signature: null };
  #frame = 0;

  constructor(canvas) {
    this.lines = canvas.querySelector('.diagram-lines');
    this.layer = canvas.querySelector('.diagram-nodes');
    this.templates = Object.fromEntries(
      [...canvas.querySelectorAll('template')].map(({ dataset, content }) => [dataset.part, content.firstElementChild]),
    );
  }

  get boxes() {
    return [...this.nodes.values()];
  }

  /** The node or edge that the element is part of. */
  itemOf(element) {
    const { node, edge } = element?.closest?.('[data-node], [data-edge]')?.dataset ?? {};
    return this.nodes.get(Number(node)) ?? this.edges.get(Number(edge));
  }

  show(graph) {
    this.#update(this.nodes, graph.nodes, (id) => this.#newNode(id));
    this.#update(this.edges, graph.edges, (id) => this.#newEdge(id));
    for (const edge of this.edges.values()) {
      Object.assign(edge, { source: this.nodes.get(edge.from), target: this.nodes.get(edge.to) });
      edge.line.setAttribute('class', `diagram-line ${edge.look}`);
      // Tab goes from a node to the edges into it.
      if (edge.element.parentElement !== edge.target.group) edge.target.group.append(edge.element);
    }
    for (const node of this.nodes.values()) measure(node);
    this.#place();
    this.select([...this.selected].filter(({ element }) => element.isConnected));
    this.setCurrent(this.nodes.get(this.current?.id) ?? this.boxes.toSorted((a, b) => a.x - b.x || a.y - b.y)[0]);
  }

  #update(items, fresh, make) {
    const ids = new Set(fresh.map(({ id }) => id));
    for (const [id, { element, group, line }] of items) {
      if (ids.has(id)) continue;
      for (const part of [element, group, line]) part?.remove();
      items.delete(id);
    }
    for (const data of fresh) {
      const item = items.get(data.id) ?? make(data.id);
      if (item.html !== data.html) item.element.firstElementChild.innerHTML = data.html;
      items.set(data.id, Object.assign(item, data));
      item.element.ariaLabel = data.label;
      item.element.ariaDescription = data.remark;
      item.element.dataset.look = data.look;
    }
  }

  #newNode(id) {
    const [group, element] = [document.createElement('div'), this.templates.node.cloneNode(true)];
    element.dataset.node = id;
    group.append(element);
    this.layer.append(group);
    return { element, group, isNode: true };
  }

  #newEdge(id) {
    const [line, element] = [document.createElementNS(SVG, 'g'), this.templates.edge.cloneNode(true)];
    // The second path is wide and unseen, for the pointer.
    line.append(document.createElementNS(SVG, 'path'), document.createElementNS(SVG, 'path'));
    line.dataset.edge = element.dataset.edge = id;
    this.lines.append(line);
    return { element, line };
  }

  #place() {
    const [nodes, edges] = [this.boxes, [...this.edges.values()]];
    const signature = JSON.stringify([
      nodes.map(({ id, width, height }) => [id, width, height]),
      edges.map(({ id, from, to }) => [id, from, to]),
    ]);
    if (signature !== this.#arranged.signature) this.#arranged = { signature, ...arrange(nodes, edges) };
    const placed = nodes.filter(({ position }) => position);
    for (const node of placed) [node.x, node.y] = node.position;
    const loose = nodes.filter(({ position }) => !position);
    if (placed.length > 0) fitIn(loose, placed, edges);
    else for (const node of loose) Object.assign(node, this.#arranged.corners.get(node.id));
    this.#glide();
  }

  #glide() {
    const moving = this.boxes.filter(({ x, y, drawn }) => drawn && (drawn.x !== x || drawn.y !== y));
    if (moving.length === 0 || matchMedia('(prefers-reduced-motion: reduce)').matches) return this.draw();
    const [starts, began] = [new Map(moving.map((node) => [node, node.drawn])), performance.now()];
    const step = () => {
      const left = Math.max(0, 1 - (performance.now() - began) / GLIDE_MS) ** 3;
      this.draw((node) => {
        const { x, y } = starts.get(node) ?? node;
        return { x: node.x + (x - node.x) * left, y: node.y + (y - node.y) * left };
      });
      if (left > 0) this.#frame = requestAnimationFrame(step);
    };
    step();
  }

  /** Draws each node at its corner, and the edges to suit. */
  draw(cornerOf = ({ x, y }) => ({ x, y })) {
    cancelAnimationFrame(this.#frame);
    for (const node of this.nodes.values()) {
      node.drawn = { width: node.width, height: node.height, rows: node.rows, ...cornerOf(node) };
      node.element.style.translate = `${node.drawn.x}px ${node.drawn.y}px`;
    }
    const { corners, passes } = this.#arranged;
    const isArranged = ({ id, x, y }) => corners.get(id).x === x && corners.get(id).y === y;
    const routes = [...this.edges.values()].map((edge) => ({
      ...{ edge, fromRow: edge.fromRow, toRow: edge.toRow, source: edge.source.drawn, target: edge.target.drawn },
      passes: (isArranged(edge.source) && isArranged(edge.target) && passes.get(edge.id)) || [],
    }));
    route(
      routes,
      this.boxes.map(({ drawn }) => drawn),
    );
    for (const { edge, path, labelAt } of routes) {
      if (path !== edge.path) for (const part of edge.line.children) part.setAttribute('d', path);
      Object.assign(edge, { path, labelAt });
      edge.element.style.translate = `calc(${labelAt.x}px - 50%) calc(${labelAt.y}px - 50%)`;
    }
  }

  setCurrent(node) {
    this.current = node;
    for (const each of this.nodes.values()) each.element.tabIndex = each === node ? 0 : -1;
    for (const { element, target } of this.edges.values()) element.tabIndex = target === node ? 0 : -1;
  }

  select(nodes) {
    this.selected = new Set(nodes);
    for (const node of this.nodes.values()) node.element.classList.toggle('selected', this.selected.has(node));
  }

  /** Brings out an edge, or all those of a node. */
  emphasise(item) {
    for (const edge of this.edges.values()) {
      const isOn = [edge, edge.source, edge.target].includes(item);
      for (const part of [edge.line, edge.element]) part.toggleAttribute('data-emphasised', isOn);
    }
  }
}

function measure(node) {
  const { element } = node;
  const rows = [...element.querySelectorAll('[data-row]')];
  node.rows = new Map(rows.map((row) => [Number(row.dataset.row), row.offsetTop + row.offsetHeight / 2]));
  [node.width, node.height] = [element.offsetWidth, element.offsetHeight];
}
