import { passes } from './filters.js';
import { column, grouped, max, min, present, sorted, sum } from './values.js';

/** A fraction is held as whole hundredths, rounded half away from zero. */
function hundredths(above, below) {
  return above === null || !below ? null : Math.sign(above * below) * Math.round(Math.abs((100 * above) / below));
}

const AGGREGATES = {
  count: (values) => present(values).length,
  distinct: (values) => new Set(present(values)).size,
  sum,
  minimum: min,
  maximum: max,
  average: (values) => hundredths(sum(values), present(values).length),
  percent: (values, whole) => (sum(values) === null ? null : hundredths(100 * sum(values), sum(whole))),
};

/** Filter, sort, group, maximum per group, aggregate. */
export function through(pipe, records, out, group = pipe.group) {
  const passed = records.filter((record) => passes(pipe.filter, record, out));
  const groups = grouped(sorted(passed, pipe.sort), (record) => group.map((name) => record[name])).map((each) =>
    each.slice(0, pipe.maxPerGroup),
  );
  if (!pipe.aggregates) return groups.flat();
  return groups.map((each) =>
    Object.fromEntries([
      ...group.map((name) => [name, each[0][name]]),
      ...pipe.aggregates.map(({ name, attribute, function: called }) => [
        name,
        AGGREGATES[called](column(each, attribute), column(groups.flat(), attribute)),
      ]),
    ]),
  );
}
