// Where the nodes stand that nobody has placed.
import { Graph, layout } from '../dagre/dagre.esm.js';
import { boundsOf, overlaps, snap } from './geometry.js';

const COLUMN_GAP = 104;
/** A relationship has a mark at each end, and a longer name than a pipe. */
const ERD_COLUMN_GAP = 168;
const ROW_GAP = 40;
/** Of the area that separate groups are packed into: wide, since rows are seldom full. */
const ASPECT = 2.2;

/**
 * Lays the graph out from left to right. It gives each node's corner and, for an edge that passes columns on its way,
 * the point at which it passes each.
 */
export function arrange(nodes, edges) {
  const groups = groupsOf(nodes, edges).map(arrangeGroup);
  const area = groups.reduce((sum, { width, height }) => sum + (width + COLUMN_GAP) * (height + ROW_GAP), 0);
  const widest = Math.max(Math.sqrt(area * ASPECT), ...groups.map(({ width }) => width));
  const [corners, passes] = [new Map(), new Map()];
  let [left, top, bottom] = [0, 0, 0];
  for (const group of groups) {
    if (left > 0 && left + group.width > widest) [left, top] = [0, bottom + ROW_GAP];
    const shifted = ({ x, y }) => ({ x: snap(x + left), y: snap(y + top) });
    for (const [id, corner] of group.corners) corners.set(id, shifted(corner));
    for (const [id, points] of group.passes) passes.set(id, points.map(shifted));
    left += group.width + COLUMN_GAP;
    bottom = Math.max(bottom, top + group.height);
  }
  return { corners, passes };
}

/** The sets of nodes that edges join, largest first. Laid out together, they would make one tall column. */
function groupsOf(nodes, edges) {
  const groupOf = new Map(nodes.map((node) => [node.id, { nodes: [node], edges: [] }]));
  for (const { from, to } of edges) {
    const [kept, merged] = [groupOf.get(from), groupOf.get(to)];
    if (kept === merged) continue;
    kept.nodes.push(...merged.nodes);
    for (const { id } of merged.nodes) groupOf.set(id, kept);
  }
  for (const edge of edges) if (edge.from !== edge.to) groupOf.get(edge.from).edges.push(edge);
  return [...new Set(groupOf.values())].sort((a, b) => b.nodes.length - a.nodes.length);
}

function arrangeGroup({ nodes, edges }) {
  const [{ id: firstId, width, height }] = nodes;
  if (nodes.length === 1) return { width, height, corners: [[firstId, { x: 0, y: 0 }]], passes: [] };
  const ranksep = edges[0].fromRow === undefined ? COLUMN_GAP : ERD_COLUMN_GAP;
  const graph = new Graph().setGraph({ rankdir: 'LR', ranksep, nodesep: ROW_GAP, edgesep: 24 });
  // Where nothing else decides, dagre puts the last on top.
  const order = [...new Set([...edges.map(({ from }) => from), ...nodes.map(({ id }) => id)])].reverse();
  for (const node of order.map((id) => nodes.find((each) => each.id === id)))
    graph.setNode(`n${node.id}`, { width: node.width, height: node.height });
  // Edges between the same two nodes take one way.
  for (const { from, to, isLight } of edges.toReversed())
    graph.setEdge(`n${from}`, `n${to}`, { weight: isLight ? 1 : 3 });
  layout(graph, { useDynamic: false });
  const corners = nodes.map(({ id }) => {
    const placed = graph.node(`n${id}`);
    return [id, { x: placed.x - placed.width / 2, y: placed.y - placed.height / 2 }];
  });
  // Dagre gives a point in each column and in each gap between two.
  const inColumns = (points) => points.slice(1, -1).filter((_, at) => at % 2 === 1);
  const passes = edges.map(({ id, from, to }) => [id, inColumns(graph.edge(`n${from}`, `n${to}`).points)]);
  return { width: graph.graph().width, height: graph.graph().height, corners, passes };
}

/** Gives each `loose` node a free spot beside a neighbour, or else below them all, leaving the `placed` ones alone. */
export function fitIn(loose, placed, edges) {
  const standing = new Map(placed.map((node) => [node.id, node]));
  const waiting = new Set(loose);
  const beside = ({ id, width }) => {
    const source = standing.get(edges.find(({ from, to }) => to === id && standing.has(from))?.from);
    const target = standing.get(edges.find(({ from, to }) => from === id && standing.has(to))?.to);
    if (source) return { x: source.x + source.width + COLUMN_GAP, y: source.y };
    return target && { x: target.x - width - COLUMN_GAP, y: target.y };
  };
  while (waiting.size > 0) {
    const node = [...waiting].find(beside) ?? [...waiting][0];
    const others = [...standing.values()];
    const all = boundsOf(others);
    const { x, y } = beside(node) ?? { x: all.x, y: all.y + all.height + ROW_GAP };
    Object.assign(node, freeSpot({ ...node, x: snap(x), y: snap(y) }, others));
    standing.set(node.id, node);
    waiting.delete(node);
  }
}

/** The box's own corner if it is free, or else the first below it that is. */
export function freeSpot({ x, y, width, height }, others) {
  const box = { x, y, width, height };
  for (;;) {
    const obstacle = others.find((other) => overlaps(box, other, ROW_GAP / 2));
    if (!obstacle) return { x: box.x, y: box.y };
    box.y = snap(obstacle.y + obstacle.height + ROW_GAP);
  }
}
