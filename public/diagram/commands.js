// What the buttons around the canvas do, by their `data-command`.
import { askForName, askForNew, askForTable } from './dialogs.js';
import { request } from './server.js';

const ZOOM_STEP = 1.25;

export const COMMANDS = {
  zoomIn: ({ viewport }) => viewport.zoomTo(viewport.zoom * ZOOM_STEP),
  zoomOut: ({ viewport }) => viewport.zoomTo(viewport.zoom / ZOOM_STEP),
  actualSize: ({ viewport }) => viewport.zoomTo(1),
  fit: ({ viewport, scene }) => viewport.fit(scene.boxes),
  arrange(canvas) {
    const isPlaced = canvas.scene.boxes.some(({ position }) => position);
    if (!isPlaced || confirm('Lay the diagram out afresh? The positions that were dragged are lost.'))
      void canvas.rearrange();
  },
  new: (canvas) => askForNew(canvas, {}),
  find: askForTable,
  save: askForName,
  help: (canvas) => canvas.querySelector('.diagram-help').showModal(),
  cancelRun: (canvas) => request(`/console/${canvas.runId}/cancel`, {}),
  dismissRun(canvas) {
    canvas.runId = null;
    void canvas.refresh();
  },
};

export function listenToCommands(canvas) {
  canvas.addEventListener('click', ({ target }) => {
    if (target.closest('[data-close]')) target.closest('dialog').close();
    void COMMANDS[target.closest('[data-command]')?.dataset.command]?.(canvas);
  });
}
