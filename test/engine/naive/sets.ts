import { oneByOne } from './look-ups.js';
import { through } from './pipes.js';
import { grouped, sorted, tally } from './values.js';

const DAY = 86_400_000;
const magnitude = (value) => (typeof value === 'string' ? Date.parse(value) / DAY : value);

/** A key with a null in it belongs to its own pipe. */
const identity = ({ key, position }) => [...key, key.includes(null) ? position : 0];

/** Gives each entry the smallest value of its set, in the key position that has a tolerance. */
function applyTolerances(entries, tolerances = []) {
  const at = tolerances.findIndex(Boolean);
  if (at < 0) return;
  const measured = entries.filter(({ key }) => key[at] !== null);
  for (const alike of grouped(measured, (entry) => identity(entry).with(at, 0))) {
    let start = null;
    for (const { key } of alike.toSorted((a, b) => magnitude(a.key[at]) - magnitude(b.key[at]))) {
      if (start === null || magnitude(key[at]) - magnitude(start) > tolerances[at]) start = key[at];
      key[at] = start;
    }
  }
}

function candidateSets({ pulls, keyTolerances }, entries) {
  applyTolerances(entries, keyTolerances);
  return grouped(entries, identity)
    .filter((members) => members.some(({ pipe }) => pipe.strategy !== 'directed'))
    .map((members) => {
      const recordsOf = (pipe) => members.filter((each) => each.pipe === pipe).map(({ record }) => record);
      // An Id is the record's place in its source.
      const inOrder = (pipe) => sorted(recordsOf(pipe), [...pipe.sort, 'Id']);
      return { key: members[0].key, lists: Object.fromEntries(pulls.map((pipe) => [pipe.name, inOrder(pipe)])) };
    });
}

function combinations(set, pipes) {
  return pipes.reduce(
    (rows, pipe) =>
      rows.flatMap((row) =>
        oneByOne(pipe, set.lists[pipe.name]).map((one) => ({ set, seen: { ...row.seen, [pipe.name]: one } })),
      ),
    [{ set, seen: set.lists }],
  );
}

/** What drives each record: its set, the records that its expressions see on each pipe, and its own input record. */
export function inputRows(table, sources, element, counts) {
  const { type, pulls } = table;
  const entries = pulls.flatMap((pipe, position) =>
    through(pipe, sources[pipe.from], { _inputMultiplier: element }).map((record) => ({
      ...{ pipe, position, record },
      key: pipe.group.map((name) => record[name]),
    })),
  );
  if (type === 'calculate') {
    const none = Object.fromEntries(pulls.map(({ name }) => [name, []]));
    return entries.map(({ pipe, record }) => ({ seen: { ...none, [pipe.name]: [record] }, record, pipe }));
  }
  const found = candidateSets(table, entries);
  for (const { name } of pulls.filter((pipe) => pipe.name in counts)) {
    for (const { lists } of found) tally(counts, name, lists[name].length);
  }
  const required = pulls.filter(({ mandatory }) => mandatory || type === 'cartesian');
  const sets = found.filter(({ lists }) => required.every(({ name }) => lists[name].length > 0));
  if (type !== 'calculateBySet') {
    const multiplying = pulls.filter(({ multiplier }) => multiplier || type === 'cartesian');
    return sets.flatMap((set) => combinations(set, multiplying));
  }
  return sets.flatMap((set) =>
    pulls
      .flatMap((pipe) => set.lists[pipe.name].map((record, at) => ({ record, pipe, pipeItemNumber: at + 1 })))
      .map((own, at) => ({ ...own, set, seen: set.lists, itemNumber: at + 1 })),
  );
}
