// The canvas and its layout library are fetched when a screen first has a diagram.
function loadIfNeeded() {
  if (document.querySelector('diagram-canvas')) void import('../diagram/main.js');
}

new MutationObserver(loadIfNeeded).observe(document.getElementById('centre'), { childList: true });
loadIfNeeded();
