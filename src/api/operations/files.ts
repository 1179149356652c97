import { z } from 'zod';
import { FilesService } from '../../files/files.service.js';
import { sendFile } from '../../files/send-file.js';
import { UploadingService, type Arrival, type Uploaded } from '../../files/uploading.service.js';
import { inTransaction } from '../../platform/context.js';
import { receiveFile } from '../../platform/files/receive-file.js';
import { once } from '../once.js';
import { operation } from '../operation.js';
import { FILE_FORM, NOTE, numberIn, text } from '../schemas.js';
import { requireFileForm } from './imports.js';

export const UPLOADED = z
  .object({
    uid: z.string(),
    fileName: z.string(),
    folderId: z.string(),
    url: z.string().describe('Its address in the portal.'),
    size: z.int().describe('In bytes.'),
  })
  .meta({ id: 'Uploaded' });

export function uploadedReply(file: Uploaded): z.output<typeof UPLOADED> {
  return { ...file, uid: String(file.uid) };
}

export const FILES = [
  operation({
    id: 'uploadFile',
    method: 'POST',
    path: '/tables/:table/files',
    needs: 'edit',
    summary: 'Add a file to a file table',
    description: 'Files are listed, labelled and deleted as the records of that table.',
    query: z.strictObject({
      folder: text('The Folder Id to add it to. Otherwise it gets a new one.'),
      label: text('Its Label.'),
      note: NOTE,
    }),
    receives: FILE_FORM,
    reply: UPLOADED,
    statuses: [[201, 'It is stored.']],
    repeatable: true,
    async perform(call) {
      const [{ table }, { services, context, request, response }] = [await call.table(), call];
      const { folder: folderId, label, note } = call.query;
      requireFileForm(call);
      let content = '';
      const arrival: Arrival = async (store, key, mostBytes) => {
        const received = await receiveFile(request, response, store, key, mostBytes);
        content = received.file.hash + received.fileName;
        return received;
      };
      const { uploaded } = await services
        .get(UploadingService)
        .receiving(context, table.id, [arrival], (add) =>
          once(call, (outer) => inTransaction(outer, (inner) => add(inner, { folderId, label, note })), content),
        );
      return uploaded.map(uploadedReply)[0];
    },
  }),
  operation({
    id: 'downloadFile',
    method: 'GET',
    path: '/tables/:table/files/:uid',
    needs: 'view',
    summary: "Download a file table's file",
    reply: ['*/*'],
    statuses: [
      [200, 'The file.'],
      [206, 'The part that the header Range asks for.'],
    ],
    async perform(call) {
      const [{ table }, { services, context, request, response }] = [await call.table(), call];
      await sendFile(
        request,
        response,
        await services.get(FilesService).open(context, table.id, numberIn(call, 'uid')),
        true,
      );
    },
  }),
];
