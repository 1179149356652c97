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
