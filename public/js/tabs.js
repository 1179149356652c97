import { navigate, toast } from './shell.js';
import { editRows, load, redraw, refresh, reveal, save } from './tab-form.js';
import { activeTab, addTab, isDirty, labelTab, openTabs, removeTab, showTab, tabOf } from './tab-strip.js';

const { htmx } = window;
const pane = document.getElementById('tabs');
const centre = document.getElementById('centre');
const REMEMBERED = 'millrace-tabs';

/** Opens a tab, or goes to it if it is open. `?field=` puts the cursor in that field. */
async function open(address, { focus = true } = {}) {
  const { pathname, search, searchParams } = new URL(address, location.href);
  const id = pathname.split('/').at(-1);
  let tab = id === 'new' ? undefined : openTabs.find(({ url }) => url.endsWith(`/${id}`));
  const isNew = !tab;
  tab ??= addTab(id === 'new' ? pathname + search : pathname);
  activate(tab);
  if (isNew && !(await load(tab))) return close(tab);
  await tab.turn;
  const field = searchParams.get('field');
  if (field) reveal(tab.form.querySelector(`[data-property="${CSS.escape(field)}"]`));
  else if (focus && id === 'new') reveal(tab.form.querySelector('[data-property="name"]'));
  else if (focus) tab.handle.firstElementChild.focus();
}

function activate(tab) {
  showTab(tab);
  if (tab.stale) void refresh(tab);
  remember();
}

function close(tab) {
  const hadFocus = pane.contains(document.activeElement);
  removeTab(tab);
  if (activeTab()) activate(activeTab());
  if (hadFocus) (activeTab()?.handle.firstElementChild ?? centre).focus();
  remember();
}

function remember() {
  const urls = openTabs.map(({ url }) => url).filter((url) => !url.includes('/new'));
  sessionStorage.setItem(REMEMBERED, JSON.stringify(urls));
}

/** For a button that needs the object as it is on the screen. */
async function saveIfNeeded(tab) {
  await tab.turn;
  return (tab.form.dataset.object && !isDirty(tab)) || save(tab);
}

/** What each sort of button does, by its data attribute. */
const BUTTONS = {
  closeTab(tab) {
    if (!isDirty(tab) || confirm(`Discard your changes to ${tab.form.dataset.title}?`)) close(tab);
  },
  async rows(tab, value, button) {
    const { id } = button.closest('.field');
    const before = button.closest('.field').querySelectorAll('select[name$=".attribute"]').length;
    const controls = (within) => [...within.querySelectorAll('[name]:not([type=hidden])')];
    const known = new Set(controls(button.closest('.field')).map(({ name }) => name));
    await editRows(tab, value);
    const field = document.getElementById(id);
    const attributes = [...field.querySelectorAll('select[name$=".attribute"]')];
    const added = attributes.length > before && attributes.find((select) => select.value === '');
    const first = value.includes(':add:') && controls(field).find(({ name }) => !known.has(name));
    (added || first || field.querySelector('[data-rows$=":add:"]')).focus();
  },
  async newChild(tab, type) {
    if (await saveIfNeeded(tab)) await open(`/tabs/${type}/new?table=${tab.form.dataset.object}`);
  },
  async run(tab, url) {
    if (await saveIfNeeded(tab)) await htmx.ajax('POST', url, { source: centre, target: centre });
  },
  async copy(tab) {
    if (await saveIfNeeded(tab))
      await htmx.ajax('POST', `/tabs/object/${tab.form.dataset.object}/copy`, { source: centre });
  },
  async fromInputs(tab) {
    const url = `/tabs/object/${tab.form.dataset.object}/from-inputs`;
    if (await saveIfNeeded(tab)) await htmx.ajax('GET', url, { target: centre, swap: 'beforeend' });
  },
  delete: (_tab, id) => htmx.ajax('GET', `/tabs/object/${id}/delete`, { target: centre, swap: 'beforeend' }),
  refresh,
};

document.addEventListener('click', (event) => {
  const opener = event.target.closest('[data-open-tab]');
  if (!opener || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  opener.closest('dialog')?.close();
  void open(opener.dataset.openTab);
});

pane.addEventListener('click', ({ target }) => {
  const [tab, button] = [tabOf(target), target.closest('button')];
  if (!tab || !button) return;
  const action = Object.keys(BUTTONS).find((name) => name in button.dataset);
  if (action) void BUTTONS[action](tab, button.dataset[action], button);
  else if (tab.handle.contains(button)) activate(tab);
});

pane.addEventListener('dblclick', ({ target }) => {
  if (!target.closest('a, button')) target.closest('.tab-list tr')?.querySelector('[data-open-tab]')?.click();
});

pane.addEventListener('submit', async (event) => {
  event.preventDefault();
  const tab = tabOf(event.target);
  if (tab.saving) return;
  tab.saving = true;
  const saved = await save(tab).finally(() => (tab.saving = false));
  remember();
  if (!saved || event.submitter?.value !== 'ok') return;
  const { title, errors } = tab.form.dataset;
  if (errors !== '0') toast(`Saved ${title}, which still has errors.`);
  close(tab);
});

pane.addEventListener('keydown', (event) => {
  if (event.key !== 'Enter' || !(event.ctrlKey || event.metaKey)) return;
  const form = tabOf(event.target)?.form;
  form?.requestSubmit(form.querySelector('[value="ok"]'));
});

pane.addEventListener('beforeinput', (event) => event.target.closest('.locked') && event.preventDefault());

pane.addEventListener('input', ({ target }) => {
  const tab = tabOf(target);
  tab.typedMeanwhile = true;
  tab.form.toggleAttribute('data-dirty', true);
  labelTab(tab);
});

pane.addEventListener('change', ({ target }) => {
  if (target.closest('[data-redraws]')) void redraw(tabOf(target));
});

document.addEventListener('model-changed', () => {
  for (const tab of openTabs) tab.stale = Boolean(tab.form) && !tab.saving;
  if (activeTab()?.stale) void refresh(activeTab());
});

document.addEventListener('open-tab', ({ detail }) => void open(detail.url, { focus: false }));

document.addEventListener('dialog-done', () => document.querySelector('dialog[open]')?.close());

document.addEventListener('change', ({ target }) => {
  if (!target.dataset.ticks) return;
  for (const box of target.form.querySelectorAll(`[name="${target.dataset.ticks}"]`)) box.checked = target.checked;
});

document.addEventListener('object-deleted', ({ detail: { id } }) => {
  document.querySelector('dialog[open]')?.close();
  const isGone = ({ form }) => [form?.dataset.object, form?.dataset.table].includes(String(id));
  for (const tab of openTabs.filter(isGone)) close(tab);
  if (new RegExp(`^/tables/${id}(/|$)`).test(location.pathname)) void navigate('/');
});

window.addEventListener('beforeunload', (event) => {
  if (openTabs.some(isDirty)) event.preventDefault();
});

document
  .querySelector('form[action="/sign-out"]')
  .addEventListener('submit', () => sessionStorage.removeItem(REMEMBERED));

for (const url of JSON.parse(sessionStorage.getItem(REMEMBERED) ?? '[]')) void open(url, { focus: false });
const linked = centre.querySelector('[data-opens-tab]');
if (linked) void open(linked.dataset.opensTab);
