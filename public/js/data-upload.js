import { csrfToken } from './shell.js';

const BROKEN_OFF = 'The upload was broken off. Check your connection and that the file is still there, then try again.';

const requests = new Set();

export function isUploading() {
  return requests.size > 0;
}

/** Starts a file's upload, and gives the card that shows it. `onStored` gets the server's card, which replaces it. */
export function upload(file, template, onStored) {
  const card = template.content.firstElementChild.cloneNode(true);
  const { table, mostBytes, tooLarge } = template.dataset;
  card.querySelector('h2').textContent = file.name;
  const dismiss = card.querySelector('[data-dismiss-card]');
  dismiss.setAttribute('aria-label', `Remove ${file.name}`);
  const refuse = (problem) => {
    card.querySelector('.import-step').hidden = true;
    Object.assign(card.querySelector('.field-error'), { textContent: problem, hidden: false });
  };
  if (file.size > Number(mostBytes)) {
    refuse(tooLarge);
    return card;
  }
  const controls = { progress: card.querySelector('progress'), cancel: dismiss };
  void sendFile(table ? `/import?table=${table}` : '/import', file, controls).then(({ text, refusal }) => {
    if (text) onStored(card, text);
    else if (refusal) refuse(refusal);
  });
  return card;
}

/** Posts one file. It gives the answer's `text` or a `refusal`, and neither if the `cancel` button was pressed. */
export function sendFile(address, file, { progress, cancel }) {
  // `fetch` cannot tell how much of a file has been sent.
  const request = new XMLHttpRequest();
  request.open('POST', address);
  request.setRequestHeader('X-CSRF-Token', csrfToken());
  request.setRequestHeader('HX-Request', 'true');
  request.upload.onprogress = ({ loaded, total }) => (progress.value = loaded / total);
  // Once it has all been sent, the server will keep it whatever the browser does.
  request.upload.onload = () => (cancel.disabled = true);
  cancel.addEventListener('click', () => request.abort());
  const body = new FormData();
  body.append('file', file);
  requests.add(request);
  return new Promise((resolve) => {
    request.onload = () =>
      resolve(request.status === 200 ? { text: request.responseText } : { refusal: refusalIn(request) });
    request.onerror = () => resolve({ refusal: BROKEN_OFF });
    request.onloadend = () => {
      requests.delete(request);
      cancel.disabled = false;
      resolve({});
    };
    request.send(body);
  });
}

function refusalIn({ responseText, status }) {
  const message = new DOMParser().parseFromString(responseText, 'text/html').querySelector('.toast-text')?.textContent;
  return message?.trim() ?? `The upload was refused on its way to Millrace (status ${status}).`;
}
