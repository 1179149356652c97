import { Injectable } from '@nestjs/common';
import { promptsOf } from '../engine/filter/check-filter.js';
import type { Filter } from '../engine/filter/filter.js';
import { countRows } from '../engine/reading/count.js';
import { readMarked } from '../engine/reading/read-screen.js';
import { tableScreen } from '../engine/reading/screen.js';
import { tableWithId } from '../model/definitions.js';
import { referencesOf } from '../model/documents.js';
import { ModelService } from '../model/model.service.js';
import { requirePrivilege, type Context } from '../platform/context.js';
import { UserError } from '../platform/user-error.js';
import { counted, formatCount } from '../platform/wording.js';
import type { Document } from '../property-tab/declaration.js';
import { readDocument } from '../property-tab/document.js';
import { FILTER_TYPE } from './filter.type.js';

export interface FilterCount {
  /** The count, or why there is none yet. */
  readonly text: string;
  readonly prompts: readonly string[];
}

@Injectable()
export class FilterCountService {
  constructor(private readonly model: ModelService) {}

  /** For a filter that need not be saved, named or finished. `answers` are by prompt. */
  async count(
    context: Context,
    tableId: number,
    document: Document,
    answers: Readonly<Record<string, string>>,
  ): Promise<FilterCount> {
    requirePrivilege(context, 'design');
    const model = await this.model.current(context);
    const table = tableWithId(model, tableId);
    const references = referencesOf(model, FILTER_TYPE, document, table);
    const { values, problems } = readDocument(FILTER_TYPE.declaration, { ...document, name: 'Filter' }, references, {});
    if (problems[0]) return { text: problems[0].message, prompts: [] };
    if (values.formTableId !== null) return { text: "What it matches depends on the form's values.", prompts: [] };
    const backgroundFilter = values.filter as Filter | null;
    const prompts = promptsOf(backgroundFilter);
    try {
      const screen = { ...tableScreen(table), title: 'The filter', backgroundFilter };
      const reading = await readMarked(context, model, screen, { prompts: answers });
      if (reading.marks[0]) return { text: reading.marks[0].message, prompts };
      const [matched, all] = [await countRows(reading), reading.pinned.records];
      return { text: `It matches ${formatCount(matched)} of ${counted(all, 'record')}.`, prompts };
    } catch (error) {
      if (error instanceof UserError) return { text: error.message, prompts };
      throw error;
    }
  }
}
