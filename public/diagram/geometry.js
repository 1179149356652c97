// A box is { x, y, width, height }, in the diagram's own units.

/** Dragged nodes snap to this. */
export const GRID = 8;

export const snap = (value) => Math.round(value / GRID) * GRID;
export const clamp = (value, least, most) => Math.min(most, Math.max(least, value));
export const centreOf = ({ x, y, width, height }) => ({ x: x + width / 2, y: y + height / 2 });

export function boundsOf(boxes) {
  const [x, y] = [Math.min(...boxes.map((box) => box.x)), Math.min(...boxes.map((box) => box.y))];
  const right = Math.max(...boxes.map((box) => box.x + box.width));
  const bottom = Math.max(...boxes.map((box) => box.y + box.height));
  return { x, y, width: right - x, height: bottom - y };
}

export function overlaps(a, b, gap = 0) {
  return (
    a.x < b.x + b.width + gap && b.x < a.x + a.width + gap && a.y < b.y + b.height + gap && b.y < a.y + a.height + gap
  );
}
