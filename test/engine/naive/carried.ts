import { max, sum } from './values.js';

const CACHED = { cached: true };

/** The attributes that depend on earlier records. `remember` is told of each record, even one that is filtered out. */
export function carrying({ type, carries }) {
  const [lastInSet, lastOfKey, store] = [new Map(), new Map(), new Map()];
  const previous = (row, name) => lastInSet.get(row.set)?.[name] ?? null;
  const add = (key, amount) => store.set(key, sum([store.get(key) ?? null, amount])).get(key);
  const byCode = [
    'Total',
    'integer',
    'cache(_out.Code, _cacheValue + _out.Qty)',
    (_row, out) => add(out.Code, out.Qty),
  ];
  const inSets = [
    ['Opening', 'integer', '_cache.Floored', (row) => previous(row, 'Floored')],
    [
      'Floored',
      'integer',
      'max([0, _out.Opening + _out.Qty])',
      (_row, out) => max([0, sum([out.Opening, out.Qty])]),
      CACHED,
    ],
    ['Run', 'integer', '_cache.Run + _out.Qty', (row, out) => sum([previous(row, 'Run'), out.Qty]), CACHED],
    ['Was', 'integer', '_cache.Run', (row) => previous(row, 'Run')],
  ];
  const fields = {
    _cache: type === 'calculate' || type === 'cartesian' ? [] : inSets,
    'cache()': [byCode],
    'shared cache()': [byCode, ['Shared', 'integer', 'cache("a", _cacheValue + 1)', () => add('a', 1)]],
    _cacheRecord: [
      ['Of', 'string', '_out.Code', (_row, out) => out.Code, { key: true }],
      [
        'Total',
        'integer',
        '_cacheRecord.Total + _out.Qty',
        (_row, out) => sum([lastOfKey.get(out.Of)?.Total ?? null, out.Qty]),
      ],
      ['Prior', 'integer', '_cacheRecord.Id', (_row, out) => lastOfKey.get(out.Of)?.Id ?? null],
    ],
  };
  return {
    fields: fields[carries] ?? [],
    lastOfKey,
    remember(row, out) {
      lastInSet.set(row.set, out);
      lastOfKey.set(out.Of, out);
    },
  };
}
