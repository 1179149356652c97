import { csrfToken } from './shell.js';

const { htmx } = window;
const SIZE_UNITS = ['bytes', 'KB', 'MB', 'GB'];

const uploads = new Set();

export function isUploading() {
  return uploads.size > 0;
}

const part = (card, name) => card.querySelector(`[data-part="${name}"]`);
const changed = (card) => card.dispatchEvent(new Event('card-changed', { bubbles: true }));

/** A file's card on the Import screen: where it goes, then its upload, then the server's account of its load. */
export function fileCard(file, template) {
  const card = template.content.firstElementChild.cloneNode(true);
  const form = card.querySelector('form');
  const { table, name } = form.elements;
  part(card, 'name').textContent = file.name;
  part(card, 'size').textContent = sizeOf(file);
  name.value = file.name.replace(/\.[^.]*$/, '').trim() || file.name;
  const tables = [...table.options].filter(({ dataset }) => dataset.range);
  const namesake = tables.find(({ text }) => text.toLowerCase() === name.value.toLowerCase());
  table.value = template.dataset.table || (namesake ?? table.options[0]).value;
  showChoice(form);

  form.addEventListener('change', () => showChoice(form));
  form.addEventListener('submit', (event) => {
    event.preventDefault();
    if (file.size > Number(template.dataset.mostBytes)) showForm(card, template.dataset.tooLarge);
    else upload(card, form, file);
  });
  card.addEventListener('click', ({ target }) => {
    if (!target.closest('[data-choose-again]')) return;
    card.querySelector('.import-progress').remove();
    showForm(card);
    table.focus();
  });
  part(card, 'remove').addEventListener('click', () => {
    changed(card);
    card.remove();
    document.querySelector('[data-import-files]').focus();
  });
  return card;
}

/** A table that one file has just made is offered to the others. */
export function refreshTables(form, template) {
  const { table } = form.elements;
  const chosen = table.value;
  table.replaceChildren(...template.content.querySelector('[name="table"]').cloneNode(true).children);
  table.value = chosen;
  showChoice(form);
}

function sizeOf({ size }) {
  const power = Math.min(Math.floor(Math.log2(size || 1) / 10), SIZE_UNITS.length - 1);
  return `${(size / 1024 ** power).toLocaleString('en', { maximumFractionDigits: 1 })} ${SIZE_UNITS[power]}`;
}

function showChoice(form) {
  const { table, name } = form.elements;
  const isNew = table.value === 'new';
  const effect = isNew ? 'new' : table.selectedOptions[0]?.dataset.range;
  name.disabled = !isNew;
  for (const field of form.querySelectorAll('[data-for-new]')) field.hidden = !isNew;
  for (const line of form.querySelectorAll('[data-effect]')) line.hidden = line.dataset.effect !== effect;
}

function showForm(card, problem = '') {
  card.querySelector('form').hidden = part(card, 'remove').hidden = false;
  part(card, 'upload').hidden = true;
  Object.assign(part(card, 'problem'), { textContent: problem, hidden: !problem });
  changed(card);
}

/** `fetch` cannot tell how much of a file has been sent. */
function upload(card, form, file) {
  const { table, name, range } = form.elements;
  const destination = table.value === 'new' ? { name: name.value, range: range.value } : { table: table.value };
  const step = part(card, 'upload');
  const [bar, cancel] = [step.querySelector('progress'), step.querySelector('button')];
  const request = new XMLHttpRequest();
  request.open('POST', `/import?${new URLSearchParams(destination)}`);
  request.setRequestHeader('X-CSRF-Token', csrfToken());
  request.setRequestHeader('HX-Request', 'true');
  request.upload.onprogress = ({ loaded, total }) => (bar.value = loaded / total);
  // Once it has all been sent, the server will import it whatever the browser does.
  request.upload.onload = () => (cancel.disabled = true);
  request.onload = () =>
    request.status === 200 ? showLoad(card, request.responseText) : showForm(card, refusalIn(request));
  request.onerror = () =>
    showForm(
      card,
      'The upload was broken off. Check your connection and that the file is still there, then try again.',
    );
  request.onabort = () => showForm(card);
  request.onloadend = () => uploads.delete(request);
  cancel.onclick = () => request.abort();

  form.hidden = part(card, 'remove').hidden = true;
  step.hidden = cancel.disabled = false;
  bar.value = 0;
  changed(card);
  const body = new FormData();
  body.append('file', file);
  uploads.add(request);
  request.send(body);
}

function showLoad(card, html) {
  part(card, 'upload').hidden = true;
  part(card, 'remove').hidden = false;
  card.insertAdjacentHTML('beforeend', html);
  htmx.process(card.lastElementChild);
}

function refusalIn({ responseText, status }) {
  const message = new DOMParser().parseFromString(responseText, 'text/html').querySelector('.toast-text')?.textContent;
  return message?.trim() ?? `The upload was refused on its way to Millrace (status ${status}).`;
}
