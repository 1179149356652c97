import { fileCard, isUploading, refreshTables } from './data-upload.js';
import { navigate, toast } from './shell.js';

const { htmx } = window;

/** The files' cards outlive the Import screen, hidden, so that an upload carries on while the user looks elsewhere. */
const cards = Object.assign(document.createElement('ul'), { className: 'import-files', hidden: true });
document.body.append(cards);

const mayImport = document.querySelector('#main-links a[href="/import"]') !== null;
const template = () => document.getElementById('import-file');
const waitingForms = () => [...cards.querySelectorAll('.import-file > form:not([hidden])')];

function placeCards() {
  const slot = document.getElementById('import-slot');
  const place = slot ?? document.body;
  if (cards.parentElement !== place) {
    if (!slot) for (const done of cards.querySelectorAll('[data-status="complete"]')) done.closest('li').remove();
    place.append(cards);
    // htmx never starts again on an element that it has swapped out, so the polling goes on in copies.
    for (const progress of cards.querySelectorAll('.import-progress')) progress.replaceWith(progress.cloneNode(true));
    htmx.process(cards);
  }
  cards.hidden = !slot;
  if (!slot) return;
  slot.hidden = cards.childElementCount === 0;
  document.getElementById('import-all').hidden = waitingForms().length < 2;
}

async function addFiles(files) {
  if (files.length === 0) return;
  if (!mayImport) return void toast('Your role does not allow you to import files.', 'error');
  if (!template()) await navigate('/import');
  if (!template()) return;
  const added = files.map((file) => cards.appendChild(fileCard(file, template())));
  placeCards();
  added[0].querySelector('select').focus();
}

placeCards();
cards.addEventListener('card-changed', () => queueMicrotask(placeCards));
document.addEventListener('htmx:finally:request', ({ detail: { ctx } }) => {
  placeCards();
  if (template() && new URL(ctx.request.action, location.href).pathname === '/import') {
    for (const form of cards.querySelectorAll('.import-file > form')) refreshTables(form, template());
  }
});

document.addEventListener('click', ({ target }) => {
  if (target.closest('#import-all button')) for (const form of waitingForms()) form.requestSubmit();
});

document.addEventListener('change', ({ target }) => {
  if (!target.matches('[data-import-files]')) return;
  void addFiles([...target.files]);
  target.value = '';
});

const carriesFiles = (event) => event.dataTransfer?.types.includes('Files');

/** Entering a child fires before leaving its parent, so the depth is nought only outside the window. */
let depth = 0;

function showDropping(newDepth) {
  depth = Math.max(0, newDepth);
  document.body.classList.toggle('dropping', depth > 0 && mayImport);
}

document.addEventListener('dragenter', (event) => carriesFiles(event) && showDropping(depth + 1));
document.addEventListener('dragleave', (event) => carriesFiles(event) && showDropping(depth - 1));
document.addEventListener('dragover', (event) => carriesFiles(event) && event.preventDefault());
document.addEventListener('drop', (event) => {
  if (!carriesFiles(event)) return;
  event.preventDefault();
  showDropping(0);
  void addFiles([...event.dataTransfer.files]);
});

window.addEventListener('beforeunload', (event) => isUploading() && event.preventDefault());
