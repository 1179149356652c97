import { Injectable, type OnModuleInit } from '@nestjs/common';
import { may } from '../platform/permissions.js';
import { Views } from '../platform/web/views.js';
import { ScreenParts, type OpenScreen } from '../records/screen-parts.js';
import { viewWithId } from '../view/resolve.js';

/** Puts a view's actions in its toolbar. */
@Injectable()
export class ActionButtons implements OnModuleInit {
  constructor(
    private readonly parts: ScreenParts,
    private readonly views: Views,
  ) {}

  onModuleInit(): void {
    this.parts.addButtons((open) => Promise.resolve(this.draw(open)));
  }

  private draw({ context, model, reading, page }: OpenScreen): string {
    const { screen, grouped, choices } = reading;
    if (screen.viewId === null || !context.actor.privileges.includes('edit')) return '';
    const { table, view } = viewWithId(model, screen.viewId);
    const showsRecords = page !== undefined && !grouped;
    const isGrid = screen.display === 'grid' || choices.ungrouped;
    const actions = view.actionIds
      .flatMap((id) => table.actions.find((action) => action.id === id) ?? [])
      .filter((action) => may(context.actor, 'view', action))
      .filter(({ actsOn }) => actsOn !== 'selected' || showsRecords)
      .map((action) => ({ ...action, needsSelection: action.actsOn === 'selected' && isGrid }));
    return actions.length > 0 ? this.views.fragment('action/buttons', { actions }) : '';
  }
}
