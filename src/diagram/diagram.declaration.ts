import { z } from 'zod';
import { OBJECT_PERMISSIONS } from '../permissions/sections.js';
import { formatCount } from '../platform/wording.js';
import { AUDIT_SUMMARY, DESCRIPTION, IN_APPLICATION, nameField } from '../property-tab/common.js';
import type { Declaration, FieldKind } from '../property-tab/declaration.js';
import { posted, postedList } from '../property-tab/kinds/posted.js';
import { idOfNamed, nameOfId, optionsOf, unlessEmpty } from '../property-tab/kinds/references.js';
import { TEXT } from '../property-tab/kinds/simple.js';
import type { Position } from './diagram.entity.js';

export const MOST_SHOWN = 500;
export const FARTHEST = 999_999;

const membersKind: FieldKind<number[], string[]> = {
  widget: 'diagram/widgets/members',
  takes: 'a list of names of tables, collectors or exporters',
  schema: z
    .array(TEXT, { error: 'must be a list of names, such as [Invoices, Payments].' })
    .max(MOST_SHOWN, `can have up to ${formatCount(MOST_SHOWN)}.`),
  resolve: (names, { tables }) => [...new Set(names.map((name) => idOfNamed('table', tables, name)))],
  write: (ids, references) => ids.map((id) => references.table(id)?.name ?? ''),
  fromForm: (form, key) => unlessEmpty(postedList(form, key).filter(Boolean)),
  view(names = [], { tables }) {
    const shown = new Set(names);
    return {
      names,
      options: optionsOf(
        tables.filter(({ name }) => !shown.has(name)),
        undefined,
      ),
    };
  },
  summary: (names) => names.join(', '),
  // The chosen table is already in the posted list.
  editRows: (names = []) => names,
  ids: (ids) => ids,
  without: (ids, gone) => ids.filter((id) => id !== gone),
};

const CORNER = TEXT.refine(
  (text) => /^-?\d{1,6}, *-?\d{1,6}$/.test(text),
  'must each be two whole numbers, such as "320, 96".',
);
const POSITIONS = z.record(z.string(), CORNER, {
  error: 'must give a place for each name, such as { Invoices: "320, 96" }.',
});

/** A tab posts them back as it got them, so a drag meanwhile is no conflict. */
const positionsKind: FieldKind<Position[], Record<string, string>> = {
  widget: 'diagram/widgets/positions',
  takes: 'a top left corner for each name, such as `{ Invoices: "320, 96" }`',
  schema: POSITIONS,
  resolve: (corners, { tables }) =>
    Object.entries(corners).map(([name, corner]) => {
      const [x = 0, y = 0] = corner.split(',').map((part) => Number(part) || 0);
      return { tableId: idOfNamed('table', tables, name), x, y };
    }),
  write: (positions, { tables }) =>
    Object.fromEntries(positions.map(({ tableId, x, y }) => [nameOfId(tables, tableId), `${x}, ${y}`])),
  fromForm: (form, key) => (posted(form, key) ? Object.fromEntries(new URLSearchParams(posted(form, key))) : undefined),
  view: (corners = {}) => ({ placed: Object.keys(corners).length, value: new URLSearchParams(corners).toString() }),
  summary: (corners) =>
    Object.entries(corners)
      .map(([name, corner]) => `${name} (${corner})`)
      .join(', '),
  ids: (positions) => positions.map(({ tableId }) => tableId),
  without: (positions, gone) => positions.filter(({ tableId }) => tableId !== gone),
};

/** One for each of the tables that has any, in the tables' order. A later one wins. */
export function positionsFor(tableIds: readonly number[], positions: readonly Position[]): Position[] {
  const byTable = new Map(positions.map((position) => [position.tableId, position]));
  return tableIds.flatMap((id) => byTable.get(id) ?? []);
}

export function diagramDeclaration(
  identity: Pick<Declaration, 'name' | 'label' | 'icon'>,
  tablesHelp: string,
): Declaration {
  return {
    ...identity,
    sections: [
      IN_APPLICATION,
      { title: 'Basic Settings', fields: [nameField('What the diagram is a picture of.'), DESCRIPTION] },
      {
        title: 'Diagram',
        fields: [
          { property: 'tableIds', label: 'Tables', help: tablesHelp, kind: membersKind, default: [] },
          {
            property: 'positions',
            label: 'Positions',
            help: 'Where tables were dragged to. The others are laid out automatically.',
            kind: positionsKind,
            default: [],
          },
        ],
      },
      OBJECT_PERMISSIONS,
      AUDIT_SUMMARY,
    ],
    toObject: (values) => ({
      ...values,
      positions: positionsFor((values.tableIds ?? []) as number[], (values.positions ?? []) as Position[]),
    }),
  };
}
