import { NoReplyError, type HttpClient } from '../../datasource/http/http-client.js';
import { printable } from '../../engine/activity/printable.js';
import type { Consignment } from '../../engine/exporting/exporters.js';
import type { StoredReply } from '../../engine/exporting/receipts.js';
import { UserError } from '../../platform/user-error.js';
import { counted, formatCount, quoted } from '../../platform/wording.js';
import type { HttpExporter } from './http-exporter.type.js';
import { parcelsOf, type Parcel } from './requests.js';

const MAX_RESPONSE_BYTES = 1_000_000;

/** With Continue, this many requests in a row that get no reply mean that the server is away. */
const MOST_UNANSWERED = 5;

const RETRIES_LOGGED = 20;

const KEYLESS = 'It was not sent, since an empty value leaves out a part of its path.';

type Answer = Pick<StoredReply, 'status' | 'success' | 'response'> & { readonly problem: string };

/** Sends the requests one after another, and notes each reply at once. It gives the number of records that failed. */
export async function sendRequests(
  consignment: Consignment,
  exporter: HttpExporter,
  client: HttpClient,
): Promise<number> {
  const { receipts, tracker } = consignment;
  const tableName = exporter.name;
  let [done, failed, unanswered, retries, firstProblem] = [0, 0, 0, 0, ''];
  const onRetry = async (message: string): Promise<void> => {
    if (++retries <= RETRIES_LOGGED) await tracker.log('info', message, { tableName });
  };
  for await (const parcel of parcelsOf(consignment, exporter, client)) {
    const { records, url } = parcel;
    const content = records.map((record) => consignment.identity(record));
    const covered = { first: records[0]?.position ?? '', last: records.at(-1)?.position ?? '' };
    const place =
      records.length > 1
        ? `Records ${formatCount(done + 1)} to ${formatCount(done + records.length)}`
        : `Record ${formatCount(done + 1)}`;
    done += records.length;
    if (await receipts.reuse(content, covered)) continue;
    const answer = await answerTo(parcel, consignment, exporter, client, onRetry);
    await receipts.note(content, { ...answer, ...covered, url });
    if (answer.problem !== KEYLESS) unanswered = answer.status === null ? unanswered + 1 : 0;
    if (answer.success) continue;
    const problem = `${place}, to ${url}: ${answer.problem}`;
    if (exporter.onFailure === 'stop' || unanswered >= MOST_UNANSWERED) {
      const accepted = done - records.length - failed;
      throw new UserError(
        `${problem}${accepted > 0 ? ` The server had accepted ${counted(accepted, 'record')}, which sending again leaves out.` : ''}`,
      );
    }
    failed += records.length;
    firstProblem ||= problem;
  }
  if (failed > 0)
    await tracker.log('warning', `${tableName}: ${counted(failed, 'record')} failed. ${firstProblem}`, { tableName });
  return failed;
}

async function answerTo(
  { request, url }: Parcel,
  consignment: Consignment,
  { timeoutSeconds, retries }: HttpExporter,
  client: HttpClient,
  onRetry: (message: string) => Promise<void>,
): Promise<Answer> {
  if (lacksKey(request)) return { status: null, success: false, response: KEYLESS, problem: KEYLESS };
  const reply = await client
    .send(request, { timeoutSeconds, retries, signal: consignment.tracker.signal, onRetry })
    .catch(ifNoReply);
  if (reply instanceof NoReplyError) {
    const problem = reply.message + (reply.mayHaveArrived ? ' The request may have arrived.' : '');
    return { status: null, success: false, response: problem, problem };
  }
  // The status says what the server did, even if the rest of its reply is lost.
  const text = await reply.text(MAX_RESPONSE_BYTES).catch(ifNoReply);
  const response = printable(typeof text === 'string' ? text : text.message);
  const said = `The server answered ${reply.status}${response ? `: ${quoted(response.replace(/\s+/g, ' '))}` : ''}.`;
  try {
    const success = await consignment.accepts({ _url: url, _response: response, _success: reply.ok });
    return {
      status: reply.status,
      success,
      response,
      problem: reply.ok ? `${said} The Success Expression is false.` : said,
    };
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return { status: reply.status, success: false, response, problem: `${said} ${error.message}` };
  }
}

/** Without its key, `DELETE accounts/${in.Id}` would be aimed at all the accounts. */
function lacksKey({ method, url }: Parcel['request']): boolean {
  if (method === 'GET' || url instanceof URL) return false;
  const marked = url.map((piece) => (typeof piece === 'string' ? piece : piece.text ? 'value' : '\0')).join('');
  return /(^|\/)\0+(\/|$)/.test(marked.trim().replace(/[?#].*/s, ''));
}

function ifNoReply(error: unknown): NoReplyError {
  if (error instanceof NoReplyError) return error;
  throw error;
}
