// The editor is large, so it is fetched when a tab first has an expression. Until then, the text area serves.
document.addEventListener('tab-drawn', ({ target }) => {
  if (target.querySelector('expression-editor')) void import('../editor/main.js');
});
