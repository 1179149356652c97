// Panning and zooming.
import { boundsOf, centreOf, clamp } from './geometry.js';

const [LEAST_ZOOM, MOST_ZOOM] = [0.05, 2];
/** Room for a hover bar above, and for the controls below. */
const MARGIN = 56;
/** Below this the small print cannot be read, so only names are drawn. */
const FAR_ZOOM = 0.45;
const READABLE_ZOOM = 0.7;
const DOT_GAP = 24;

export class Viewport {
  x = 0;
  y = 0;
  zoom = 1;
  /** Until the user takes over, everything is kept in view. */
  fits = true;

  constructor(canvas) {
    this.stage = canvas.querySelector('.diagram-stage');
    this.world = canvas.querySelector('.diagram-world');
    this.readout = canvas.querySelector('[data-command="actualSize"]');
    this.memory = `millrace-view ${canvas.dataset.graph}`;
    Object.assign(this, JSON.parse(sessionStorage.getItem(this.memory)));
    this.stage.addEventListener('wheel', (event) => this.turnWheel(event), { passive: false });
    this.show(this);
  }

  /** A pinch on a touchpad comes as the wheel with Ctrl. */
  turnWheel(event) {
    event.preventDefault();
    const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 20;
    const [across, down] = [event.deltaX * unit, event.deltaY * unit];
    if (event.ctrlKey || event.metaKey)
      this.zoomTo(this.zoom * 2 ** (-clamp(down, -30, 30) / 100), this.onStage(event));
    else if (event.shiftKey && across === 0) this.panBy(-down, 0);
    else this.panBy(-across, -down);
  }

  show({ x, y, zoom, fits = false }) {
    Object.assign(this, { x, y, zoom, fits, resting: null });
    this.world.style.transform = `translate(${Math.round(x)}px, ${Math.round(y)}px) scale(${zoom})`;
    this.world.style.setProperty('--zoom', zoom);
    this.world.classList.toggle('far', zoom < FAR_ZOOM);
    const gap = DOT_GAP * zoom * 2 ** Math.max(0, Math.ceil(Math.log2(0.6 / zoom)));
    Object.assign(this.stage.style, { backgroundPosition: `${x}px ${y}px`, backgroundSize: `${gap}px ${gap}px` });
    this.readout.textContent = `${Math.round(zoom * 100)}%`;
    sessionStorage.setItem(this.memory, JSON.stringify({ x, y, zoom, fits }));
  }

  /** From now on the view stays as it is when the diagram changes. */
  hold() {
    this.panBy(0, 0);
  }

  panBy(across, down) {
    this.show({ x: this.x + across, y: this.y + down, zoom: this.zoom });
  }

  zoomTo(wanted, about = this.middle) {
    const zoom = clamp(wanted, LEAST_ZOOM, MOST_ZOOM);
    const keeping = (axis) => about[axis] - ((about[axis] - this[axis]) * zoom) / this.zoom;
    this.show({ x: keeping('x'), y: keeping('y'), zoom });
  }

  /** Rather than shrink past reading, as when a tab opens beside it, it keeps just the `selected` box in view. */
  fit(boxes, selected) {
    if (boxes.length === 0) return;
    const all = boundsOf(boxes);
    const { clientWidth, clientHeight } = this.stage;
    const room = Math.min((clientWidth - 1.5 * MARGIN) / all.width, (clientHeight - 2 * MARGIN) / all.height);
    const zoom = clamp(room, selected && this.zoom >= READABLE_ZOOM ? READABLE_ZOOM : LEAST_ZOOM, 1);
    const { x, y } = centreOf(all);
    this.show({ x: this.middle.x - x * zoom, y: this.middle.y - y * zoom, zoom, fits: true });
    if (selected) this.reveal(selected, true);
  }

  /** Pans as little as brings the box into view. */
  reveal({ x, y, width, height }, fits = false) {
    const shift = (start, length, room) => {
      if (start >= 0 && start + length <= room) return 0;
      return Math.max(MARGIN - start, Math.min(0, room - MARGIN - start - length));
    };
    const across = shift(this.x + x * this.zoom, width * this.zoom, this.stage.clientWidth);
    const down = shift(this.y + y * this.zoom, height * this.zoom, this.stage.clientHeight);
    if (across !== 0 || down !== 0) this.show({ x: this.x + across, y: this.y + down, zoom: this.zoom, fits });
  }

  /** Keeps the box in view while the canvas is narrow, and goes back afterwards. */
  makeRoomFor(box) {
    const resting = this.resting ?? { x: this.x, y: this.y, zoom: this.zoom };
    this.show(resting);
    if (box) this.reveal(box);
    this.resting = resting;
  }

  /** Brings the box to the middle, near enough to read. */
  centre(box) {
    const [zoom, { x, y }] = [Math.max(this.zoom, 0.8), centreOf(box)];
    this.show({ x: this.middle.x - x * zoom, y: this.middle.y - y * zoom, zoom });
  }

  get middle() {
    return { x: this.stage.clientWidth / 2, y: this.stage.clientHeight / 2 };
  }

  onStage({ clientX, clientY }) {
    const { left, top } = this.stage.getBoundingClientRect();
    return { x: clientX - left, y: clientY - top };
  }

  /** Where a pointer event is, in the diagram's own units. */
  pointOf(event) {
    const { x, y } = this.onStage(event);
    return { x: (x - this.x) / this.zoom, y: (y - this.y) / this.zoom };
  }
}
