import { isUploading, upload } from './data-upload.js';
import { navigate, toast } from './shell.js';

const { htmx } = window;
const centre = document.getElementById('centre');

/** The cards of uploads outlive the Import screen, hidden, so that they carry on while the user looks elsewhere. */
const uploading = Object.assign(document.createElement('ul'), { className: 'import-files', hidden: true });
document.body.append(uploading);

const mayImport = document.querySelector('#main-links a[href="/import"]') !== null;
const template = () => document.getElementById('import-file');
const importButtons = () => [...document.querySelectorAll('.import-form [value="import"]')];

function placeCards() {
  const slot = document.getElementById('import-slot');
  const place = slot ?? document.body;
  if (uploading.parentElement !== place) place.append(uploading);
  uploading.hidden = !slot;
  if (!slot) return;
  slot.hidden = uploading.childElementCount === 0;
  const stored = document.getElementById('import-uploads');
  stored.hidden = stored.childElementCount === 0;
  document.getElementById('import-all').hidden = importButtons().length < 2;
}

/** Away from the Import screen there is nothing to do: it lists the stored files when it is next opened. */
function showStored(card, html) {
  // A screen that is on its way may have been drawn before the file was stored, and would sweep its card away.
  if (centre.matches('.htmx-request')) {
    centre.addEventListener('htmx:finally:request', () => setTimeout(showStored, 0, card, html), { once: true });
    return;
  }
  card.remove();
  const list = document.getElementById('import-uploads');
  const parsed = Object.assign(document.createElement('template'), { innerHTML: html }).content.firstElementChild;
  if (list && !document.getElementById(parsed.id)) htmx.process(list.appendChild(parsed));
  placeCards();
}

async function addFiles(files) {
  if (files.length === 0) return;
  if (!mayImport) return void toast('Your role does not allow you to import files.', 'error');
  if (!template()) await navigate('/import');
  if (!template()) return;
  uploading.append(...files.map((file) => upload(file, template(), showStored)));
  placeCards();
}

placeCards();
document.addEventListener('htmx:finally:request', placeCards);

document.addEventListener('click', ({ target }) => {
  if (target.closest('#import-all button')) for (const button of importButtons()) button.click();
  if (!target.closest('[data-dismiss-card]')) return;
  target.closest('.import-file').remove();
  document.querySelector('[data-import-files]').focus();
  placeCards();
});

document.addEventListener('change', ({ target }) => {
  // Until the preview has said what the file will do to that table.
  if (target.matches('.import-form [name="table"]')) target.form.querySelector('[value="import"]').disabled = true;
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
