// The rules of a run, written as plainly as they can be, over records held in memory.
import { leading, ofInput, OUTPUT_FILTERS, OUTPUT_MULTIPLIERS, summaries } from './attributes.js';
import { carrying } from './carried.js';
import { matchesOf, oneByOne } from './look-ups.js';
import { inputRows } from './sets.js';
import { tally } from './values.js';

/** The table's entry in a model file, the records that it should make, and its pipes' match counts. */
export function analyse(table, sources) {
  const { type, pulls, lookups, elements, outputMultiplier, outputFilter, carries } = table;
  const [lead, carried] = [leading(table), carrying(table)];
  const merges = (type === 'merge' || type === 'aggregate') && pulls.length > 1 && pulls[0].group.length > 0;
  const counted = [...(merges ? pulls : []), ...lookups];
  const matches = Object.fromEntries(counted.map(({ name }) => [name, { none: 0, one: 0, several: 0 }]));
  const computed = (fields, row, earlier = {}) =>
    fields.reduce((out, [name, , , compute]) => Object.assign(out, { [name]: compute(row, out) }), earlier);

  function lookUp(rows, pipe) {
    return rows.flatMap((row) => {
      const found = matchesOf(pipe, sources, computed(lead, row));
      tally(matches, pipe.name, found.length);
      const lists = pipe.multiplier ? oneByOne(pipe, found) : [found];
      return lists.map((list) => ({ ...row, seen: { ...row.seen, [pipe.name]: list } }));
    });
  }

  const withParts = (row) =>
    outputMultiplier
      ? OUTPUT_MULTIPLIERS[outputMultiplier](computed(lead, row)).map((part) => ({ ...row, part }))
      : row;
  // A Multiplier look-up comes before the Output Multiplier, unless it has to wait for an attribute.
  const isEarly = (pipe) => pipe.multiplier && (pipe.readsInput || !JSON.stringify(pipe).includes('_out.'));
  const read = (elements ?? [null]).flatMap((element) =>
    inputRows(table, sources, element, matches).map((row) => ({ ...row, element })),
  );
  const parts = lookups.filter(isEarly).reduce(lookUp, read).flatMap(withParts);
  const rows = lookups.filter((pipe) => !isEarly(pipe)).reduce(lookUp, parts);

  const fields = [...lead, ...ofInput(table), ...lookups.flatMap(summaries), ...carried.fields];
  const made = rows.map((row) => {
    const out = computed(fields, row);
    carried.remember(row, out);
    return out;
  });
  const left = carries === '_cacheRecord' ? [...carried.lastOfKey.values()] : made;
  const records = left.filter(OUTPUT_FILTERS[outputFilter] ?? (() => true));
  return { definition: definitionOf(table, fields), records, matches };
}

function definitionOf(table, fields) {
  const { type, pulls, lookups, elements, outputMultiplier, outputFilter, keyTolerances, carries } = table;
  const fromInput = (text) => text.replace(/_out\.(\w+)/g, (_all, name) => fields.find(([own]) => own === name)[2]);
  const written = ({ readsInput, ...pipe }) => (readsInput ? JSON.parse(fromInput(JSON.stringify(pipe))) : pipe);
  return {
    ...{ type, keyTolerances },
    // PostgreSQL can move a filter that needs no attribute much further down.
    outputFilter: outputFilter && table.filtersInput ? fromInput(outputFilter) : outputFilter,
    inputMultiplier: elements && JSON.stringify(elements),
    outputMultiplier: outputMultiplier && fromInput(outputMultiplier),
    storageType: carries === '_cacheRecord' ? 'inMemory' : undefined,
    pipes: [...pulls, ...lookups.map(written)],
    attributes: fields.map(([name, its, expression, , more]) => ({ name, type: its, expression, ...more })),
  };
}
