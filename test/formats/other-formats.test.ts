import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { tar, workbook, zip } from './files.js';
import { declared, read, refusal } from './read.js';

describe('JSON', () => {
  it('keeps every digit, flattens objects and leaves lists as JSON', async () => {
    const text = `[
      {"id": 12345678901234567890123, "rate": 0.10000000000000000001, "at": null, "tags": [1.50, {"a": "b"}, []]},
      {"rate": 1e2, "at": {"city": "Rye"}, "id": 2, "ok": true}]`;
    expect(await read(text)).toMatchObject({
      names: ['id', 'rate', 'tags', 'at.city', 'ok'],
      types: ['integer', 'decimal', 'string', 'string', 'trueFalse'],
      lines: [2, 3],
      rows: [
        ['12345678901234567890123', '0.10000000000000000001', '[1.50,{"a":"b"},[]]', null, null],
        ['2', '100', null, 'Rye', 'true'],
      ],
    });
  });

  it('finds the records in a wrapper, and asks where there are several lists', async () => {
    expect((await read('{"n": 2, "errors": [], "data": {"items": [{"a": 1}, {"a": 2}]}}')).lines).toEqual([1, 2]);
    const two = '{"bills": [{"a": 1}], "payments": [{"b": 2}]}';
    expect(await refusal(two)).toMatchObject({ option: 'recordPath' });
    expect((await read(two, { options: { recordPath: 'payments' } })).rows).toEqual([['2']]);
  });

  it('reads JSON Lines, with a name that first comes late', async () => {
    const { names, rows } = await read(`${'{"a": 1, "l": [{}]}\r\n'.repeat(9000)}\n{"a": 2, "b": "x"}`);
    expect([names, rows.length, rows.at(-1)]).toEqual([['a', 'l', 'b'], 9001, ['2', null, 'x']]);
  });

  it("goes by the content, and by a name's ending only to refuse a broken start", async () => {
    expect((await read('[{"a": 1}]', { fileName: 'in.jsonl' })).names).toEqual(['a']);
    expect((await refusal('// note\n[{"a": 1}]', { fileName: 'in.json' })).text).toContain('"/" is out of place');
  });

  it('takes an empty list as no records of a table', async () => {
    expect((await read('[]\n', declared({ a: 'string' }))).records).toBe(0);
  });
});

describe('XML', () => {
  it('reads attributes and inner elements, in the declared encoding', async () => {
    const text = `<?xml version="1.0" encoding="ISO-8859-15"?>
      <d:Doc xmlns:d="urn:x"><Head><Id>7</Id></Head><Lines>
        <Line no="1"><Größe> 5 € </Größe><Amt Ccy="EUR">1.50</Amt><Note>a &amp; <![CDATA[<b>]]></Note></Line>
        <Line no="2"><Amt Ccy="USD">2</Amt><Note/><Note>c</Note></Line>
      </Lines></d:Doc>`;
    expect(await read(Buffer.from(text.replace('€', '\xa4'), 'latin1'))).toMatchObject({
      names: ['no', 'Größe', 'Amt.Ccy', 'Amt', 'Note', 'Note 2'],
      lines: [3, 4],
      rows: [
        ['1', '5', 'EUR', '1.50', 'a & <b>', null],
        ['2', null, 'USD', '2', null, 'c'],
      ],
    });
  });

  it('reads a file of one record', async () => {
    expect(await read('<rows><row><a>1</a><b>x</b></row></rows>')).toMatchObject({ names: ['a', 'b'], records: 1 });
  });
});

describe('fixed width', () => {
  const report =
    'Stock\n\nItem name    Unit Count  Day\n----------   ----------  ---\nBig nail          1,200  2026-03-31\nAxe                   7\n';

  it('finds columns that are lined up', async () => {
    expect(await read(report, { options: { decimal: '.' } })).toMatchObject({
      names: ['Item name', 'Unit Count', 'Day'],
      rows: [
        ['Big nail', '1200', '2026-03-31'],
        ['Axe', '7', null],
      ],
    });
  });

  it('cuts at chosen widths without a header, and refuses what lies beyond them', async () => {
    const options = { widths: '2,3', headerRow: 0 };
    expect(await read('😀a001\nbb002', { options })).toMatchObject({
      names: ['Column 1', 'Column 2'],
      rows: [
        ['😀a', '001'],
        ['bb', '002'],
      ],
    });
    expect((await refusal('aa001\nbb0023', { options })).text).toMatch(/line 2.*"3" is in no column/);
  });
});

describe('archives', () => {
  const csv = 'a,b\n1,x\n';

  it('reads the file inside, and leaves nothing behind', async () => {
    const scratchFolder = mkdtempSync(join(tmpdir(), 'millrace-scratch-'));
    const book = await workbook((each) =>
      each.addWorksheet('S').addRows([
        ['a', 'b'],
        [1, 'x'],
      ]),
    );
    for (const file of [
      gzipSync(csv),
      gzipSync(await tar({ './._a.csv': 'junk', './a.csv': csv })),
      await zip({ '__MACOSX/._a.json': 'junk', 'in/a.json': '[{"a":1,"b":"x"}]' }),
      await zip({ 'a.xlsx': book }),
    ]) {
      expect((await read(file, { scratchFolder })).rows).toEqual([['1', 'x']]);
    }
    await refusal(gzipSync(csv).subarray(0, -6), { scratchFolder });
    expect(readdirSync(scratchFolder)).toEqual([]);
    rmSync(scratchFolder, { recursive: true });
  });

  it('asks which of several files to read', async () => {
    const file = await zip({ 'a.csv': csv, 'b.csv': 'c\n2\n' });
    expect(await refusal(file)).toMatchObject({ option: 'entry' });
    expect((await read(file, { options: { entry: 'b.csv' } })).rows).toEqual([['2']]);
  });

  it('refuses one that is too deep, claims too much, or fails its checksum', async () => {
    expect((await refusal(gzipSync(gzipSync(gzipSync(gzipSync(csv)))))).text).toContain('more than 3 deep');
    for (const [offset, message] of [
      [24, 'unpacks to more than 256 MB'],
      [16, 'damaged'],
    ] as const) {
      const file = await zip({ 'a.csv': csv });
      file.writeUInt32LE(2 ** 31, file.indexOf('PK\x01\x02') + offset);
      expect((await refusal(file)).text).toContain(message);
    }
  });
});

it.each([
  ['JSON that stops short', '[{"a": 1},\n{"a": 2}', /line 2.*incomplete/],
  ['JSON with a missing comma', '[{"a": 1},\n{"a": 2 "b": 3}]', /line 2.*not valid JSON/],
  ['deep JSON', `[{"a": ${'['.repeat(100_000)}`, /nested deeper than the limit of 64/],
  ['wide JSON', `[{${Array.from({ length: 1001 }, (_, at) => `"c${at}":1`).join()}}]`, /1,000 columns/],
  ['an endless JSON value', `[{"a": "${'x'.repeat(5_200_000)}`, /5,000,000/],
  ['XML that stops short', '<a><b>1</b>\n<b>2', /line 2.*not valid XML/],
  ['deep XML', '<a>'.repeat(100), /nested deeper/],
  ["XML's own entities", '<!DOCTYPE a [<!ENTITY e "x">]><a><b>&e;</b></a>', /entity/],
])('refuses %s', async (_, text, message) => {
  expect((await refusal(text)).text).toMatch(message);
});
