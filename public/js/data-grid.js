const { htmx } = window;

// Sorting and paging change the grid in place, which keeps the focus and the sideways scroll.
document.getElementById('centre').addEventListener('click', async (event) => {
  const link = event.target.closest('a[data-in-place]');
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  const source = document.getElementById('centre');
  await htmx.ajax('GET', link.getAttribute('href'), {
    source,
    target: link.closest('.screen'),
    swap: 'outerMorph',
    push: 'true',
  });
  document.getElementById('grid-records')?.scrollTo({ top: 0 });
});

document.addEventListener('click', ({ target }) =>
  target.closest('#download-formats > a')?.parentElement.hidePopover(),
);
