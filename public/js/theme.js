const choices = document.getElementById('theme-choices');

function showChoice() {
  const theme = document.documentElement.dataset.theme ?? '';
  for (const radio of choices.elements) radio.checked = radio.value === theme;
}

choices.addEventListener('change', ({ target }) => window.prefer('theme', target.value || null));
document.addEventListener('preferences-changed', showChoice);
showChoice();
