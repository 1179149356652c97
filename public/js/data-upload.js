import { csrfToken } from './shell.js';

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

  // `fetch` cannot tell how much of a file has been sent.
  const request = new XMLHttpRequest();
  request.open('POST', table ? `/import?table=${table}` : '/import');
  request.setRequestHeader('X-CSRF-Token', csrfToken());
  request.setRequestHeader('HX-Request', 'true');
  request.upload.onprogress = ({ loaded, total }) => (card.querySelector('progress').value = loaded / total);
  // Once it has all been sent, the server will keep it whatever the browser does.
  request.upload.onload = () => (dismiss.disabled = true);
  request.onload = () => (request.status === 200 ? onStored(card, request.responseText) : refuse(refusalIn(request)));
  request.onerror = () =>
    refuse('The upload was broken off. Check your connection and that the file is still there, then try again.');
  request.onloadend = () => {
    requests.delete(request);
    dismiss.disabled = false;
  };
  dismiss.addEventListener('click', () => request.abort());
  const body = new FormData();
  body.append('file', file);
  requests.add(request);
  request.send(body);
  return card;
}

function refusalIn({ responseText, status }) {
  const message = new DOMParser().parseFromString(responseText, 'text/html').querySelector('.toast-text')?.textContent;
  return message?.trim() ?? `The upload was refused on its way to Millrace (status ${status}).`;
}
