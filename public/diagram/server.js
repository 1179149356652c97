import { csrfToken, toast } from '../js/shell.js';

/** With `values` it posts. A refusal is shown as a toast, unless it is `quiet`, and gives null. */
export async function request(address, values, { quiet = false } = {}) {
  const response = await fetch(address, {
    ...(values && { method: 'POST', body: new URLSearchParams(values) }),
    headers: { 'HX-Request': 'true', 'X-CSRF-Token': csrfToken() },
  }).catch(() => null);
  if (response?.ok) return response;
  if (quiet) return null;
  if (response?.headers.get('HX-Retarget') === '#toasts')
    document.getElementById('toasts').insertAdjacentHTML('beforeend', await response.text());
  else toast('Millrace is not answering. Check your connection, then try again.', 'error');
  return null;
}

export function openTab(url) {
  const opener = Object.assign(document.createElement('button'), { hidden: true });
  opener.dataset.openTab = url;
  document.body.append(opener);
  opener.click();
  opener.remove();
}

/** The repository, the open tabs and the diagram itself all listen. */
export function tellModelChanged() {
  document.dispatchEvent(new CustomEvent('model-changed'));
}
