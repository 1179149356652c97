import type { Context } from '../../platform/context.js';
import type { Database } from '../../platform/database/database.js';
import type { Attribute, Model } from '../model.js';
import { Verdict } from './doubts.js';
import { findingsOf, type Findings } from './findings.js';
import { ingredientsOf } from './ingredients.js';
import { mayInspect, partOf, type PastRun } from './past-run.js';
import { inputsOn } from './pipe-inputs.js';
import type { Asking, Cell, Ingredient, Inputs, Step, TracedRecord } from './step.js';
import { valueOf } from './stored-records.js';
import { Traits } from './traits.js';

export const RESTRICTED = 'Access Permissions do not allow you to see what went into this record.';

export type Explanation = Pick<Step, 'inputs' | 'notes' | 'cell'>;

/** Explains some records that one run computed for one table, by building them again from what it read. */
export async function explainComputed(
  context: Context,
  now: Model,
  run: PastRun,
  records: readonly TracedRecord[],
  asking: Asking,
): Promise<Explanation[]> {
  const part = partOf(run, records[0]?.within);
  if (!part) throw new Error('The records are not within this run');
  const attribute = part.table.attributes.find(({ id }) => id === asking.attributeId);
  if (!mayInspect(context, run))
    return records.map((record) => ({ inputs: [], notes: [RESTRICTED], cell: cellOf(record, attribute, []) }));
  const traits = new Traits(run, part.table, asking.attributeId);
  const findings = await findingsOf(context, now, { run, traits, inputs: part.inputs, records, attribute, asking });
  const explanations: Explanation[] = [];
  for (const record of records) explanations.push(await explain(context.db, findings, record));
  return explanations;
}

async function explain(db: Database, findings: Findings, record: TracedRecord): Promise<Explanation> {
  const { traits, run, attribute } = findings;
  const replayed = findings.replayed.get(record);
  const hasLostSiblings = traits.multiplies && !record.within && run.recordset.deletedRecords > 0;
  const verdict = new Verdict(findings, record, hasLostSiblings || traits.multipliesByChance);
  const inputs: Inputs[] = [];
  for (const input of findings.inputs.filter(({ pipe }) => traits.isRelevant(pipe)))
    inputs.push(await inputsOn(db, findings, input, record, verdict));
  const confirmed = verdict.isConfirmed ? replayed : undefined;
  const isUnrepeatable = traits.isUnrepeatable(attribute && traits.checked.expressions.get(attribute));
  const local =
    attribute && !isUnrepeatable ? confirmed?.results[traits.table.attributes.indexOf(attribute)] : undefined;
  const notes = [
    !confirmed && `${whyUnconfirmed(findings, hasLostSiblings)} So only what is certain is shown.`,
    traits.carries && 'It carries values from the records before it, so their inputs are listed too.',
    traits.hasTangledCache && 'It takes values from earlier records through cache(). Their inputs are not listed.',
    isUnrepeatable && 'It depends on random(), a sequence or _user, whose values were not kept.',
  ];
  return {
    inputs,
    cell: cellOf(record, attribute, ingredientsOf(findings, record, confirmed, inputs), local),
    notes: notes.filter((each) => each !== false),
  };
}

function whyUnconfirmed({ traits, losses }: Findings, hasLostSiblings: boolean): string {
  if (traits.problem) return `Its expressions can no longer be computed. ${traits.problem}`;
  if (hasLostSiblings)
    return 'Its input may have made several records, and retention has deleted some of this recordset.';
  if (traits.multipliesByChance) return 'How many records its input made depends on random(), a sequence or _user.';
  return [...losses.values()].flat().length > 0
    ? 'Not all that it was built from is still kept as it was.'
    : 'Building it again gives other values, as after a change of type that altered them.';
}

function cellOf(
  record: TracedRecord,
  attribute: Attribute | undefined,
  ingredients: readonly Ingredient[],
  local?: string | null,
): Cell | undefined {
  if (!attribute) return undefined;
  const stored = record.attributes.find(({ id }) => id === attribute.id);
  const formula = attribute.expression === null ? null : { expression: attribute.expression, ingredients };
  return { ...(stored ?? attribute), value: stored && !attribute.local ? valueOf(record, stored.id) : local, formula };
}
