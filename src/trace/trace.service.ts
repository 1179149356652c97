import { Injectable } from '@nestjs/common';
import { valuesOf, type Pairs } from '../changes/changes.service.js';
import { versionsMatching } from '../engine/changes/matching.js';
import { readableAttributes, type Model, type Table } from '../engine/model.js';
import { select } from '../engine/reading/selection.js';
import type { Range } from '../engine/storage/pin.js';
import type { Address } from '../engine/trace/step.js';
import { Tracer } from '../engine/trace/trace.js';
import { growTree, type Tree } from '../engine/trace/tree.js';
import { tableWithId } from '../model/definitions.js';
import { ModelService } from '../model/model.service.js';
import type { Context } from '../platform/context.js';
import { findNamed, suggestion } from '../platform/names.js';
import { UserError } from '../platform/user-error.js';
import { formatCount } from '../platform/wording.js';

export interface TreeRequest {
  readonly attribute?: string;
  readonly depth: number;
  /** How many of each pipe's records are listed for a record. */
  readonly limit: number;
  /** Where the page of one of the first record's pipes starts. */
  readonly page?: { readonly pipe: string; readonly offset: number };
}

@Injectable()
export class TraceService {
  constructor(private readonly model: ModelService) {}

  /** The one record that has these values. */
  async find(context: Context, tableId: number, where: Pairs, range?: Range): Promise<Address> {
    const model = await this.model.current(context);
    const table = tableWithId(model, tableId);
    if (table.storageType === 'inMemory')
      throw new UserError(`${table.name} is In Memory, so it stores no records. Trace a table that reads it.`);
    const { pinned } = await select(context, table, { range });
    const [version = 0, ...others] = await versionsMatching(
      context.db,
      model,
      table,
      pinned,
      valuesOf(table, where),
      'there is nothing to trace',
    );
    if (others.length === 0) return { tableId, version };
    throw new UserError(
      `At least ${formatCount(others.length + 1)} records of ${table.name} have those values, and a trace starts from one. Name another attribute too, such as UID.`,
    );
  }

  async tree(context: Context, address: Address, request: TreeRequest): Promise<{ model: Model; tree: Tree }> {
    const model = await this.model.current(context);
    const tracer = new Tracer(context, model);
    const record = await tracer.open(address);
    const attributeId = attributeNamed(tableWithId(model, address.tableId), request.attribute);
    const first = { attributeId, size: request.limit };
    let { step } = await tracer.follow(record, first);
    if (request.page) {
      const { pipe, offset } = request.page;
      const pipes = step.inputs.map(({ pipe: name, pipeId }) => ({ name, pipeId }));
      const pipeId = findNamed(pipes, pipe)?.pipeId;
      if (pipeId === undefined) throw new UserError(`No pipe "${pipe}" went into this record.`);
      ({ step } = await tracer.follow(record, { ...first, page: { pipeId, offset } }));
    }
    return { model, tree: await growTree(tracer, step, request.depth, first) };
  }
}

function attributeNamed(table: Table, name: string | undefined): number | undefined {
  if (name === undefined) return undefined;
  const attributes = [...table.attributes, ...readableAttributes(table)];
  const attribute = findNamed(attributes, name);
  if (attribute) return attribute.id;
  const names = attributes.map((each) => each.name);
  throw new UserError(`${table.name} has no attribute "${name}".${suggestion(name, names)}`);
}
