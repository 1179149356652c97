import { ModelService } from '../../model/model.service.js';
import { documentOf } from '../../model/documents.js';
import { SYSTEM_TYPE } from '../../system/system.type.js';
import { ObjectsService } from '../../model/objects.service.js';
import { suggestion } from '../../platform/names.js';
import { UserError } from '../../platform/user-error.js';
import { fieldsOf, keyOf } from '../../property-tab/declaration.js';
import { summaryOf } from '../../property-tab/document.js';
import { stampOf } from '../../property-tab/form.js';
import { SYSTEM } from '../../system/system.declaration.js';
import { withApplication } from '../application.js';
import { print, say } from '../terminal.js';

export async function config(key: string | undefined, value: string | undefined): Promise<void> {
  const fields = fieldsOf(SYSTEM);
  const field = fields.find((each) => keyOf(each).toLowerCase() === key?.toLowerCase());
  if (key !== undefined && !field) {
    const keys = fields.map(keyOf);
    throw new UserError(`There is no setting "${key}".${suggestion(key, keys)} The settings are:`, keys);
  }
  await withApplication(async ({ services, context }) => {
    const model = await services.get(ModelService).current(context);
    const saved = documentOf(model, { type: SYSTEM_TYPE, root: model.system, object: model.system });
    if (!field) {
      for (const each of fields) print(`${keyOf(each)}: ${summaryOf(each, saved)}`.trim());
    } else if (value === undefined) {
      print(summaryOf(field, saved));
    } else {
      const written = Array.isArray(field.default) ? value.split(/[\s,]+/).filter(Boolean) : value;
      const edit = { posted: { ...saved, [keyOf(field)]: written }, opened: stampOf(SYSTEM, saved) };
      await services.get(ObjectsService).save(context, { type: SYSTEM_TYPE, id: model.system.id }, edit);
      say(`${field.label} is saved.`);
    }
  });
}
