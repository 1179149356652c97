import { identityOf, present, type Draw, type Graph, type GraphEdge, type GraphNode } from '../diagram/graph.js';
import type { Picture } from '../diagram/picture.js';
import { tableStates, type TableState } from '../diagram/states.js';
import { auditAttributesOf } from '../engine/changes/audit-attributes.js';
import { readableAttributes, UID, type Attribute } from '../engine/model.js';
import { keysOf, resolve } from '../engine/relations/links.js';
import type { Definitions, TableDefinition } from '../model/definitions.js';
import { childTypesOf, typeOfTable } from '../model/object-types.js';
import type { Context } from '../platform/context.js';
import { counted } from '../platform/wording.js';
import { RELATIONSHIP_TYPE } from '../relationship/relationship.type.js';
import { typeName } from '../table/attribute-types.js';

/** Keys and foreign keys are always among them. */
const MOST_ROWS = 24;

export async function erdGraph(context: Context, model: Definitions, { tables }: Picture, draw: Draw): Promise<Graph> {
  const shown = new Set(tables.map(({ id }) => id));
  const states = await tableStates(context, model, tables);
  const all = [...model.tables.values()].flatMap(({ relationships }) => relationships);
  return {
    nodes: tables.map((table) => {
      const own = all.filter(({ tableId, targetId }) => tableId === table.id || targetId === table.id);
      const others = own.flatMap(({ tableId, targetId }) => [tableId, targetId ?? tableId]);
      const ends = own.flatMap((each) => [
        each.tableId === table.id ? each.foreignKeyId : null,
        each.targetId === table.id ? each.keyId : null,
      ]);
      const unseen = new Set(others.filter((id) => !shown.has(id))).size;
      return nodeOf(table, states.get(table.id) as TableState, { ends, unseen }, draw);
    }),
    edges: tables.flatMap((table) => edgesInto(model, table, shown, draw)),
  };
}

function nodeOf(
  table: TableDefinition,
  { records, problems }: TableState,
  { ends, unseen }: { ends: readonly (number | null)[]; unseen: number },
  draw: Draw,
): GraphNode {
  const { id, name } = table;
  const [audited, [key]] = [auditAttributesOf(table), keysOf(table)];
  const isKey = (attribute: Attribute): boolean => attribute.primaryKey || attribute === key;
  const matters = (attribute: Attribute): boolean => isKey(attribute) || ends.includes(attribute.id);
  const listed = readableAttributes(table).filter((each) => matters(each) || (each !== UID && !audited.has(each)));
  const kept = new Set([
    ...listed.filter(matters),
    ...listed.filter((each) => !matters(each)).slice(0, Math.max(0, MOST_ROWS - listed.filter(matters).length)),
  ]);
  const rows = listed
    .filter((attribute) => kept.has(attribute))
    .toSorted((a, b) => Number(isKey(b)) - Number(isKey(a)))
    .map((attribute) => ({
      ...{ id: attribute.id, name: attribute.name, type: typeName(attribute), isDisplayed: attribute.displayName },
      isKey: isKey(attribute),
      isForeign: table.relationships.some(({ foreignKeyId }) => foreignKeyId === attribute.id),
    }));
  const amount = records !== null && counted(records, 'record');
  const errors = problems.length > 0 && counted(problems.length, 'error');
  const beyond = unseen > 0 && `${counted(unseen, 'related table')} not shown`;
  return {
    ...{
      id,
      name,
      address: typeOfTable(table).address?.(table),
      look: present('entity', errors && 'faulty').join(' '),
    },
    label: present(name, amount, errors, beyond).join(', '),
    actions: present(
      amount && 'data',
      'properties',
      childTypesOf(typeOfTable(table)).includes(RELATIONSHIP_TYPE) && 'relate',
      beyond && 'neighbours',
      'remove',
    ),
    html: draw('diagram/erd-node', {
      ...identityOf(table),
      id,
      name,
      records,
      amount,
      errors,
      rows,
      unseen,
      beyond,
      more: listed.length - rows.length,
    }),
  };
}

function edgesInto(model: Definitions, table: TableDefinition, shown: ReadonlySet<number>, draw: Draw): GraphEdge[] {
  return table.relationships.flatMap((relationship) => {
    const { id, name, targetId, keyId, foreignKeyId } = relationship;
    if (targetId === null || !shown.has(targetId)) return [];
    const link = resolve(model, table, relationship);
    const problem = 'message' in link && link.message;
    const meaning =
      'message' in link
        ? link.message
        : `${link.foreignKey.name} of ${table.name} names ${link.key.name} of ${link.target.name}`;
    const label = `Relationship ${name}: ${meaning}`;
    return {
      ...{ id, name, label, from: targetId, to: table.id, fromRow: keyId ?? UID.id, toRow: foreignKeyId ?? UID.id },
      look: present('relation', problem && 'faulty').join(' '),
      actions: ['properties', 'delete'],
      html: draw('diagram/edge', { name, label, problem }),
    };
  });
}
