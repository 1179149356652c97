// A diagram on the screen: it fetches its graph, keeps it fresh, and stores where its nodes stand.
import { navigate } from '../js/shell.js';
import { fillBars, listenToBars } from './bars.js';
import { listenToCommands } from './commands.js';
import { Connector } from './connector.js';
import { listenToKeys } from './keyboard.js';
import { listenToPointer } from './pointer.js';
import { Scene } from './scene.js';
import { request } from './server.js';
import { Viewport } from './viewport.js';

const POLL_MS = { running: 300, idle: 4000 };
/** Presses of the arrow keys are stored together. */
const MOVING_PAUSE_MS = 300;

class DiagramCanvas extends HTMLElement {
  /** The run that the strip tells of, also once it has ended. */
  runId = null;
  /** A graph that arrives meanwhile would put the nodes back. */
  isDragging = false;
  #moved = new Set();
  #storing = Promise.resolve();
  #asked = 0;
  #shown = '';

  connectedCallback() {
    this.leaving = new AbortController();
    const { signal } = this.leaving;
    this.scene = new Scene(this);
    this.viewport = new Viewport(this);
    this.connector = new Connector(this);
    for (const listen of [listenToPointer, listenToKeys, listenToBars, listenToCommands]) listen(this);
    document.addEventListener('model-changed', () => void this.refresh(), { signal });
    document.addEventListener('visibilitychange', () => document.hidden || void this.refresh(), { signal });
    document.addEventListener('object-deleted', ({ detail }) => this.#leaveIfGone(detail.id), { signal });
    this.resizing = new ResizeObserver(() => this.#keepInView());
    this.resizing.observe(this.viewport.stage);
    // Whether tables are out of date takes longest to find, so it follows the first drawing.
    void this.refresh({ quick: 'true' }).then(() => this.refresh());
  }

  disconnectedCallback() {
    this.leaving.abort();
    this.resizing.disconnect();
    clearTimeout(this.polling);
  }

  #leaveIfGone(id) {
    if (![this.dataset.id, this.dataset.around].includes(String(id))) return;
    this.leaving.abort();
    void navigate(this.dataset.base);
  }

  /** Only a saved diagram has one. */
  get address() {
    return this.dataset.id && `/diagrams/${this.dataset.id}`;
  }

  async refresh(options = {}, { quiet = false } = {}) {
    clearTimeout(this.polling);
    const turn = ++this.#asked;
    await this.#storing;
    if (this.leaving.signal.aborted) return;
    const address = new URL(this.dataset.graph, location.href);
    for (const [name, value] of Object.entries({ ...options, ...(this.runId && { run: this.runId }) }))
      address.searchParams.set(name, value);
    const text = await (await request(address, null, { quiet }))?.text();
    if (turn !== this.#asked || this.leaving.signal.aborted) return;
    if (text && text !== this.#shown && !this.isDragging && this.#moved.size === 0) this.#show(text);
    const again = () => document.hidden || void this.refresh({}, { quiet: true });
    this.polling = setTimeout(again, this.isRunning && text ? POLL_MS.running : POLL_MS.idle);
  }

  #show(text) {
    const graph = JSON.parse(text);
    const hadFocus = this.contains(document.activeElement);
    const remembered = this.address ? {} : JSON.parse(localStorage.getItem(this.#memory) ?? '{}');
    for (const node of graph.nodes) node.position ??= remembered[node.id] ?? null;
    this.#shown = text;
    this.scene.show(graph);
    fillBars(this);
    this.querySelector('h1').textContent = graph.title;
    this.querySelector('.diagram-empty').hidden = graph.nodes.length > 0;
    this.#showRun(graph.run);
    if (this.viewport.fits) this.#keepInView();
    if (hadFocus && !this.contains(document.activeElement))
      (this.scene.current?.element ?? this.viewport.stage).focus();
    this.ariaBusy = null;
  }

  #showRun(run) {
    const strip = this.querySelector('.diagram-run');
    [this.runId, this.isRunning] = [run?.id ?? null, run?.isGoing ?? false];
    if (this.runHtml !== run?.html) strip.innerHTML = run?.html ?? '';
    this.runHtml = run?.html;
    strip.querySelector('progress')?.setAttribute('value', run.progress);
  }

  #keepInView() {
    const { scene, viewport } = this;
    const [selected] = scene.selected;
    if (viewport.fits) viewport.fit(scene.boxes, selected);
    else viewport.makeRoomFor(selected);
  }

  /** An unsaved diagram's positions stay in this browser. */
  get #memory() {
    return `millrace-positions ${this.dataset.graph}`;
  }

  positionsOf(nodes) {
    return nodes.map(({ id, x, y }) => `${id}:${x}:${y}`).join();
  }

  /** Stores the nodes' new corners. The others are fixed where they stand, unless someone has placed them meanwhile. */
  keepMoved(nodes, pause = 0) {
    for (const node of nodes) this.#moved.add(node);
    this.viewport.hold();
    clearTimeout(this.moving);
    this.moving = setTimeout(() => {
      const [all, moved] = [this.scene.boxes, [...this.#moved]];
      const values = {
        moved: this.positionsOf(moved),
        others: this.positionsOf(all.filter(({ position }) => !position)),
      };
      this.#moved.clear();
      if (this.address) this.#store(`${this.address}/positions`, values);
      else
        localStorage.setItem(this.#memory, JSON.stringify(Object.fromEntries(all.map(({ id, x, y }) => [id, [x, y]]))));
      this.#shown = '';
      void this.refresh();
    }, pause);
  }

  nudge(nodes, across, down) {
    for (const node of nodes) Object.assign(node, { x: node.x + across, y: node.y + down });
    this.scene.draw();
    this.keepMoved(nodes, MOVING_PAUSE_MS);
  }

  async rearrange() {
    if (this.address) this.#store(`${this.address}/arrange`, {});
    else localStorage.removeItem(this.#memory);
    this.#shown = '';
    await this.refresh();
    this.viewport.fit(this.scene.boxes);
  }

  /** One after another, so that the last drag is the one that stays. */
  #store(address, values) {
    this.#storing = this.#storing.then(() => request(address, values));
  }

  /** A line above the diagram, which a screen reader also says. */
  hint(text) {
    this.querySelector('.diagram-hint').textContent = text;
  }
}

customElements.define('diagram-canvas', DiagramCanvas);
