import { sendFile } from './data-upload.js';
import { toast } from './shell.js';

/**
 * Uploads files that arrived together, one after another, each with a row in the widget's queue. The first to be
 * stored settles the folder of the rest. `onStored` gets the server's answer for each.
 */
export async function uploadAll(widget, files, folderId, onStored) {
  const rows = files.map((file) => addRow(widget, file));
  let folder = folderId;
  for (const [at, file] of files.entries()) {
    const stored = rows[at].isCancelled ? null : await uploadOne(widget, file, folder, rows[at]);
    if (!stored) continue;
    folder = stored.folderId;
    rows[at].remove();
    await onStored(stored);
  }
}

function addRow(widget, { name }) {
  const queue = widget.querySelector('.file-queue');
  const element = queue.appendChild(widget.querySelector('template').content.firstElementChild.cloneNode(true));
  const [title, progress, cancel, problem] = element.children;
  title.textContent = name;
  progress.ariaLabel = `Uploading ${name}`;
  cancel.ariaLabel = `Cancel ${name}`;
  queue.hidden = false;
  const row = {
    progress,
    cancel,
    isCancelled: false,
    remove() {
      if (element.contains(document.activeElement)) widget.querySelector('[type="file"]').focus();
      element.remove();
      queue.hidden = queue.childElementCount === 0;
    },
    refuse(message) {
      // Uploads carry on while the user looks at another screen.
      if (!element.isConnected) return void toast(`${name}: ${message}`, 'error');
      progress.hidden = true;
      cancel.ariaLabel = `Dismiss ${name}`;
      Object.assign(problem, { textContent: message, hidden: false });
    },
  };
  cancel.addEventListener('click', () => {
    row.isCancelled = true;
    row.remove();
  });
  return row;
}

async function uploadOne(widget, file, folder, row) {
  const { files, mostBytes, tooLarge } = widget.dataset;
  if (file.size > Number(mostBytes)) return row.refuse(tooLarge);
  const { text, refusal } = await sendFile(folder ? `${files}?folder=${folder}` : files, file, row);
  if (refusal) row.refuse(refusal);
  return text && JSON.parse(text);
}
