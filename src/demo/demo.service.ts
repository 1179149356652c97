import { readFile } from 'node:fs/promises';
import { fileURLToPath } from 'node:url';
import { Injectable } from '@nestjs/common';
import { ImportsService } from '../import/imports.service.js';
import { ModelFileService } from '../model-file/model-file.service.js';
import { tableNamed } from '../model/definitions.js';
import { ModelService } from '../model/model.service.js';
import type { Context } from '../platform/context.js';
import { RunsService } from '../run/runs.service.js';

const FOLDER = new URL('../../../examples/reconciliation/', import.meta.url);
const FILES = { Invoices: 'invoices.csv', Payments: 'payments.csv', Rates: 'rates.csv' };
const TARGETS = ['Mismatches', 'Summary'];

@Injectable()
export class DemoService {
  constructor(
    private readonly model: ModelService,
    private readonly modelFile: ModelFileService,
    private readonly imports: ImportsService,
    private readonly runs: RunsService,
  ) {}

  /** Builds and runs the demo as a user would. It leaves a model that has any table alone, and then gives false. */
  async install(context: Context): Promise<boolean> {
    if ((await this.model.current(context)).tables.size > 0) return false;
    await this.modelFile.apply(context, await readFile(new URL('model.yaml', FOLDER), 'utf8'), 'model.yaml');
    for (const [tableName, fileName] of Object.entries(FILES)) {
      const path = fileURLToPath(new URL(fileName, FOLDER));
      await this.imports.import(context, { path, fileName, tableName, append: false, options: {} });
    }
    const model = await this.model.current(context);
    for (const name of TARGETS) await this.runs.run(context, { tableId: tableNamed(model, name).id, force: false });
    return true;
  }
}
