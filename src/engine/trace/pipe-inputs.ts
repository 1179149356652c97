import type { Database } from '../../platform/database/database.js';
import { counted } from '../../platform/wording.js';
import { fileLineAt, filesRead, type FileRead } from '../collecting/origin.js';
import { isPulled } from '../model.js';
import type { Verdict } from './doubts.js';
import type { Findings } from './findings.js';
import { attributesRead } from './labels.js';
import type { Driver } from './narrow.js';
import type { PastInput } from './past-run.js';
import { offsetOf, type Inputs, type TracedRecord } from './step.js';
import { takesShare } from './traits.js';

const FILES_NAMED = 10;
const NONE_LISTED = 'Its records cannot be named for certain, so none is listed.';

type Listing = Pick<Inputs, 'total' | 'records' | 'offset' | 'line' | 'notes'>;

/** What one pipe gave for a record, as far as the verdict allows. */
export async function inputsOn(
  db: Database,
  findings: Findings,
  input: PastInput,
  record: TracedRecord,
  verdict: Verdict,
): Promise<Inputs> {
  const { traits, attribute, read } = findings;
  const { pipe, source, fate } = input;
  const driver = sureDriver(findings, record);
  const first = driver && read.get(driver.input.pipe.id)?.get(driver.version ?? 0);
  const listing = verdict.vouchesFor(input, first)
    ? replayedPage(findings, input, record, verdict)
    : await driverAlone(db, findings, input, driver, first);
  const rolledBack = `Records of ${source.name} that the run read have since been rolled back or rebuilt. They are shown as it read them.`;
  const isOwn =
    traits.type.formsSets && !traits.type.merges && driver?.input.pipe === pipe && pipe.aggregates.length === 0;
  return {
    own: isOwn && (listing.total ?? 0) > 1 ? first : undefined,
    ...{ ...listing, pipeId: pipe.id, pipe: pipe.name, isLookup: !isPulled(pipe), tableName: source.name },
    attributeIds: attribute ? attributesRead(traits, input) : [],
    notes: [...listing.notes, ...(fate.rolledBack && listing.records.length > 0 ? [rolledBack] : [])],
  };
}

/** Unless an In Memory source has changed, whose size decides the places of its own records and of later pipes'. */
function sureDriver({ drivers, inputs, losses }: Findings, { source }: TracedRecord): Driver | undefined {
  const driver = drivers.get(source ?? 0);
  const upTo = inputs.slice(0, inputs.findIndex(({ pipe }) => pipe === driver?.input.pipe) + 1);
  const shifts = upTo.some(({ pipe, holds }) => isPulled(pipe) && holds === 'inMemory' && losses.get(pipe.id)?.length);
  return shifts || driver?.input.fate.purged ? undefined : driver;
}

function replayedPage(findings: Findings, { pipe, fate }: PastInput, record: TracedRecord, verdict: Verdict): Listing {
  const { traits, replayed, read, asking } = findings;
  const { total = 0, versions = [] } = replayed.get(record)?.pages[traits.table.pipes.indexOf(pipe)] ?? {};
  const losses = findings.losses.get(pipe.id) ?? [];
  // To find none now does not show that none went in.
  if (total === 0 && losses.length > 0) return { total: null, offset: 0, records: [], notes: [...losses, NONE_LISTED] };
  const doubt = verdict.isConfirmed
    ? 'Those listed give the same values, but are not sure to be the very ones that went in.'
    : `Some that went in may be missing here${fate.overwritten ? ', and one that was overwritten may not have gone in' : ''}.`;
  const share = takesShare(pipe) ? ["A Percent is these records' share of all that the pipe read."] : [];
  return {
    total,
    offset: offsetOf(asking, pipe.id),
    records: versions.flatMap((version) => read.get(pipe.id)?.get(version) ?? []),
    notes: [...losses, ...(losses.length > 0 ? [doubt] : []), ...share],
  };
}

/** The one input that a record's source names needs no replay. */
async function driverAlone(
  db: Database,
  { run, traits, losses }: Findings,
  { pipe, source, holds }: PastInput,
  driver: Driver | undefined,
  first: TracedRecord | undefined,
): Promise<Listing> {
  const { type, carries } = traits;
  const isOwnPipe = driver?.input.pipe === pipe;
  if (driver && !isOwnPipe && isPulled(pipe) && !type.pairsKeys && !carries)
    return { total: 0, offset: 0, records: [], notes: [] };
  // On a Multiplier pipe, the set's first record may have gone into another of its records.
  const drives = isOwnPipe && !(pipe.multiplier && type.merges);
  const read = { recordsetId: run.recordset.id, collectorId: source.id };
  const line = drives && holds === 'collector' ? await fileLineAt(db, read, driver.place) : undefined;
  const records = drives && first ? [first] : [];
  const isNamed = line !== undefined || records.length > 0;
  const notes = [...(losses.get(pipe.id) ?? [])];
  const isOnlyOne = !type.merges && pipe.aggregates.length === 0 && traits.reach(pipe) === 'own' && !carries;
  if (isNamed && isOnlyOne) return { total: 1, offset: 0, records, line, notes };
  if (traits.choosesByChance(pipe)) notes.push('Its records were chosen by random(), a sequence or _user.');
  notes.push(isNamed ? 'Only one of its records can be named for certain.' : NONE_LISTED);
  if (holds === 'collector') notes.push(...filesNote(await filesRead(db, read)));
  return { total: null, offset: 0, records, line, notes };
}

function filesNote(files: readonly FileRead[]): string[] {
  const named = files
    .slice(0, FILES_NAMED)
    .map(({ path, entry, records }) => `${entry ? `${path}/${entry}` : path} (${counted(records, 'record')})`);
  const rest = files.length > FILES_NAMED ? ` and ${counted(files.length - FILES_NAMED, 'other file')}` : '';
  return files.length > 0 ? [`The run read ${named.join(', ')}${rest}.`] : [];
}
