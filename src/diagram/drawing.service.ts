import { Injectable } from '@nestjs/common';
import { readableAttributes, type Attribute, type Pipe } from '../engine/model.js';
import { keysOf, resolve } from '../engine/relations/links.js';
import { tableWithId, type Definitions, type TableDefinition } from '../model/definitions.js';
import { locate } from '../model/locate.js';
import { ModelService } from '../model/model.service.js';
import type { ObjectType } from '../model/object-type.js';
import { ObjectsService } from '../model/objects.service.js';
import { PIPE_TYPE } from '../pipe/pipe.type.js';
import { inTransaction, type Context } from '../platform/context.js';
import { findNamed } from '../platform/names.js';
import { NotFoundError, UserError } from '../platform/user-error.js';
import { fieldsOf, type Document } from '../property-tab/declaration.js';
import { stampOf } from '../property-tab/form.js';
import { RELATIONSHIP_TYPE } from '../relationship/relationship.type.js';
import { DiagramsService } from './diagrams.service.js';

/** An attribute at which a drag on an ERD began or ended. */
export interface End {
  readonly tableId: number;
  readonly attributeId: number;
}

/** Leaves room in a name for a number. */
const LONGEST_STEM = 120;

/** What is made or changed on a canvas. Each goes the way that its tab would, and gives the object's id. */
@Injectable()
export class DrawingService {
  constructor(
    private readonly model: ModelService,
    private readonly objects: ObjectsService,
    private readonly diagrams: DiagramsService,
  ) {}

  /** A table of any kind, on the diagram and with a pull pipe from the source, where those are given. */
  table(
    context: Context,
    type: ObjectType,
    name: string,
    { diagramId, sourceId }: { diagramId?: number; sourceId?: number },
  ): Promise<number> {
    return inTransaction(context, async (own) => {
      const id = await this.create(own, type, null, { ...type.proposal?.([]), name });
      if (sourceId !== undefined) await this.pipe(own, sourceId, id, 'pull');
      if (diagramId !== undefined) await this.diagrams.add(own, diagramId, id);
      return id;
    });
  }

  async pipe(context: Context, sourceId: number, targetId: number, type: Pipe['type']): Promise<number> {
    const model = await this.model.current(context);
    const [source, target] = [tableWithId(model, sourceId), tableWithId(model, targetId)];
    return this.create(context, PIPE_TYPE, targetId, {
      ...PIPE_TYPE.proposal?.(target.pipes),
      from: source.name,
      type,
    });
  }

  /** The drag may go either way. Where both ends are keys, it began at the one that is referred to. */
  async relationship(context: Context, from: End, to: End): Promise<number> {
    const model = await this.model.current(context);
    const [first, second] = [endOf(model, from), endOf(model, to)];
    const isKey = ({ table, attribute }: typeof first): boolean => keysOf(table).includes(attribute);
    const [key, foreign] = isKey(second) && !isKey(first) ? [second, first] : [first, second];
    const { table } = foreign;
    const name = freeName(key.table.name, table.relationships);
    const link = resolve(model, table, {
      id: 0,
      name,
      foreignKeyId: foreign.attribute.id,
      targetId: key.table.id,
      keyId: key.attribute.id,
    });
    if ('message' in link) throw new UserError(`No relationship was made. ${link.message}`);
    const document = { name, foreignKey: link.foreignKey.name, refersTo: link.target.name, key: link.key.name };
    return this.create(context, RELATIONSHIP_TYPE, table.id, document);
  }

  async setStatic(context: Context, id: number, isStatic: boolean): Promise<number> {
    const { type, object } = locate(await this.model.current(context), id);
    if (!fieldsOf(type.declaration).some(({ property }) => property === 'static'))
      throw new UserError(`${object.name} cannot be Static.`);
    // As a tab in which only this was changed.
    const opened = stampOf(type.declaration, { static: !isStatic });
    return this.objects.save(context, { type, id }, { posted: { static: isStatic }, opened });
  }

  private create(context: Context, type: ObjectType, tableId: number | null, posted: Document): Promise<number> {
    return this.objects.save(context, { type, id: null, tableId }, { posted, opened: {} });
  }
}

function endOf(model: Definitions, { tableId, attributeId }: End): { table: TableDefinition; attribute: Attribute } {
  const table = tableWithId(model, tableId);
  const attribute = readableAttributes(table).find(({ id }) => id === attributeId);
  if (!attribute) throw new NotFoundError(`That attribute is no longer in ${table.name}.`);
  return { table, attribute };
}

function freeName(wanted: string, siblings: readonly { readonly name: string }[]): string {
  const stem = [...wanted].slice(0, LONGEST_STEM).join('');
  for (let number = 1; ; number++) {
    const name = number === 1 ? stem : `${stem} ${number}`;
    if (!findNamed(siblings, name)) return name;
  }
}
