import { Injectable } from '@nestjs/common';
import { audit } from '../platform/audit/audit.js';
import { inTransaction, requirePrivilege, type Context } from '../platform/context.js';
import { findNamed } from '../platform/names.js';
import { SecretsService, type SecretState } from '../platform/secrets/secrets.service.js';
import { NotFoundError, UserError } from '../platform/user-error.js';
import { nounOf } from '../property-tab/declaration.js';
import { checkedSecret, secretFieldsOf, secretSlot, type TypedSecrets } from '../property-tab/kinds/secret.js';
import { byName, type ModelObject } from './definitions.js';
import { ModelService } from './model.service.js';
import { privilegeFor, type ObjectType } from './object-type.js';
import { rootsOf } from './object-types.js';
import { FILE_TYPES } from './registry.js';

export interface SecretHolder {
  readonly type: ObjectType;
  readonly object: ModelObject;
}

/** Changes objects' secret fields. The audit says that one changed, and nothing of its value. */
@Injectable()
export class SecretFieldsService {
  constructor(
    private readonly model: ModelService,
    private readonly secrets: SecretsService,
  ) {}

  save(context: Context, { type, object }: SecretHolder, typed: TypedSecrets): Promise<void> {
    const { declaration } = type;
    return inTransaction(context, async (saving) => {
      for (const { property, label } of secretFieldsOf(declaration)) {
        const secret = typed[property];
        if (secret === undefined) continue;
        requirePrivilege(context, privilegeFor(type));
        await this.secrets.store(saving.db, secretSlot(declaration, object, property), secret);
        await audit(saving, {
          kind: 'configuration',
          objectType: declaration.name,
          objectId: object.id,
          objectName: object.name,
          summary: `${secret ? 'Set' : 'Removed'} the ${label.toLowerCase()} of ${nounOf(declaration)} ${object.name}`,
        });
      }
    });
  }

  /** Sets the secret of the object with this name. `typeName` settles it where two types have one. Empty removes it. */
  async saveNamed(context: Context, name: string, typeName: string | undefined, text: string): Promise<void> {
    const model = await this.model.current(context);
    const holders = FILE_TYPES.filter(({ declaration }) => declaration.name === (typeName ?? declaration.name)).flatMap(
      (type) => {
        const [[field], object] = [secretFieldsOf(type.declaration), findNamed(byName(rootsOf(type, model)), name)];
        return field && object ? { type, object, field } : [];
      },
    );
    const [holder, other] = holders;
    if (!holder) throw new NotFoundError(`Nothing that has a password is named "${name}".`);
    if (other) {
      const options = holders.map(({ type }) => `--type ${type.declaration.name}`);
      throw new UserError(`Several objects are named "${name}". Add ${options.join(' or ')}.`);
    }
    const { property, label } = holder.field;
    await this.save(context, holder, { [property]: text === '' ? null : checkedSecret(label, text) });
  }

  /** By property, for a tab. */
  async states({ db }: Context, { type: { declaration }, object }: SecretHolder): Promise<Record<string, SecretState>> {
    const states: Record<string, SecretState> = {};
    for (const { property } of secretFieldsOf(declaration))
      states[property] = await this.secrets.state(db, secretSlot(declaration, object, property));
    return states;
  }

  forget({ db }: Context, objectId: number): Promise<void> {
    return this.secrets.forget(db, objectId);
  }
}
