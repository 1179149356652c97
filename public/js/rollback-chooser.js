// Typing beside one of the ways to roll back chooses that way.
document.addEventListener('input', ({ target }) => {
  const radio = target.closest('.rollback-choices > .row')?.querySelector('input[type="radio"]');
  if (radio) radio.checked = true;
});
