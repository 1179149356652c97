import type { Request } from 'express';
import { z } from 'zod';
import type { Address, Edit } from '../model/objects.service.js';
import { UserError } from '../platform/user-error.js';
import { formField } from '../platform/web/fields.js';
import type { Form } from '../property-tab/declaration.js';
import { documentFromForm } from '../property-tab/form.js';
import { secretsFromForm } from '../property-tab/kinds/secret.js';

const STAMP = z.record(z.string(), z.string());

export interface PostedTab extends Edit {
  readonly domId: string | undefined;
}

export function postedTab(request: Request, { type }: Address): PostedTab {
  return {
    posted: documentFromForm(type.declaration, (request.body ?? {}) as Form),
    secrets: secretsFromForm(type.declaration, (request.body ?? {}) as Form),
    opened: stampIn(formField(request, '_opened')),
    confirmed: formField(request, '_confirmed').split(' '),
    domId: /^tab-\w+$/.exec(formField(request, '_tab'))?.[0],
  };
}

function stampIn(text: string): Edit['opened'] {
  try {
    return STAMP.parse(JSON.parse(text));
  } catch {
    throw new UserError('The form is incomplete. Close the tab and open it again.');
  }
}
