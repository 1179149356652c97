import { isDeepStrictEqual } from 'node:util';
import type { Filled } from '../../datasource/http/fill.js';
import type { HttpClient } from '../../datasource/http/http-client.js';
import type { BodyType, HttpRequest } from '../../datasource/http/request.js';
import type { ComputedRecord, Consignment, SlotValue } from '../../engine/exporting/exporters.js';
import { jsonRecordWriter } from '../../formats/export/write-json.js';
import { isNumber } from '../../platform/value-type.js';
import { RECORDS, sendsRecord, type HttpExporter } from './http-exporter.type.js';

const SEPARATORS: Record<BodyType, string> = { json: ',', xml: '\n', form: '&', text: '\n' };

/** One request, and the records in it. */
export interface Parcel {
  readonly request: HttpRequest;
  readonly url: string;
  readonly records: readonly ComputedRecord[];
}

/** In the records' order. A batch also ends where the URL or the headers change. */
export async function* parcelsOf(
  consignment: Consignment,
  exporter: HttpExporter,
  client: HttpClient,
): AsyncGenerator<Parcel> {
  const { bodyType, batchSize, envelope } = exporter;
  const method = exporter.method.toUpperCase();
  const asJson = jsonRecordWriter(consignment.columns, consignment.model.system.timeZone);
  const [opening = '', closing = ''] = (
    envelope ?? (batchSize && bodyType === 'json' ? `[${RECORDS}]` : RECORDS)
  ).split(RECORDS);
  let open:
    { address: { url: Filled; headers: Filled }; url: string; bodies: Filled[]; records: ComputedRecord[] } | undefined;
  const close = ({ address, url, bodies, records }: NonNullable<typeof open>): Parcel => {
    const joined = bodies.flatMap((body, at) => (at > 0 ? [SEPARATORS[bodyType], ...body] : body));
    return {
      url,
      records,
      request: { method, ...address, bodyType, body: [opening, ...joined, closing].filter((piece) => piece !== '') },
    };
  };
  for await (const batch of consignment.batches()) {
    for (const record of batch) {
      const path = await consignment.filled('url', record);
      const known = open && isDeepStrictEqual(open.address.url, path) ? open.url : undefined;
      const given = { _url: known ?? client.shownUrl({ method, url: path }) };
      const address = { url: path, headers: await consignment.filled('headers', record, given) };
      if (open && (open.records.length >= (batchSize ?? 1) || !isDeepStrictEqual(open.address, address))) {
        yield close(open);
        open = undefined;
      }
      open ??= { address, url: given._url, bodies: [], records: [] };
      open.records.push(record);
      open.bodies.push(
        sendsRecord(exporter)
          ? [{ text: null, json: asJson(record.cells) }]
          : (await consignment.filled('body', record, given)).map(withJson),
      );
    }
  }
  if (open) yield close(open);
}

/** Outside quotes, a number or a TrueFalse is written as one. */
function withJson(piece: string | SlotValue): Filled[number] {
  if (typeof piece === 'string' || piece.text === null) return piece;
  const isBare = piece.type === 'trueFalse' || (isNumber(piece.type) && /\d$/.test(piece.text));
  return isBare ? { ...piece, json: piece.text } : piece;
}
