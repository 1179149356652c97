import type { Field } from '../../engine/reading/fields.js';
import type { Reading } from '../../engine/reading/reading.js';
import { showing } from '../../engine/reading/shown.js';
import type { Category, Heading, Summary } from '../../engine/summaries/summarise.js';
import type { Definitions } from '../../model/definitions.js';
import { gridAddress, screenPath } from '../../records/grid-state.js';

export interface Label {
  readonly label: string;
  readonly isNull: boolean;
  readonly isOther: boolean;
  /** It is a word of Millrace's, and not a value. */
  readonly isMuted: boolean;
}

export interface Figure {
  /** As it is stored. */
  readonly value: string | null;
  readonly text: string;
  /** Opens its records. */
  readonly address: string;
}

/** A summary's headings and figures as people read them. */
export class Figures {
  private readonly showings: ReadonlyMap<Field, (value: string) => string>;
  private readonly allRecords: string;
  private readonly parameters = new Map<Category, string>();

  constructor(
    { system }: Definitions,
    reading: Reading,
    readonly summary: Summary,
  ) {
    this.showings = new Map(reading.fields.map((field) => [field, showing(field.type, system, field.format)]));
    const choices = { ...reading.choices, ungrouped: true, sort: undefined, sortOrderId: undefined };
    this.allRecords = gridAddress(screenPath(reading.screen), choices);
  }

  label({ field, isOther, value, name }: Heading): Label {
    const text = value === null ? null : (name ?? this.shown(field, value));
    const label = isOther ? 'Other' : text === '' ? 'empty' : (text ?? 'null');
    return { label, isOther, isNull: !isOther && value === null, isMuted: !text };
  }

  /** One for each measure. Null where no record is in both. */
  at(row: Category, column: Category): (Figure | null)[] {
    const { summary } = this;
    const values = summary.cell(row, column);
    if (!values) return summary.measures.map(() => null);
    const address = this.allRecords + this.parametersOf(row) + this.parametersOf(column);
    return summary.measures.map((measure, at) => {
      const value = values[at] ?? null;
      return { value, text: value === null ? 'null' : this.shown(measure, value), address };
    });
  }

  /** Written once for a row or a column, and not for each of its cells. */
  private parametersOf(category: Category): string {
    const known =
      this.parameters.get(category) ?? gridAddress('', { conditions: category.conditions }).replace('?', '&');
    this.parameters.set(category, known);
    return known;
  }

  private shown(field: Field, value: string): string {
    return this.showings.get(field)?.(value) ?? value;
  }
}
