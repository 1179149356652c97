import { isDirty, labelTab } from './tab-strip.js';

const { htmx } = window;

/**
 * Asks the server to draw the tab, keeping its scroll, folds and focus. One request goes at a time, and `describe` is
 * called when its turn comes, so that it sends the form as it then stands. Resolves to whether the server accepted it.
 */
function draw(tab, describe) {
  const request = async () => {
    const { method, url, values, swap = 'innerHTML' } = describe();
    const source = method === 'POST' ? tab.form : tab.panel;
    const replaces = swap === 'innerHTML';
    let [accepted, restore] = [false, null];
    const answered = ({ detail: { ctx } }) => {
      if (ctx.sourceElement !== source) return;
      accepted = ctx.response.status < 300;
      restore = tab.form && remember(tab);
      if (tab.typedMeanwhile && !replaces) ctx.swap = 'none';
    };
    tab.typedMeanwhile = false;
    tab.panel.addEventListener('htmx:after:request', answered);
    // What is typed before the answer must not be lost: a replacement stops typing, and a morph asks again.
    tab.panel.classList.toggle('locked', replaces);
    tab.panel.ariaBusy = 'true';
    await htmx.ajax(method, url, { source, target: tab.panel, swap, values });
    tab.panel.removeEventListener('htmx:after:request', answered);
    if (accepted && tab.typedMeanwhile && !replaces) return request();
    tab.panel.classList.remove('locked');
    tab.panel.ariaBusy = null;
    if (!tab.form) return false;
    restore?.();
    labelTab(tab);
    tab.panel.dispatchEvent(new CustomEvent('tab-drawn', { bubbles: true }));
    return accepted;
  };
  tab.turn = (tab.turn ?? Promise.resolve()).then(request, request);
  return tab.turn;
}

function remember({ panel }) {
  const { scrollTop } = panel.querySelector('.tab-body');
  const folds = [...panel.querySelectorAll('details')].map(({ id, open }) => ({ id, open }));
  const focused = panel.contains(document.activeElement) ? document.activeElement : null;
  return () => {
    for (const { id, open } of folds) document.getElementById(id)?.toggleAttribute('open', open);
    panel.querySelector('.tab-body').scrollTop = scrollTop;
    if (!focused || document.activeElement !== document.body) return;
    const again = document.getElementById(focused.id) ?? panel.querySelector('[type="submit"]');
    again.focus({ preventScroll: true });
  };
}

export function load(tab) {
  return draw(tab, () => ({ method: 'GET', url: tab.url }));
}

export function redraw(tab) {
  return draw(tab, () => draftRequest(tab, {}, 'innerMorph'));
}

/** `button` is a row button's value, such as `sort:remove:1`. */
export function editRows(tab, button) {
  return draw(tab, () => draftRequest(tab, { _rows: button }, 'innerHTML'));
}

/** Shows what has changed in the model, and keeps what the user has typed. */
export function refresh(tab) {
  tab.stale = false;
  return draw(tab, () =>
    isDirty(tab) || !tab.form.dataset.object
      ? draftRequest(tab, {}, 'innerMorph')
      : { method: 'GET', url: `${tab.form.dataset.url}?tab=${tab.form.id}`, swap: 'innerMorph' },
  );
}

export async function save(tab) {
  const saved = await draw(tab, () => ({ method: 'POST', url: tab.form.dataset.url }));
  if (saved) tab.url = tab.form.dataset.url;
  else reveal(tab.form.querySelector('.field:has(.field-error), .tab-body > .notice'));
  return saved;
}

/** Unfolds a field, scrolls to it and puts the cursor in it. */
export function reveal(field) {
  if (!field) return;
  for (const fold of ['.tab-subsection', '.tab-section']) field.closest(fold)?.toggleAttribute('open', true);
  field.scrollIntoView({ block: 'nearest' });
  const controls = [...field.querySelectorAll('expression-editor, input, select, textarea, button')];
  controls.find((control) => control.checkVisibility())?.focus();
}

function draftRequest({ form }, values, swap) {
  return { method: 'POST', url: `${form.dataset.url}/draft`, values, swap };
}
