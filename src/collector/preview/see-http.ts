import { join } from 'node:path';
import type { HttpClient } from '../../datasource/http/http-client.js';
import type { Ask } from '../../engine/collecting/ask.js';
import type { Model } from '../../engine/model.js';
import type { Settings } from '../../platform/settings.js';
import { download } from '../http/download.js';
import { redacted, replyReadingOf } from '../http/http-collection.js';
import type { HttpCollectorDefinition } from '../http/http-collector.type.js';
import { firstRequest } from '../http/request.js';
import { Scratch } from '../scratch.js';
import { seenIn, type Seen } from './seen.js';

/** It asks for the first page, once. */
export async function seeHttp(
  client: HttpClient,
  settings: Settings,
  model: Model,
  collector: HttpCollectorDefinition,
  pieces: Ask['pieces'],
  signal: AbortSignal,
): Promise<Seen> {
  const request = firstRequest(collector, pieces);
  const fileName = `the reply from ${client.shownUrl(request)}`;
  const scratch = new Scratch(settings);
  try {
    const path = join(await scratch.folder(), 'reply');
    const page = await download(
      client,
      request,
      { timeoutSeconds: collector.timeoutSeconds, retries: 0, signal },
      path,
    );
    if (page.size === 0) return { origin: `There is nothing in ${fileName}.`, columns: [], rows: [], notes: [] };
    const { columns, rows, notes, problem } = await seenIn(collector, {
      ...replyReadingOf(collector, model, settings, page),
      path,
      fileName,
    });
    return {
      origin: `The first records of ${fileName}.`,
      columns: columns.map((column) => ({ ...column, name: client.redact(column.name) })),
      rows: rows.map((row) => row.map((cell) => cell && client.redact(cell))),
      notes: notes.map((note) => client.redact(note)),
      // It keeps its class, and so the readings that settle a doubt.
      problem:
        problem &&
        Object.assign(problem, { message: client.redact(problem.message), details: redacted(client, problem).details }),
    };
  } finally {
    await scratch.remove();
  }
}
