import { through } from './pipes.js';

export const EXTRACTION_FILTERS = {
  'pipe.Qty > 0': (match) => match.Qty !== null && match.Qty > 0,
  'pipe.Id != _out.Id': (match, out) => match.Id !== out.Id,
  'pipe.Day <= _out.Day': (match, out) => match.Day !== null && out.Day !== null && match.Day <= out.Day,
};

/** What a look-up finds for the record being built. */
export function matchesOf(pipe, sources, out) {
  const keys = Object.keys(pipe.index);
  const prefix = pipe.indexType === 'best' && keys.at(-1);
  const agrees = (record, name) =>
    record[name] !== null && (name === prefix ? out[name]?.startsWith(record[name]) : record[name] === out[name]);
  const indexed = sources[pipe.from].filter((record) => keys.every((name) => agrees(record, name)));
  const extracts = EXTRACTION_FILTERS[pipe.extractionFilter?.replaceAll(`${pipe.name}.`, 'pipe.')] ?? (() => true);
  const matches = through(pipe, indexed, out, keys).filter((match) => extracts(match, out));
  if (!prefix) return matches;
  const longest = Math.max(...matches.map((match) => match[prefix].length));
  return matches.filter((match) => match[prefix].length === longest);
}

/** What a Multiplier pipe gives to each of the records that it makes. */
export function oneByOne(pipe, records) {
  if (records.length > 0) return records.map((record) => [record]);
  return pipe.mandatory ? [] : [[]];
}
