import type { Database } from '../../platform/database/database.js';
import { sql } from '../../platform/sql.js';
import { UserError } from '../../platform/user-error.js';
import type { RunState } from '../analysis/build-recordset.js';
import type { Dates } from '../periods/calendar.js';
import { originSql } from '../runs/origin.js';
import { pinInputs } from '../runs/pin-inputs.js';
import { readsOf, type RunInput } from '../runs/reads.js';
import { withLoose } from './due.js';
import type { Exporter } from './exporter.js';
import { settle, type Export } from './ledger.js';
import { routeOf, type Route } from './route.js';
import { wasSent } from './sent.js';

/** One attempt at an export, with what it reads. */
export interface Attempt extends Dates {
  readonly number: number;
  readonly inputs: readonly RunInput[];
}

interface Family extends Dates {
  readonly inForce: boolean;
  readonly thinned: boolean;
  readonly origin: string;
}

/** Pins the export's records. Null where there is nothing to send after all, which it notes. `db` is the pool. */
export async function prepareExport(
  db: Database,
  run: RunState,
  exporter: Exporter,
  due: Export,
): Promise<Attempt | null> {
  const { model, tracker } = run;
  const drop = async (reason: string): Promise<null> => {
    await settle(db, due.id, 'dropped', reason);
    await tracker.log('warning', `${exporter.name} did not send export ${due.id}. ${reason}`, {
      tableName: exporter.name,
    });
    return null;
  };
  const route = routeOf(model, exporter);
  const family = route && (await familyOf(db, due, route));
  const recordset = `Recordset ${due.recordsetId} of ${route?.source.name}`;
  if (family && !family.inForce) return drop(`${recordset} has been rolled back or rebuilt.`);
  if (family?.thinned) throw new UserError(`Retention has deleted records of ${recordset.replace('R', 'r')}.`);
  if (family && route.sendsOnce && !due.isAsked && (await wasSent(db, exporter, route, family.origin)))
    return drop(`${recordset} stands for data that has been sent already. To send it all the same, press Send Again.`);

  const inputs = await pinInputs(db, model, exporter, {
    run: { activityId: due.causedBy, importedId: due.recordsetId ?? undefined },
    ...(family && {
      delivery: {
        route: route.pipes,
        parentId: due.parentId as number,
        origin: family.origin,
        loose: withLoose(route),
      },
    }),
  });
  const reads = readsOf(inputs);
  const fingerprint = reads.map((read) => `${read.pipeId} ${read.fingerprint}`).join();
  if (!family && !due.isAsked && fingerprint === (await lastFingerprint(db, exporter))) {
    await settle(db, due.id, 'merged', null);
    return null;
  }
  // Receipts outlive a correction to the records, but say nothing of other recordsets, however alike.
  const basis = JSON.stringify(
    readsOf(inputs.filter(({ pipe }) => pipe.type !== 'lookup')).map(({ parentIds }) => parentIds),
  );
  const { attempts } = await db.row<{ attempts: number }>(sql`
    with stale as (delete from millrace.export_receipt
      where export_id = (select id from millrace.export where id = ${due.id} and basis <> ${basis}))
    update millrace.export set attempts = attempts + 1, basis = ${basis}, fingerprint = ${fingerprint},
      origin = ${family?.origin ?? null}, reads = ${JSON.stringify(reads)}
    where id = ${due.id} returning attempts`);
  const { fromDate = tracker.startedAt, toDate = tracker.startedAt } = family ?? {};
  return { number: attempts, inputs, fromDate, toDate };
}

async function familyOf(db: Database, { parentId }: Export, { source }: Route): Promise<Family | null> {
  const [family] = await db.rows<Family>(sql`
    select coalesce(in_force, false) as "inForce", coalesce(family.deleted_records > 0, false) as thinned,
      ${originSql(sql`recordset`)} as origin, from_date as "fromDate", to_date as "toDate"
    from millrace.recordset left join millrace.family on parent_id = ${parentId}
    where id = abs(${parentId}::integer) and recordset.table_id = ${source.id}`);
  return family ?? null;
}

async function lastFingerprint(db: Database, { id }: Exporter): Promise<string | undefined> {
  const [last] = await db.rows<{ fingerprint: string }>(
    sql`select fingerprint from millrace.export where exporter_id = ${id} and status = 'sent' order by id desc limit 1`,
  );
  return last?.fingerprint;
}
