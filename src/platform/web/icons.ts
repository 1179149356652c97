import { readFileSync } from 'node:fs';
import { packageFile } from './folders.js';

const drawn = new Map<string, string>();

/** A Lucide icon as inline SVG. It is decoration: the text or label beside it carries the meaning. */
export function iconSvg(name: string): string {
  let svg = drawn.get(name);
  if (svg === undefined) {
    if (!/^[a-z0-9-]+$/.test(name)) throw new Error(`Not an icon's name: ${name}`);
    const source = readFileSync(packageFile(`lucide-static/icons/${name}.svg`), 'utf8');
    const shapes = source.slice(source.indexOf('>', source.indexOf('<svg')) + 1).replace(/\n\s*/g, '');
    svg = `<svg class="icon" viewBox="0 0 24 24" aria-hidden="true">${shapes}`;
    drawn.set(name, svg);
  }
  return svg;
}
