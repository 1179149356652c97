import iconv from 'iconv-lite';
import { describe, expect, it } from 'vitest';
import { declared, read, refusal } from './read.js';

describe('a file as people save it', () => {
  it.each(['', '\n'])('reads a bank statement without its labelled lines or its closing balance', async (gap) => {
    const title = `Northbank plc\nAccount:,20-41-77 40218837\nPeriod:,September 2026\n${gap}`;
    const lines = 'Date,Reference,Amount,Balance\n14/09/2026,A,1.00,11.00\n15/09/2026,B,2.00,13.00\n';
    const statement = await read(`${title}${lines}${gap}Closing balance,,,13.00\n`);
    expect(statement).toMatchObject({ types: ['date', 'string', 'decimal', 'decimal'], rows: { length: 2 } });
  });

  it('loads a closing balance that is like the other records', async () => {
    const { rows } = await read('Item,Amount\nOpening balance,10\nSales,3\nClosing balance,13\n');
    expect(rows).toHaveLength(3);
  });

  it.each([
    ['semicolons', 'Name;Qty\nann;1\nbob;2\n'],
    ['tabs', 'Name\tQty\nann\t1\nbob\t2'],
    ['bars', 'Name|Qty\nann|1\nbob|2\n'],
    ['a declared separator', 'sep=;\r\nName;Qty\r\nann;1\r\nbob;2\r\n'],
    ['carriage returns', 'Name,Qty\rann,1\rbob,2\r'],
    ['mixed line ends', 'Name,Qty\r\nann,"1"\rbob,2\n'],
    ['a byte order mark', '\ufeff"Name",Qty\nann,1\nbob,2\n'],
    ['padding', ' Name , Qty\n  "ann" , 1\u00a0\nbob\t, " 2"\n'],
    ['empty rows', '\n,\nName,Qty\n\nann,1\n , \n"",""\n""\nbob,2\n\n'],
    ['trailing separators', 'Name,Qty,\nann,1,\nbob,2,,\n'],
    ['an empty first column', ',Name,Qty\n,ann,1\n,bob,2\n'],
    ['a title', 'Stock\nName,Qty\nann,1\nbob,2\n'],
    ['a title from a spreadsheet', 'Stock,\nMarch,\n,\nName,Qty\nann,1\nbob,2\n'],
    ['a title with a comma', 'Stock, March\n\nName;Qty\nann;1\nbob;2\n'],
    ['a title with the separator', 'Stock, March 2026\nName,Qty\nann,1\nbob,2\n'],
    ['a title wider than the table', 'Stock, March 3, 2026\n\nName,Qty\nann,1\nbob,2\n'],
    ['a title above a padded header', 'Stock\nName, Qty\nann,1\nbob,2\n'],
    ['comments', '# made by x,y\n# rows: 2\nName,Qty\nann,1\nbob,2\n'],
    ['an end-of-file mark', 'Name,Qty\r\nann,1\r\nbob,2\r\n\x1a'],
    ['labelled values on top', 'Account:;123\n\nName;Qty\nann;1\nbob;2\n'],
  ])('reads the same with %s', async (_, text) => {
    const expected = {
      names: ['Name', 'Qty'],
      types: ['string', 'integer'],
      rows: [
        ['ann', '1'],
        ['bob', '2'],
      ],
    };
    expect(await read(text)).toMatchObject(expected);
    expect(await read(text, declared({ Name: 'string', Qty: 'integer' }))).toMatchObject(expected);
  });

  it.each([
    ['Amount\n1,5\n2,25\n', ['Amount'], 2],
    ['Name\nSmith, Jo\nDoe, Al\n', ['Name'], 2],
    ['Name\nann\nbob\nSmith,Jo\n', ['Name'], 3],
    ['id,tags\n1,a;b;c\n2,d;e;f\n', ['id', 'tags'], 2],
    ['a,b\nx,\n\nz,w\nq,1\n', ['a', 'b'], 3],
    ['Sales\nRegion,2025,2026\nNorth,1,2\n', ['Region', '2025', '2026'], 1],
    ['a,b\n', ['a', 'b'], 0],
    ['Name, Qty\nann,n/a\nbob,2\n', ['Name', 'Qty'], 2],
    ['Name, City\n\nann,York\nbob,Oslo\n', ['Name', 'City'], 2],
    ['Name,,,N\nann,x,y,n/a\nbob,p,q,2\n', ['Name', 'Column 2', 'Column 3', 'N'], 2],
    ['Account,123,\nPeriod,March,\n,,\nName,City,N\nann,York,1\n', ['Name', 'City', 'N'], 1],
    ['Name,\nann,x\nbob,y\n', ['Name', 'Column 2'], 2],
  ])('takes no record for a title or header in %j', async (text, names, records) => {
    expect(await read(text)).toMatchObject({ names, records });
  });

  it('gives each record its first line, and notes what it passed over', async () => {
    const result = await read('Stock\n\nName,Qty\n"a\r\nb\rc",1\n\n" d ",2\nTotal,7\n');
    expect(result).toMatchObject({ lines: [4, 8, 9], firstLine: 4, lastLine: 9, records: 3 });
    expect(result.rows.map(([name]) => name)).toEqual(['a\r\nb\rc', ' d ', 'Total']);
    expect(result.notes.join('\n')).toMatch(/line 1, above the header: "Stock"[^]*1 empty row/);
    expect(result.warnings).toEqual([expect.stringContaining('Line 9 starts with "Total"')]);
  });

  it('asks where the header is in doubt', async () => {
    const { readings } = await refusal('Account,DE12\n\nName,Qty\nann,1\n');
    expect(readings).toMatchObject([{ value: '3' }, { value: '1' }]);
    const sorted = await refusal('Ann,1\nName,Qty\nZoe,2\n', declared({ Name: 'string', Qty: 'integer' }));
    expect(sorted.text).toContain('line 1: the row looks like a record');
  });

  it.each([
    ['Name,Length\nbob,m\nann,1\n', 'Line 2 has words above numbers'],
    ['Name,Length\n,pending\nann,1\n', 'Line 2 has words above numbers'],
    ['Name,,\nann,x,y\nbob,p,q\n', 'Line 1 was taken for a title'],
  ])('warns of %j', async (text, warning) => {
    expect((await read(text)).warnings).toEqual([expect.stringContaining(warning)]);
  });

  it.each([
    ['Name,Qty\n,kg\nann,1\nbob,2\n', 'Line 2 holds units'],
    ['Name,Qty\n-,kg\nann,1\nbob,2\n', 'Line 2 holds units'],
    ['Name,Qty\n,(crates)\nann,1\nbob,2\n', 'Line 2 holds units'],
    ['Name,Qty\nann,1\nName,Qty\nbob,2\nName,Qty\n', 'Line 3 repeats the header'],
  ])('passes over labels among the records of %j', async (text, warning) => {
    for (const request of [{}, declared({ Name: 'string', Qty: 'integer' })]) {
      const { rows, types, warnings } = await read(text, request);
      expect([rows.join(' '), types]).toEqual(['ann,1 bob,2', ['string', 'integer']]);
      expect(warnings).toEqual([expect.stringContaining(warning)]);
    }
  });

  it('takes a row of dashes alone for a record', async () => {
    expect((await read('Name,Qty\n-,-\nann,1\nbob,2\n')).rows.join(' ')).toBe('-,- ann,1 bob,2');
  });

  it('takes a second currency only under a declared type, and warns', async () => {
    const text = 'Name,Sum\nann,£1.50\nbob,$2.25\n';
    const { attributes } = declared({ Name: 'string', Sum: 'decimal' });
    expect((await read(text, { attributes })).warnings).toEqual([expect.stringContaining('"Sum" mixes $')]);
    const inferred = attributes.map((each) => ({ ...each, typeInferred: true }));
    expect((await refusal(text, { attributes: inferred })).text).toContain('"$2.25" is in another currency');
  });

  it('names repeated and empty headers', async () => {
    expect((await read('Code,code,,Code 2,\na,b,c,d,\n')).names).toEqual(['Code', 'code 3', 'Column 3', 'Code 2']);
  });
});

