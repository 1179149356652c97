import { pipeline } from 'node:stream/promises';
import { z } from 'zod';
import type { OptionName, ReadOptions } from '../../formats/read-options.js';
import { destination } from '../../import/destination.js';
import { IMPORTS_DIRECTORY } from '../../import/import-files.js';
import { ImportsService } from '../../import/imports.service.js';
import { withOption } from '../../import/option-values.js';
import { saveUpload } from '../../import/upload-rows.js';
import { UploadsService } from '../../import/uploads.service.js';
import { ModelService } from '../../model/model.service.js';
import { inTransaction, type Context } from '../../platform/context.js';
import { isDatabaseAway } from '../../platform/database/away.js';
import { atField } from '../../platform/field-error.js';
import { newFileKey } from '../../platform/files/file-store.js';
import { receiveFile } from '../../platform/files/receive-file.js';
import { sendDownload } from '../../records/send-download.js';
import { ApiError } from '../errors.js';
import { once } from '../once.js';
import { operation, type Call, type Operation } from '../operation.js';
import { FILE_FORM, flag, idIn, text } from '../schemas.js';
import { WAIT } from '../waiting.js';
import { QUEUED, queuedReply } from './activities.js';

const BYTES = 'application/octet-stream';

const READING = {
  dateFormat: text('How dates are written, such as dd/MM/yyyy.'),
  decimal: z.enum(['.', ',']).optional().describe('The decimal mark.'),
  encoding: text("The file's encoding, such as windows-1252."),
  timeZone: text("Of times without an offset. Otherwise the system's."),
  sheet: text("The workbook's sheet."),
  entry: text('The file to read, in an archive of several.'),
  recordPath: text('Where the records are in JSON or XML.'),
  widths: text('The widths of fixed-width columns, such as 10,8,25.'),
  headerRow: z.int().optional().describe("The header's line, or 0 if there is none."),
  footerRows: z.int().optional().describe('How many of the last rows are not records.'),
} satisfies Record<OptionName, z.ZodType>;

const OPTIONS = z.strictObject({
  wait: WAIT,
  append: flag('Adds to the records. A new table gets the Default Data Range All.'),
  key: z.array(z.string()).optional().describe('The attributes by which the file updates the records.'),
  force: flag('Adds content that has been added before, or loads into a computed table.'),
  skipBadRows: flag('Loads the good rows, and keeps the others to be downloaded.'),
  forget: flag("Drops the choices that were kept from the table's earlier files."),
  columns: z
    .record(z.string(), z.string().nullable())
    .optional()
    .describe('By header, the attribute that a column fills, or null to leave it out.'),
  ...READING,
});

export const IMPORTS = [
  operation({
    id: 'importFile',
    method: 'POST',
    path: '/tables/:table/imports',
    needs: 'edit',
    summary: 'Import a file as one recordset',
    description: 'The upload is streamed. For a Designer, a table of that name is made if there is none.',
    query: OPTIONS,
    receives: FILE_FORM,
    ...QUEUED,
    perform: async (call) => queuedReply(call, await queueImport(call)),
  }),
  keptFile('original', 'getOriginalFile', 'Download the file that a recordset was imported from'),
  keptFile('rejected', 'getRejectedRows', 'Download the rows that an import left out'),
];

export function requireFileForm({ request }: Call): void {
  if (!request.is('multipart/form-data'))
    throw ApiError.at('malformed', 'file', 'Send the file as multipart/form-data, in a part named "file".');
}

async function queueImport(call: Call<z.output<typeof OPTIONS>>): Promise<number> {
  const { services, context, request, response } = call;
  const { wait: _wait, append = false, key, force, skipBadRows, forget, columns = {}, ...reading } = call.query;
  let options: ReadOptions = { columns: Object.entries(columns).map(([header, name]) => ({ header, name })) };
  for (const [name, value] of Object.entries(reading))
    options = atField(name, () => withOption(options, name, String(value)));
  const choices = { tableName: call.part('table'), append, key, force, skipBadRows, forget, options };
  // What can be refused without the file is, before it is sent.
  const table = destination(context, await services.get(ModelService).current(context), choices);
  requireFileForm(call);

  const uploads = services.get(UploadsService);
  const upload = await uploads.upload(context, table?.id, (store, mostBytes) =>
    receiveFile(request, response, store, newFileKey(IMPORTS_DIRECTORY), mostBytes),
  );
  const { id, file, fileName } = upload;
  const queue = async (inner: Context): Promise<{ activityId: number; uploadId: number }> => {
    const activity = await services.get(ImportsService).queue(inner, { ...choices, fileName, upload: { id, file } });
    await saveUpload(inner.db, {
      ...upload,
      choices: { ...choices, chosenId: table?.id ?? null },
      activityId: activity.id,
    });
    return { activityId: activity.id, uploadId: id };
  };
  const queued = await once(call, (outer) => inTransaction(outer, queue), file.hash).catch(async (error: unknown) => {
    // With the connection lost, the import may have been queued all the same.
    if (!isDatabaseAway(error)) await uploads.remove(context, id);
    throw error;
  });
  if (queued.uploadId !== id) await uploads.remove(context, id);
  return queued.activityId;
}

function keptFile(which: 'original' | 'rejected', id: string, summary: string): Operation {
  return operation({
    ...{ id, summary, method: 'GET', path: `/tables/:table/recordsets/:id/${which}`, needs: 'view', reply: [BYTES] },
    async perform(call) {
      const [{ table }, { services, context, response }] = [await call.table(), call];
      const place = { tableId: table.id, recordsetId: idIn(call) };
      const { fileName, content } = await services.get(ImportsService).keptFile(context, place, which);
      await sendDownload(response, fileName, BYTES, () => pipeline(content, response));
    },
  });
}
