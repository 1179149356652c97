import { Injectable, type OnModuleInit } from '@nestjs/common';
import { recordAddress } from '../../changes/addresses.js';
import { editingView } from '../../changes/editing-view.js';
import { recordForm } from '../../changes/record-form.js';
import { RecordService } from '../../changes/record.service.js';
import { summarise, TooManyCategoriesError } from '../../engine/summaries/summarise.js';
import { Views } from '../../platform/web/views.js';
import { classesOf } from '../../records/cells.js';
import { ScreenParts, type OpenScreen } from '../../records/screen-parts.js';
import { DISPLAY_TYPES } from '../display-types.js';
import { viewWithId, type ViewDefinition } from '../resolve.js';
import { viewProblems } from '../view-problems.js';
import { cardsView } from './cards-view.js';
import { chartView } from './chart-view.js';
import { Figures } from './figures.js';
import { pivotView } from './pivot-view.js';

/** Draws every Display Type but Grid, within the grid's frame. */
@Injectable()
export class DisplaysService implements OnModuleInit {
  constructor(
    private readonly views: Views,
    private readonly parts: ScreenParts,
    private readonly records: RecordService,
  ) {}

  onModuleInit(): void {
    const checked =
      (draw: (open: OpenScreen, view: ViewDefinition) => Promise<string> | string) =>
      async (open: OpenScreen): Promise<string> => {
        const view = viewOf(open);
        const problems = viewProblems(open.model, view).filter(({ property }) => property === 'attributes');
        return problems.length === 0 ? draw(open, view) : this.views.fragment('view/unfinished', { problems });
      };
    this.parts.addDisplay(
      'cards',
      checked((open, view) => this.cards(open, view)),
      { paged: true },
    );
    this.parts.addDisplay(
      'form',
      checked((open, view) => (open.state.asOf ? this.cards(open, view) : this.form(open, view))),
      { paged: true, size: 1 },
    );
    for (const [type, { summarises }] of Object.entries(DISPLAY_TYPES)) {
      if (summarises)
        this.parts.addDisplay(
          type,
          checked((open, view) => this.summary(open, view)),
        );
    }
    this.parts.addButtons((open) => Promise.resolve(this.newRecordButton(open)));
  }

  private cards(open: OpenScreen, { actionIds }: ViewDefinition): string {
    const ticks = actionIds.length > 0 && !open.state.asOf && open.context.actor.privileges.includes('edit');
    return this.views.fragment('view/cards', cardsView(open, open.page?.rows ?? [], ticks));
  }

  private async form({ context, reading, page, address }: OpenScreen, view: ViewDefinition): Promise<string> {
    const [row] = page?.rows ?? [];
    if (!row) return '';
    const record = await this.records.open(context, view.tableId, Number(row.uid), row.version + 1);
    const isActive = record.range !== null && record.current.version === row.version;
    const form = await recordForm(context, record, {
      view,
      back: address,
      earlier: isActive ? undefined : record.versions[0],
    });
    return this.views.fragment('view/form', {
      ...{ ...form, isActive, actor: context.actor },
      fields: form.fields.map((field) => ({ ...field, styles: classesOf(row.styles, field.id ?? -1) })),
      classes: classesOf(row.styles, null),
      state: !isActive && (row.state === 'marker' ? 'Deleted' : 'An earlier version'),
      recordAddress: recordAddress(reading.table.id, row.uid, view.id),
    });
  }

  private async summary({ model, reading }: OpenScreen, { name, displayType }: ViewDefinition): Promise<string> {
    try {
      const figures = new Figures(model, reading, await summarise(reading));
      return this.views.fragment('view/summary', {
        title: name,
        pivot: pivotView(figures),
        ...(DISPLAY_TYPES[displayType].isChart && chartView(figures, displayType, model.system)),
      });
    } catch (error) {
      if (!(error instanceof TooManyCategoriesError)) throw error;
      return this.views.fragment('view/summary', { refusal: error.message });
    }
  }

  /** In the toolbar, so that a Form with no records has it too. */
  private newRecordButton({ model, context, reading: { screen, table } }: OpenScreen): string {
    const editing = screen.display === 'form' ? editingView(model, table, context.actor, []) : null;
    if (!editing?.addsRecords || editing.needsAuditing) return '';
    return this.views.fragment('view/new-record-button', {
      address: `/tables/${table.id}/new-record?view=${screen.viewId}`,
    });
  }
}

function viewOf({ model, reading }: OpenScreen): ViewDefinition {
  return viewWithId(model, reading.screen.viewId ?? 0).view;
}
