import { z } from 'zod';
import { groupFor } from '../access/roles.js';
import { findNamed } from '../platform/names.js';
import { flag } from '../property-tab/common.js';
import type { Field, FieldKind, Section } from '../property-tab/declaration.js';
import { postedList } from '../property-tab/kinds/posted.js';
import { idOfNamed } from '../property-tab/kinds/references.js';
import { TEXT } from '../property-tab/kinds/simple.js';
import type { Audience } from './audience.js';

const TITLE = 'Access Permissions';

/** `everyone` labels its check box. */
function audienceKind(everyone: string): FieldKind<Audience, 'all' | string[]> {
  return {
    widget: 'permissions/audience',
    takes: '`all`, or a list of group names',
    schema: z.union([z.literal('all'), z.array(TEXT)], {
      error: 'must be all, or a list of groups such as [Finance].',
    }),
    resolve: (written, references): Audience => {
      if (written === 'all') return written;
      const ids = written.map((name) => idOfNamed('group', references.roots('group'), name));
      return [...new Set(ids)].sort((a, b) => a - b);
    },
    write: (audience, references) =>
      audience === 'all'
        ? audience
        : references.roots('group').flatMap(({ id, name }) => (audience.includes(id) ? name : [])),
    fromForm: (form, key): 'all' | string[] | undefined => {
      if (!(key in form)) return undefined;
      return postedList(form, key).includes('on') ? 'all' : postedList(form, `${key}.group`);
    },
    view: (written = 'all', references): object => {
      const chosen = written === 'all' ? [] : written.map((name) => ({ name }));
      const groups = references.roots('group').filter(({ name }) => name !== groupFor('Administrator'));
      // One that is chosen stays in the list, even if it has gone meanwhile, so that it can be unticked.
      const offered = [...groups, ...chosen.filter(({ name }) => !findNamed(groups, name))];
      return {
        everyone,
        isAll: written === 'all',
        groups: offered.map(({ name }) => ({ name, checked: findNamed(chosen, name) !== undefined })),
      };
    },
    summary: (written) => (written === 'all' ? 'All users' : written.join(', ') || 'Administrators only'),
  };
}

function viewedBy(help: string, everyone: string): Field {
  return { property: 'viewedBy', label: 'Viewed By', help, kind: audienceKind(everyone), default: 'all' };
}

function changedBy(help: string): Field {
  const kind = audienceKind('All Users Can Change It');
  return { property: 'changedBy', label: 'Changed By', help, kind, default: 'all' };
}

function section(...fields: Field[]): Section {
  return { title: TITLE, folded: true, fields, footer: 'permissions/inherited' };
}

const DATA = [
  viewedBy('Who sees it and its records, and those of the tables that read it.', 'All Users Can View Data'),
  changedBy('Who, as far as their role allows, changes it or its records, runs it and rolls it back.'),
];

/** For a kind of table. */
export const DATA_PERMISSIONS = section(...DATA);

export const TABLE_PERMISSIONS = section(
  ...DATA,
  flag(
    'followsInputs',
    'Follows Inputs',
    'Only those who may view all its inputs can view it. Untick it to share a result, such as totals, more widely.',
    { default: true },
  ),
);

export const APPLICATION_PERMISSIONS = section(
  viewedBy('Who sees anything in it. Each object can narrow that.', 'All Users Can View Data'),
  changedBy('Who, as far as their role allows, changes it or anything in it, records included.'),
);

export const VIEW_PERMISSIONS = section(
  viewedBy(
    'Who, of those who may view its table, opens it. To keep records from people, restrict the table.',
    'All Users Can View Data',
  ),
  changedBy('Which Designers, of those who may change its table, change its definition.'),
);

export const ACTION_PERMISSIONS = section(
  viewedBy(
    'Who sees its button and runs it. They must also be allowed to change the tables that it writes.',
    'All Users Can Run It',
  ),
  changedBy('Which Designers, of those who may change its table, change its definition.'),
);

/** For what holds no records. */
export const OBJECT_PERMISSIONS = section(
  viewedBy('Which Designers see it, and choose it in other objects.', 'All Users Can View It'),
  changedBy('Which Designers change it.'),
);

export const PLAN_PERMISSIONS = section(
  viewedBy('Which Designers see it and its runs.', 'All Users Can View It'),
  changedBy('Which Designers change it and start it.'),
);

/** Only administrators change a datasource or a mail account. */
export const DATASOURCE_PERMISSIONS = section(
  viewedBy(
    'Who may use it in a collector or an exporter, and sees the tables that come from it.',
    'All Users Can View Data',
  ),
);

export const MAIL_PERMISSIONS = section(
  viewedBy('Which Designers can choose it by name, and see the log of its inbox.', 'All Users Can View It'),
);

/** For a child that has none of its own. */
export const AS_ITS_TABLE: Section = { title: TITLE, folded: true, partial: 'permissions/as-table' };

export const ADMINISTRATORS_ONLY: Section = { title: TITLE, folded: true, partial: 'permissions/administrators' };
