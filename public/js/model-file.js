import { toast } from './shell.js';

const { htmx } = window;
const outcome = () => document.getElementById('model-file-outcome');

/** The file whose plan is on the screen. */
let planned = null;
let sending = false;

async function send(step, values) {
  const target = outcome();
  if (!target) return;
  await htmx.ajax('POST', `/model-file/${step}`, { source: target, target, swap: 'innerHTML', values });
  target.focus({ preventScroll: true });
}

async function alone(work) {
  if (sending) return void toast('Wait for the model file in hand, then try again.', 'error');
  sending = true;
  await work().finally(() => (sending = false));
}

function plan(files) {
  if (files.length !== 1) return void toast('Choose one model file at a time.', 'error');
  void alone(async () => {
    outcome().replaceChildren();
    planned = files[0];
    await send('plan', { file: planned });
  });
}

/** A browser refuses to read a file that was saved again after it was chosen. */
async function apply(previewed) {
  try {
    await planned.arrayBuffer();
  } catch {
    return void toast(`${planned.name} has changed since its plan was made. Choose it again.`, 'error');
  }
  await send('apply', { previewed, file: planned });
}

document.addEventListener('change', ({ target }) => {
  if (target.id !== 'model-file-chooser' || target.files.length === 0) return;
  plan([...target.files]);
  // So that the same file can be chosen again once it is corrected.
  target.value = '';
});

document.addEventListener('click', ({ target }) => {
  const previewed = target.closest('[data-apply-plan]')?.dataset.applyPlan;
  if (previewed) void alone(() => apply(previewed));
  if (sending || !target.closest('[data-discard-plan]')) return;
  outcome().replaceChildren();
  document.getElementById('model-file-chooser').focus();
});

// On any other screen, a dropped file is data to import.
for (const type of ['dragenter', 'dragleave', 'drop']) {
  window.addEventListener(
    type,
    (event) => {
      if (!outcome() || !event.dataTransfer?.types.includes('Files')) return;
      event.stopPropagation();
      event.preventDefault();
      if (type === 'drop') plan([...event.dataTransfer.files]);
    },
    { capture: true },
  );
}
