import type { TableDefinition } from '../model/definitions.js';
import { typeOfTable } from '../model/object-types.js';
import { summaryOf } from '../records/table-summary.js';

/** What the canvas's script needs of a node or an edge. */
interface Item {
  readonly id: number;
  readonly name: string;
  /** What a screen reader says. */
  readonly label: string;
  /** What its badge says when it is pointed at, for those who come by keyboard. */
  readonly remark?: string | null;
  /** Words that the style sheet knows. */
  readonly look: string;
  /** The buttons of its hover bar. */
  readonly actions: readonly string[];
  readonly isStatic?: boolean;
  readonly html: string;
}

export interface GraphNode extends Item {
  /** Where Show Data leads. */
  readonly address?: string;
  readonly position?: readonly [number, number];
}

export interface GraphEdge extends Item {
  readonly from: number;
  readonly to: number;
  /** On an ERD, the attributes that it joins. */
  readonly fromRow?: number;
  readonly toRow?: number;
  /** The layout need not keep it straight. */
  readonly isLight?: boolean;
}

export interface Graph {
  readonly nodes: readonly GraphNode[];
  readonly edges: readonly GraphEdge[];
  readonly run?: { readonly id: number; readonly isGoing: boolean; readonly progress: number; readonly html: string };
}

export type Draw = (template: string, data: object) => string;

/** Those that are text. */
export function present(...words: (string | false | null | undefined)[]): string[] {
  return words.filter((word): word is string => Boolean(word));
}

/** A table's type and icon, whatever its kind. */
export function identityOf(table: TableDefinition): { kind: string; icon: string } {
  const { label, icon } = typeOfTable(table).declaration;
  if (table.kind !== 'table') return { kind: label, icon };
  const summary = summaryOf(table);
  return { kind: summary.computed ? summary.kind : label, icon: summary.icon };
}
