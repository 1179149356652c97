// The curves that edges follow, and where their labels stand.
import { centreOf, clamp, overlaps } from './geometry.js';

const ANCHOR_GAP = 14;
const LOOP_REACH = 40;
const CLEARANCE = 18;
const SAMPLES = Array.from({ length: 39 }, (_, at) => (at + 1) / 40);
const LABEL = { width: 56, height: 18, tries: [0.5, 0.68, 0.32, 0.8, 0.2] };

/** A curve's four points. Each end leaves its node level, to the side that its `way` gives: 1 is right. */
export function curve(start, end) {
  const reach = clamp(Math.abs(end.x - start.x) / 2, LOOP_REACH, 160);
  return [start, { x: start.x + start.way * reach, y: start.y }, { x: end.x + end.way * reach, y: end.y }, end];
}

const straight = (start, end) => [start, start, end, end];

export function pathOf(curves) {
  const pair = ({ x, y }) => `${Math.round(x * 10) / 10} ${Math.round(y * 10) / 10}`;
  return curves.map(([start, ...rest], at) => `${at ? 'L' : 'M'}${pair(start)}C${rest.map(pair).join(' ')}`).join('');
}

function along([a, b, c, d], t) {
  const mix = (axis) =>
    (1 - t) ** 3 * a[axis] + 3 * (1 - t) ** 2 * t * b[axis] + 3 * (1 - t) * t ** 2 * c[axis] + t ** 3 * d[axis];
  return { x: mix('x'), y: mix('y') };
}

/**
 * Gives each edge its `path` and `labelAt`. An edge has its `source` and `target` among the `boxes`, and the points that
 * it `passes`, where the layout has kept a way free for it.
 */
export function route(edges, boxes) {
  const fromLeft = boxes.toSorted((a, b) => a.x - b.x);
  const pipes = edges.filter(({ fromRow }) => fromRow === undefined);
  for (const pipe of pipes) pipe.stops = stopsOf(pipe, fromLeft);
  const arrivals = Map.groupBy(pipes, ({ target }) => target);
  const heightOf = ({ stops, source, target }) =>
    source === target ? Number.MIN_SAFE_INTEGER : (stops.at(-1) ?? centreOf(source)).y;
  for (const list of arrivals.values()) list.sort((a, b) => heightOf(a) - heightOf(b));
  const labels = new Map();
  for (const edge of edges) {
    const { curves, labelled } = edge.stops
      ? pipeCurves(edge, arrivals.get(edge.target))
      : relationCurves(edge, fromLeft);
    edge.path = pathOf(curves);
    edge.labelAt = placeLabel(labelled, labels);
  }
}

/** The two ends of each level stretch on a pipe's way. */
function stopsOf({ source, target, passes }, boxes) {
  if (passes.length > 0) return passes.flatMap((point) => levelWith(point, source.width));
  const start = { x: source.x + source.width, y: centreOf(source).y, way: 1 };
  return detours(start, { x: target.x, y: centreOf(target).y, way: -1 }, boxes);
}

function levelWith({ x, y }, width) {
  return [-1, 1].map((way) => ({ x: x + (way * width) / 2, y, way }));
}

/** Leads a line from left to right over or under each box that it would run behind, since it would seem to end there. */
function detours(start, end, boxes) {
  const stops = [];
  for (const box of boxes) {
    const from = stops.at(-1) ?? start;
    if (box.x < from.x + CLEARANCE || box.x + box.width > end.x - CLEARANCE) continue;
    if (box.y > Math.max(from.y, end.y) || box.y + box.height < Math.min(from.y, end.y)) continue;
    const points = curve(from, end);
    const hits = SAMPLES.map((t) => along(points, t)).filter((point) =>
      overlaps({ ...point, width: 0, height: 0 }, box, 4),
    );
    if (hits.length === 0) continue;
    const isOver = hits[hits.length >> 1].y <= centreOf(box).y;
    stops.push(
      ...levelWith({ x: centreOf(box).x, y: isOver ? box.y - CLEARANCE : box.y + box.height + CLEARANCE }, box.width),
    );
  }
  return stops;
}

function through(points) {
  return points.flatMap((point, at) => (at % 2 === 0 ? [curve(point, points[at + 1])] : []));
}

/** A pipe leaves on the right and arrives on the left, beside its target's other inputs. */
function pipeCurves(edge, arrivals) {
  const { source, target, stops } = edge;
  const gap = Math.min(ANCHOR_GAP, (target.height - 12) / arrivals.length);
  const offset = (arrivals.indexOf(edge) - (arrivals.length - 1) / 2) * gap;
  const start = { x: source.x + source.width, y: centreOf(source).y, way: 1 };
  const end = { x: target.x, y: centreOf(target).y + offset, way: -1 };
  if (end.x < start.x + 8) return backwards(start, end, source, target);
  const curves = through([start, ...stops, end]);
  return { curves, labelled: curves.at(-1) };
}

/** It turns back between the two nodes if there is room, and otherwise above them. */
function backwards(start, end, source, target) {
  const [upper, lower] = source.y < target.y ? [source, target] : [target, source];
  const room = lower.y - upper.y - upper.height;
  const y = room >= 24 ? lower.y - room / 2 : upper.y - 20;
  const [out, back] = [start, end].map((point) => ({ ...point, y }));
  const labelled = straight(out, back);
  return { curves: [curve(start, out), labelled, curve(back, end)], labelled };
}

/** A relationship joins two rows, by the sides that face each other. */
function relationCurves({ source, target, fromRow, toRow }, boxes) {
  const isAfter = (a, b) => a.x > b.x + b.width + 24;
  const ways = isAfter(target, source) ? [1, -1] : isAfter(source, target) ? [-1, 1] : [1, 1];
  const [start, end] = [source, target].map((node, at) => ({
    x: node.x + (ways[at] > 0 ? node.width : 0),
    y: node.y + (node.rows.get(at === 0 ? fromRow : toRow) ?? node.height / 2),
    way: ways[at],
  }));
  // The marks of "one" and "many" need a straight piece to stand on.
  const [from, to] = [start, end].map((point) => ({ ...point, x: point.x + point.way * 14 }));
  const stops = ways[0] > 0 ? detours(from, to, boxes) : detours(to, from, boxes).reverse();
  const curves = through([from, ...stops, to]);
  return { curves: [straight(start, from), ...curves, straight(to, end)], labelled: curves.at(-1) };
}

/** `taken` holds the labels so far, by column. */
function placeLabel(points, taken) {
  const columnOf = ({ x }) => Math.round(x / LABEL.width);
  const isFree = (spot) =>
    [-1, 0, 1]
      .flatMap((step) => taken.get(columnOf(spot) + step) ?? [])
      .every(({ x, y }) => Math.abs(x - spot.x) > LABEL.width || Math.abs(y - spot.y) > LABEL.height);
  const spots = LABEL.tries.map((t) => along(points, t));
  const spot = spots.find(isFree) ?? { x: spots[0].x, y: spots[0].y + LABEL.height + 2 };
  taken.set(columnOf(spot), [...(taken.get(columnOf(spot)) ?? []), spot]);
  return spot;
}
