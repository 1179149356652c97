interface Display {
  readonly label: string;
  readonly icon: string;
  /** It adds records up, and so needs attributes that group and attributes with an aggregate. */
  readonly summarises?: true;
  readonly isChart?: true;
}

const DISPLAYS = {
  grid: { label: 'Grid', icon: 'sheet' },
  cards: { label: 'Cards', icon: 'layout-grid' },
  form: { label: 'Form', icon: 'clipboard-list' },
  pivot: { label: 'Pivot', icon: 'grid-3x3', summarises: true },
  bar: { label: 'Bar', icon: 'chart-column', summarises: true, isChart: true },
  stackedBar: { label: 'Stacked Bar', icon: 'chart-column-stacked', summarises: true, isChart: true },
  line: { label: 'Line', icon: 'chart-line', summarises: true, isChart: true },
  pie: { label: 'Pie', icon: 'chart-pie', summarises: true, isChart: true },
} as const;

export type DisplayType = keyof typeof DISPLAYS;

export const DISPLAY_TYPES: Readonly<Record<DisplayType, Display>> = DISPLAYS;
