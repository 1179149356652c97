// Uploads managed files, and replacements for the files that a ledger holds.

import { sendFile } from './data-upload.js';
import { navigate, toast } from './shell.js';

async function uploadAll(address, files) {
  const list = document.querySelector('#collector-uploads');
  const page = location.pathname + location.search;
  let stored;
  for (const file of files) {
    const row = list.appendChild(Object.assign(document.createElement('div'), { className: 'row' }));
    const progress = Object.assign(document.createElement('progress'), { ariaLabel: `Uploading ${file.name}` });
    const cancel = Object.assign(document.createElement('button'), {
      className: 'button small',
      textContent: 'Cancel',
    });
    row.append(file.name, progress, cancel);
    const { text, refusal } = await sendFile(address, file, { progress, cancel });
    row.remove();
    if (refusal) toast(`${file.name}: ${refusal}`, 'error');
    stored = text ?? stored;
  }
  if (!stored) return;
  toast(stored);
  if (list.isConnected) navigate(page);
}

document.addEventListener('change', ({ target }) => {
  if (!target.matches('[data-upload-to]')) return;
  void uploadAll(target.dataset.uploadTo, [...target.files]);
  target.value = '';
});

// It captures, so that the drop does not also start an import.
for (const name of ['dragenter', 'dragover', 'drop']) {
  window.addEventListener(
    name,
    (event) => {
      const input = document.querySelector('[data-own-drop] [data-upload-to]');
      if (!input || !event.dataTransfer?.types.includes('Files')) return;
      event.preventDefault();
      event.stopImmediatePropagation();
      if (name === 'drop') void uploadAll(input.dataset.uploadTo, [...event.dataTransfer.files]);
    },
    true,
  );
}
