import { ACTION_PERMISSIONS } from '../permissions/sections.js';
import {
  AUDIT_SUMMARY,
  DESCRIPTION,
  ERRORS,
  expression,
  flag,
  nameField,
  PARENT_DETAILS,
  USED_BY,
} from '../property-tab/common.js';
import type { Declaration } from '../property-tab/declaration.js';
import { namedKind, rootKind } from '../property-tab/kinds/references.js';
import { choiceKind, ruleKind } from '../property-tab/kinds/simple.js';
import { templateKind } from '../property-tab/kinds/template.js';
import { inputFormKind } from './input-form-kind.js';
import { parametersKind } from './parameters-kind.js';
import { stepsKind } from './steps-kind.js';

const ACTS_ON = {
  selected: { label: 'The selected records' },
  filtered: { label: 'All that the filters leave' },
  nothing: { label: 'No records' },
};

export const ACTION: Declaration = {
  name: 'action',
  label: 'Action',
  icon: 'zap',
  sections: [
    PARENT_DETAILS,
    {
      title: 'Basic Settings',
      footer: 'action/offered',
      fields: [
        nameField('The words on its button, such as Write off.'),
        {
          property: 'actsOn',
          label: 'Acts On',
          help: 'The chosen records, which are _grid.x. On a Form view it is the one that is shown, which is also _form.x.',
          kind: choiceKind(ACTS_ON),
          default: 'selected',
        },
        { ...DESCRIPTION, help: 'Shown to whoever is about to run it.' },
      ],
    },
    {
      title: 'Input Form',
      fields: [
        {
          property: 'inputForm',
          label: 'Input Form',
          help: 'What it asks for first. Each answer is _prompt.NAME.',
          kind: inputFormKind,
          default: [],
        },
        {
          property: 'fileTableId',
          label: 'Upload Files To',
          key: 'fileTable',
          help: 'With a file table, the form takes files. They give _files (names), _fileIds and _folderId.',
          kind: rootKind('file-table', 'It takes no files'),
          default: null,
          redraws: true,
        },
        flag('filesMandatory', 'Files Mandatory', 'It does not run without a file.', {
          shownWhen: { description: 'an action that takes files', test: ({ fileTable }) => Boolean(fileTable) },
        }),
      ],
    },
    {
      title: 'Context Parameters',
      folded: true,
      fields: [
        {
          property: 'contextParameters',
          label: 'Context Parameters',
          help: 'Computed once, in order, such as sum(_grid.Amount). Each is then _context.NAME.',
          kind: parametersKind,
          default: [],
        },
      ],
    },
    {
      title: 'Validation',
      folded: true,
      fields: [
        expression(
          'validationExpression',
          'Validation Expression',
          'Any error() in it stops the action, and its message is shown: if(_context.Total > 500, error("Too much")).',
          { kind: ruleKind },
        ),
      ],
    },
    {
      title: 'Steps',
      fields: [
        {
          property: 'steps',
          label: 'Steps',
          help: 'in.x is the record that a step is at. Each step sees the tables as they were before the action, and all are saved as one manual change.',
          kind: stepsKind,
          default: [],
        },
      ],
    },
    {
      title: 'Afterwards',
      fields: [
        {
          property: 'runTableId',
          label: 'Run Table',
          help: 'Run once the changes are saved, also for an Editor.',
          kind: namedKind('table', ({ tables }) => tables, 'None'),
          default: null,
        },
        {
          property: 'taskPlanId',
          label: 'Run Task Plan',
          help: 'Started once the changes are saved, also for an Editor.',
          kind: rootKind('task-plan', 'None'),
          default: null,
        },
        {
          property: 'resultMessage',
          label: 'Result Message',
          help: 'Shown when all has ended, such as: Wrote off ${_updated} items. Left blank, it says what changed.',
          kind: templateKind,
          default: null,
        },
      ],
    },
    ERRORS,
    USED_BY,
    ACTION_PERMISSIONS,
    AUDIT_SUMMARY,
  ],
};