describe('encodings', () => {
  const text = 'Name;City\nMüller und Söhne;Köln\nBäckerei Größe;5 € Straße\n';
  it.each(['utf8', 'windows-1252', 'utf16le', 'utf16be'])('finds %s', async (encoding) => {
    const { rows } = await read(iconv.encode(text, encoding, { addBOM: encoding.startsWith('utf16') }));
    expect(rows[1]).toEqual(['Bäckerei Größe', '5 € Straße']);
  });

  it.each(['utf8', 'latin1'] as const)('finds %s from one letter far into the file', async (encoding) => {
    const last = 'the café and the rest of the things in the end';
    const { rows } = await read(Buffer.from(`Note\n${`${'plain '.repeat(50)}\n`.repeat(4000)}${last}\n`, encoding));
    expect(rows.at(-1)).toEqual([last]);
  });

  it.each(['café', 'Škoda', 'Müller', 'O’Brien'])('reads %s in windows-1252', async (word) => {
    expect((await read(iconv.encode(`Name,N\n${word},1\n`, 'windows-1252'))).rows).toEqual([[word, '1']]);
  });

  it.each([
    ['Москва', 'windows-1251'],
    ['東京', 'Shift_JIS'],
    ['Łódź', 'windows-1250'],
    ...['Zoë', 'Größe', 'naïve', 'Ångström', 'µg'].map((word) => [word, 'windows-1252']),
  ])('asks about %s in %s, and offers it', async (word, encoding) => {
    const { readings } = await refusal(iconv.encode(`Name,N\n${word},1\n`, encoding));
    expect(readings).toContainEqual(expect.objectContaining({ label: expect.stringContaining(word) }));
  });

  it('takes the chosen encoding, and never replaces bytes', async () => {
    const bytes = iconv.encode('City\nYork\nŁódź\n', 'windows-1250');
    expect((await read(bytes, { options: { encoding: 'windows-1250' } })).rows[1]).toEqual(['Łódź']);
    expect((await refusal(bytes, { options: { encoding: 'utf-8' } })).text).toMatch(/line 3.*encoding utf-8/);
    expect((await refusal(bytes, { options: { encoding: 'runes' } })).text).toContain('"runes"');
  });
});

