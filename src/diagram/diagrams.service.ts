import { Injectable } from '@nestjs/common';
import { analysisGraph, type Watching } from '../analysis-model/analysis-graph.js';
import { erdGraph } from '../erd/erd-graph.js';
import { byName, tableWithId, type Definitions, type DiagramDefinition } from '../model/definitions.js';
import { withObject } from '../model/locate.js';
import { ModelService } from '../model/model.service.js';
import { ObjectsService } from '../model/objects.service.js';
import { inTransaction, requirePrivilege, type Context } from '../platform/context.js';
import { requirePermission, viewable } from '../platform/permissions.js';
import { UserError } from '../platform/user-error.js';
import { formatCount } from '../platform/wording.js';
import { MOST_SHOWN, positionsFor } from './diagram.declaration.js';
import type { Position } from './diagram.entity.js';
import type { Draw, Graph } from './graph.js';
import { ANALYSIS, diagramWithId, ERD, type DiagramKind } from './kinds.js';
import { around, pictureOf, upstream, type Choice, type Picture } from './picture.js';

type Layout = Pick<DiagramDefinition, 'tableIds' | 'positions'>;

/** Reads diagrams, and changes what they show and where. Each change builds on the diagram as it then is, so none conflicts. */
@Injectable()
export class DiagramsService {
  constructor(
    private readonly model: ModelService,
    private readonly objects: ObjectsService,
  ) {}

  async open(
    context: Context,
    choice: Choice,
  ): Promise<Picture & { model: Definitions; others: readonly DiagramDefinition[] }> {
    requirePrivilege(context, 'design');
    const model = await this.model.current(context);
    const picture = pictureOf(model, choice);
    if (picture.saved) requirePermission(context, 'view', picture.saved);
    const { actor } = context;
    return {
      ...picture,
      tables: viewable(actor, picture.tables),
      model,
      others: viewable(actor, byName(choice.kind.diagrams(model))),
    };
  }

  async graph(context: Context, choice: Choice, watching: Watching, draw: Draw): Promise<Graph & { title: string }> {
    const { model, ...picture } = await this.open(context, choice);
    const graph = await (choice.kind === ERD
      ? erdGraph(context, model, picture, draw)
      : analysisGraph(context, model, picture, watching, draw));
    const corners = new Map(picture.saved?.positions.map(({ tableId, x, y }) => [tableId, [x, y] as const]));
    const nodes = graph.nodes.map((node) => ({ ...node, position: corners.get(node.id) }));
    return { ...graph, nodes, title: picture.title };
  }

  /** Gives its id. */
  create(context: Context, { type }: DiagramKind, name: string, { tableIds, positions }: Layout): Promise<number> {
    return inTransaction(context, async (own) => {
      const model = await this.model.current(own);
      const tables = tableIds.flatMap((id) => model.tables.get(id)?.name ?? []);
      const id = await this.objects.save(
        own,
        { type, id: null, tableId: null },
        { posted: { name, tables }, opened: {} },
      );
      if (positions.length > 0) await this.place(own, id, positions);
      return id;
    });
  }

  /** `withNeighbours` also adds all that feeds it, or on an ERD the tables that it is related to. */
  add(context: Context, id: number, tableId: number, withNeighbours = false): Promise<void> {
    return this.change(context, id, ({ tableIds }, model, kind) => {
      const table = tableWithId(model, tableId);
      if (!kind.suits(table)) throw new UserError(`${table.name} stores no records, so it cannot be in an ERD.`);
      const added = withNeighbours ? (kind === ANALYSIS ? upstream : around)(model, kind, table) : [table];
      const all = new Set([...tableIds, ...added.map((each) => each.id)]);
      if (all.size > MOST_SHOWN)
        throw new UserError(`A diagram can show up to ${formatCount(MOST_SHOWN)} tables. Make another for these.`);
      return { tableIds: [...all] };
    });
  }

  /** The tables stay in the model. */
  remove(context: Context, id: number, removedIds: readonly number[]): Promise<void> {
    return this.change(context, id, ({ tableIds }) => ({
      tableIds: tableIds.filter((each) => !removedIds.includes(each)),
    }));
  }

  /** `others` are for the tables that have no position yet. */
  place(context: Context, id: number, moved: readonly Position[], others: readonly Position[] = []): Promise<void> {
    return this.change(context, id, ({ positions }) => ({ positions: [...others, ...positions, ...moved] }), true);
  }

  /** It is audited, unlike a drag, so that the positions can be restored. */
  arrange(context: Context, id: number): Promise<void> {
    return this.change(context, id, () => ({ positions: [] }));
  }

  private async change(
    context: Context,
    id: number,
    edit: (diagram: DiagramDefinition, model: Definitions, kind: DiagramKind) => Partial<Layout>,
    quiet?: true,
  ): Promise<void> {
    await this.model.change(context, {
      quiet,
      publish: 'later',
      edit: (model) => {
        const { kind, diagram } = diagramWithId(model, id);
        const edited = { ...diagram, ...edit(diagram, model, kind) };
        const whole: DiagramDefinition = { ...edited, positions: positionsFor(edited.tableIds, edited.positions) };
        return Promise.resolve({ model: withObject(model, kind.type, whole) });
      },
    });
  }
}
