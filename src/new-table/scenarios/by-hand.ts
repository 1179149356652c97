import { findNamed, MAX_NAME_LENGTH } from '../../platform/names.js';
import { rowsOf } from '../pairs.js';
import { scenario, type Question } from '../scenario.js';

const HOLDS = {
  string: 'Text',
  decimal: 'Money or decimal',
  integer: 'Whole number',
  date: 'Date',
  datetime: 'Date and time',
  trueFalse: 'True or false',
};

const columns: Question<{ name: string; type: string }[]> = {
  label: 'Columns',
  help: 'Millrace calls them attributes. You can add and change them later.',
  widget: 'columns',
  about: [],
  settle({ given = [] }) {
    const rows = rowsOf(given).map(([name, type]) => ({ name, type: Object.hasOwn(HOLDS, type) ? type : 'string' }));
    const answer = rows.map((row) => ({ ...row, name: row.name.trim() })).filter(({ name }) => name !== '');
    const again = answer.find((each) => findNamed(answer, each.name) !== each);
    const options = (type: string): object[] =>
      Object.entries(HOLDS).map(([value, label]) => ({ value, label, chosen: value === type }));
    return {
      answer,
      view: {
        longest: MAX_NAME_LENGTH,
        rows: rows.map(({ name, type }, at) => ({ name, number: at + 1, options: options(type) })),
      },
      missing: again ? `Two columns are named "${again.name}".` : answer.length > 0 ? undefined : 'Name a column.',
    };
  },
};

export const byHand = scenario({
  name: 'by-hand',
  label: 'Type records by hand',
  help: 'Keep a short list, such as rates or owners, with a history of every change.',
  icon: 'pencil-line',
  questions: { columns },
  build: ({ columns: attributes }) => ({ name: '', defaultDataRange: 'all', attributes }),
});
