// A Form's field that picks its value from a Selection View. Each request sends the form, for the filter's `_form`.
const { htmx } = window;

document.addEventListener('click', ({ target }) => {
  const opener = target.closest('[data-picker]');
  if (opener) {
    const values = Object.fromEntries(new FormData(opener.form));
    void htmx.ajax('POST', opener.dataset.picker, { source: '#centre', target: '#centre', swap: 'beforeend', values });
  }
  const picked = target.closest('#selection-dialog tbody tr')?.querySelector('[data-pick]');
  if (!picked) return;
  const dialog = picked.closest('dialog');
  const field = document.getElementById(dialog.dataset.field);
  field.value = picked.dataset.pick;
  field.dispatchEvent(new Event('input', { bubbles: true }));
  dialog.close();
  field.focus();
});

// On a view's tab, the model's views are listed once, and not for each of its attributes until that one's list is needed.
document.addEventListener('focusin', ({ target }) => {
  if (!target.matches('[data-lists-views]')) return;
  const { value } = target;
  const every = target.closest('fieldset').querySelector('[data-every-view]').cloneNode(true);
  const chosen = [...target.selectedOptions].filter((option) => option.value);
  target.replaceChildren(target.options[0], ...chosen, ...[...every.options].filter((each) => each.value !== value));
  target.value = value;
});
