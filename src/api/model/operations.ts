import { z } from 'zod';
import { ModelFileService, type ApplyOptions } from '../../model-file/model-file.service.js';
import { planOf } from '../../model-file/plan.js';
import { entryOf } from '../../model-file/write.js';
import { describeLoss, type ShownLoss } from '../../model/data-loss.js';
import type { Definitions } from '../../model/definitions.js';
import type { Difference } from '../../model/differences.js';
import { ModelService } from '../../model/model.service.js';
import { fileKeyOf, privilegeFor, type ObjectType } from '../../model/object-type.js';
import { ObjectsService } from '../../model/objects.service.js';
import { CHILD_TYPES, FILE_TYPES } from '../../model/registry.js';
import { capitalised } from '../../platform/wording.js';
import { nounOf, type Document } from '../../property-tab/declaration.js';
import { asWritten, readText } from '../json.js';
import { JSON_TYPE } from '../openapi.js';
import { operation, type Call, type OperationGroup } from '../operation.js';
import { FIELD_CHANGE } from '../operations/audit.js';
import { flag } from '../schemas.js';
import { objectNamed, objectsIn, type Collection } from './find.js';
import { writeObject } from './write.js';

const YAML = 'application/yaml';

const ALLOW_DATA_LOSS = { allowDataLoss: flag('Without it, a change that would lose stored values is refused.') };
const APPLYING = z.strictObject({ dryRun: flag('Says what would change, and changes nothing.'), ...ALLOW_DATA_LOSS });

const PLAN = z
  .object({
    dryRun: z.boolean(),
    changes: z.array(
      z.object({
        action: z.enum(['create', 'change', 'delete']),
        type: z.string(),
        name: z.string(),
        table: z.string().nullable().describe('The table that it belongs to.'),
        fields: z.array(FIELD_CHANGE),
      }),
    ),
    warnings: z.array(z.string()).describe('The stored values that are lost, and what a tab would ask you to confirm.'),
  })
  .meta({ id: 'Plan' });

const WHOLE_FILE = z.looseObject({}).meta({ id: 'model-file' });

export const MODEL_FILE = [
  operation({
    id: 'dumpModel',
    method: 'GET',
    path: '/model',
    needs: 'design',
    summary: 'Download the model file',
    reply: [YAML],
    async perform({ services, context, response }) {
      response.type(YAML).send(await services.get(ModelFileService).dump(context));
    },
  }),
  operation({
    id: 'applyModel',
    method: 'POST',
    path: '/model',
    needs: 'design',
    summary: 'Apply a model file',
    description: 'Its objects are created or replaced, and published, all or nothing. Others are left alone.',
    query: APPLYING,
    receives: { [YAML]: WHOLE_FILE, [JSON_TYPE]: WHOLE_FILE },
    reply: PLAN,
    async perform(call) {
      const text = await readText(call.request, call.response);
      const files = call.services.get(ModelFileService);
      return planned(call, (options) => files.apply(call.context, text, 'The model file', options));
    },
  }),
];

export const MODEL_OBJECTS = [...FILE_TYPES, ...CHILD_TYPES].map(operationsOf);

function operationsOf(type: ObjectType): OperationGroup {
  const { declaration, list } = type;
  const [key, noun, needs] = [list?.key ?? fileKeyOf(type), nounOf(declaration), privilegeFor(type)];
  const path = list ? `/model/tables/:table/${key}` : `/model/${key}`;
  const one = { path: `${path}/:name`, needs };
  const title = capitalised(key);
  const singular = title.slice(0, -1);
  const document = z.looseObject({}).meta({ id: declaration.name });
  const collection = ({ part, context: { actor } }: Call): Collection => ({
    actor,
    type,
    tableName: list && part('table'),
  });
  const write = (call: Call<ApplyOptions>, replaces?: string): Promise<object> => {
    const given = { ...(replaces !== undefined && { name: replaces }), ...(asWritten(call.body) as Document) };
    return planned(call, (options) => writeObject(call, { ...collection(call), document: given, replaces }, options));
  };
  const operations = [
    operation({
      ...{ id: `list${title}`, method: 'GET', path, needs, summary: `List every ${noun}${list ? ' of a table' : ''}` },
      reply: z.object({ [key]: z.array(document) }),
      async perform(call) {
        const model = await modelOf(call);
        return { [key]: objectsIn(model, collection(call)).map((each) => entryOf(model, each)) };
      },
    }),
    operation({
      ...{ id: `create${singular}`, method: 'POST', path, needs, summary: `Create the ${noun}` },
      ...{ query: APPLYING, body: document, reply: PLAN },
      perform: (call) => write(call),
    }),
    operation({
      ...{ id: `get${singular}`, method: 'GET', ...one, summary: `Read the ${noun}`, reply: document },
      async perform(call) {
        const model = await modelOf(call);
        return entryOf(model, objectNamed(model, collection(call), call.part('name')));
      },
    }),
    operation({
      ...{ id: `replace${singular}`, method: 'PUT', ...one, summary: `Replace or rename the ${noun}` },
      description: 'What the document leaves out goes back to its default, apart from Access Permissions.',
      ...{ query: APPLYING, body: document, reply: PLAN },
      perform: async (call) =>
        write(call, objectNamed(await modelOf(call), collection(call), call.part('name')).object.name),
    }),
    operation({
      ...{ id: `delete${singular}`, method: 'DELETE', ...one, summary: `Delete the ${noun}` },
      query: z.strictObject(ALLOW_DATA_LOSS),
      reply: z.object({ deleted: z.string() }),
      async perform(call) {
        const { id, name } = objectNamed(await modelOf(call), collection(call), call.part('name')).object;
        await call.services.get(ObjectsService).remove(call.context, id, call.query.allowDataLoss ? 'any' : []);
        return { deleted: name };
      },
    }),
  ];
  return { name: `Model: ${declaration.label}`, operations };
}

function modelOf({ services, context }: Call): Promise<Definitions> {
  return services.get(ModelService).current(context);
}

async function planned(
  call: Call<ApplyOptions>,
  change: (options: ApplyOptions) => Promise<Difference[]>,
): Promise<object> {
  const [before, losses] = [await modelOf(call), [] as ShownLoss[]];
  const differences = await change({ ...call.query, onLosses: (found) => losses.push(...found) });
  return {
    dryRun: call.query.dryRun ?? false,
    changes: differences.map(({ action, type, root, object, changes }) => ({
      ...{ action, type: type.declaration.name, name: object.name, table: type.list ? root.name : null },
      fields: changes.map(({ label, from, to }) => ({ label, from, to })),
    })),
    warnings: [...losses.map(describeLoss), ...planOf(before, differences).risks],
  };
}
