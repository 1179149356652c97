// File Display and File Gallery.

import { uploadAll } from './file-queue.js';
import { navigate, toast } from './shell.js';

const { htmx } = window;

const TAKING = '.file-widget[data-most-bytes]';
const loaded = new WeakSet();
/** Each widget's uploads wait for its earlier ones, which may be about to give it its folder. */
const turns = new WeakMap();

/** Not through htmx: a record's form takes an answer to any request from within it for its own save. */
async function fetchPart(address) {
  const response = await fetch(address, { headers: { 'HX-Request': 'true' } }).catch(() => null);
  if (response?.ok) return (await response.text()).trim();
  toast('The files could not be shown. Reload the page to try again.', 'error');
  return null;
}

function contentAddress({ dataset: { files, value, many, whole } }) {
  if (many === undefined) return value && `${files}/${value}/display`;
  return (value || whole !== undefined) && `${files}/tiles?folder=${value}`;
}

async function load(widget) {
  loaded.add(widget);
  const address = contentAddress(widget);
  const html = address ? await fetchPart(address) : '';
  if (html === null) return;
  const content = widget.querySelector('.file-content');
  const hadFocus = content.contains(document.activeElement);
  content.innerHTML = html;
  htmx.process(content);
  widget.querySelector('.file-none').hidden = html !== '' || (widget.matches(TAKING) && 'input' in widget.dataset);
  if (hadFocus) (html ? content : widget.querySelector('[type="file"]'))?.focus();
}

function loadNew() {
  for (const widget of document.querySelectorAll('.file-widget')) if (!loaded.has(widget)) void load(widget);
}

function take(widget, files) {
  if (files.length > 1 && !('many' in widget.dataset)) return void toast('This takes one file at a time.', 'error');
  const turn = (turns.get(widget) ?? Promise.resolve()).then(() => addFiles(widget, files));
  turns.set(widget, turn);
}

async function addFiles(widget, files) {
  const { dataset } = widget;
  const before = dataset.value;
  await uploadAll(widget, files, 'many' in dataset ? before : '', ({ uid, folderId }) => {
    if (!('whole' in dataset)) dataset.value = 'many' in dataset ? folderId : uid;
    return load(widget);
  });
  if (dataset.input && dataset.value !== before) attach(widget);
}

/** It saves the record only where that would save nothing else, and would hide no upload or refusal. */
function attach(widget) {
  if (!widget.isConnected)
    return void toast('The upload has ended, but you had left the record, so it was not attached.', 'error');
  const input = document.getElementById(widget.dataset.input);
  const waits = input.form.matches('[data-dirty], [data-new], :has(.file-queue > li)');
  input.value = widget.dataset.value;
  input.form.toggleAttribute('data-dirty', true);
  if (waits) toast('Uploaded. Press Save to attach it to the record.');
  else input.form.requestSubmit();
}

loadNew();
document.addEventListener('htmx:finally:request', loadNew);
document.addEventListener('file-deleted', () => document.querySelectorAll('.file-widget').forEach(load));

// Choosing a file is no change to the form around it.
window.addEventListener('input', (event) => event.target.closest(TAKING) && event.stopPropagation(), true);

document.addEventListener('change', ({ target }) => {
  const widget = target.closest(TAKING);
  if (!widget) return;
  take(widget, [...target.files]);
  target.value = '';
});

// A UID or a Folder Id can also be typed.
document.addEventListener('change', ({ target }) => {
  const widget = target.id && document.querySelector(`.file-widget[data-input="${CSS.escape(target.id)}"]`);
  if (!widget) return;
  widget.dataset.value = /^\d{1,15}$/.test(target.value.trim()) ? target.value.trim() : '';
  void load(widget);
});

document.addEventListener('click', async ({ target }) => {
  const button = target.closest('[data-more-files]');
  if (!button) return;
  button.disabled = true;
  const html = await fetchPart(button.dataset.moreFiles);
  button.disabled = false;
  if (html === null) return;
  const [item, list] = [button.parentElement, button.closest('.file-tiles')];
  item.insertAdjacentHTML('afterend', html);
  item.nextElementSibling?.querySelector('a')?.focus();
  item.remove();
  htmx.process(list);
});

// Dragging. Elsewhere a dropped file is imported, but not on a screen that keeps files.

/** The widget under the pointer, or else the screen's only one. */
function widgetAt(target) {
  const all = document.querySelectorAll(TAKING);
  return target.closest?.(TAKING) ?? (all.length === 1 ? all[0] : null);
}

async function drop(target, files) {
  const gallery = document.querySelector('[data-gallery]')?.dataset.gallery;
  if (gallery) await navigate(gallery);
  const widget = widgetAt(target);
  if (widget) take(widget, files);
  else
    toast(
      document.querySelector(TAKING) ? 'Drop it on the field that it belongs to.' : 'Files cannot be added here.',
      'error',
    );
}

function onDrag(event) {
  if (!event.dataTransfer?.types.includes('Files') || !document.querySelector('.file-widget, [data-gallery]')) return;
  event.preventDefault();
  event.stopPropagation();
  const over = ['dragenter', 'dragover'].includes(event.type) && widgetAt(event.target);
  for (const widget of document.querySelectorAll(TAKING)) widget.classList.toggle('dropping', widget === over);
  if (event.type === 'drop') void drop(event.target, [...event.dataTransfer.files]);
}

for (const type of ['dragenter', 'dragover', 'dragleave', 'drop']) window.addEventListener(type, onDrag, true);