describe('an existing table', () => {
  const table = declared({ Sku: 'string', 'Unit Count': 'integer' });

  it('is matched whatever the case, spacing or order, without generated columns', async () => {
    const result = await read('uid, unitcount ,SKU\n9,1,007\n', { ...table, generatedNames: ['UID'] });
    expect(result).toMatchObject({ names: ['Sku', 'Unit Count'], rows: [['007', '1']] });
  });

  it('prefers the exact name', async () => {
    expect((await read('ab,a b\n1,2\n', declared({ 'a b': 'integer', ab: 'integer' }))).rows).toEqual([['2', '1']]);
  });

  it('refuses unknown, missing and unnamed columns', async () => {
    expect((await refusal('Sku,Unit Cont\na,1\n', table)).details).toEqual([
      'in.csv, line 1: the column "Unit Cont" is not an attribute of the table. Did you mean "Unit Count"?',
      'in.csv, line 1: the column "Unit Count" is missing.',
    ]);
    expect((await refusal('Sku,Unit Count,\na,1,x\n', table)).text).toMatch(/line 2, column "Column 3": "x"/);
  });

  it('lists the first 100 bad values', async () => {
    const { details } = await refusal(`Sku,Unit Count\n${'a,1\n'.repeat(30_000)}${'b,plenty\n'.repeat(150)}`, table);
    expect(details).toHaveLength(100);
    expect(details[0]).toBe('in.csv, line 30002, column "Unit Count": "plenty" is not a number.');
  });
});

it.each([
  ['an empty file', '', /is empty/],
  ['only empty rows', '\n'.repeat(300_000), /is empty/],
  ['a workbook', 'PK\x03\x04\x14\0', /Excel workbook/],
  ['binary', '\x7fELF\x02\x01\x01\0\0\0', /binary/],
  ['a web page', '<html><body><table>', /web page/],
  ['a PDF', '%PDF-1.7', /PDF/],
  ['an unclosed quote', 'a,b\n1,2\n3,"x\n4,y\n', /line 3: a quote is opened/],
  ['a quote closed by the next', 'a,b\n1,"x\n2,"y"\n', /line 2: a quote is not closed/],
  ['a short row', 'a,b,c\n1,2,3\n4,5\n', /line 3: the row has 2 cells.*"c"/],
  ['a long row', 'a,b\nx,y\np,q,r\n', /line 3: the row has 3 cells/],
  ['rows that are all too long', 'a,b\nx,y,z\np,q,r\n', /line 2: the row has 3 cells/],
  ['NUL', 'a,b\n1,x\0y\n', /line 2, column "b".*NUL/],
  ['too many columns', `${'c,'.repeat(1000)}c\n`, /1,001 columns/],
  ['endless separators', `a,b\n1,2\n${','.repeat(20_000)}x\n`, /line 3: .*1,000 columns/],
  ['far too many columns', `${'c,'.repeat(20_000)}c\n`, /line 1: .*1,000 columns/],
  ['a long name', `a,${'n'.repeat(129)}\n`, /128 characters/],
  ['a long cell', `a,b\n1,${'x'.repeat(1_000_001)}\n`, /line 2, column "b".*1,000,000/],
  ['an endless row', `a,b\n1,"${'x'.repeat(5_200_000)}`, /line 2.*5,000,000/],
])('refuses %s', async (_, text, message) => {
  expect((await refusal(text)).text).toMatch(message);
});

it('reports progress, and stops when cancelled', async () => {
  const text = `a,b\n${'1,2\n'.repeat(50_000)}`;
  const fractions: number[] = [];
  await read(text, { onProgress: (fraction) => fractions.push(fraction) });
  expect([fractions[0] < 1, fractions.at(-1)]).toEqual([true, 1]);
  const stop = new AbortController();
  await expect(read(text, { signal: stop.signal, onProgress: () => stop.abort() })).rejects.toThrow(/abort/);
});
