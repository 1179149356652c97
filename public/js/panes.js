const root = document.documentElement;
const repositoryToggle = document.getElementById('repository-toggle');

const KEY_STEP = 16;

/** The centre keeps this much. shell.css holds it to the same when the window narrows. */
const LEAST_CENTRE = 320;

function makeResizable(splitter) {
  const pane = document.getElementById(splitter.getAttribute('aria-controls'));
  const property = `--${pane.id}-width`;
  const direction = Number(splitter.dataset.direction);
  const least = Number(splitter.ariaValueMin);
  const most = () => Math.max(least, pane.offsetWidth + document.getElementById('centre').offsetWidth - LEAST_CENTRE);
  const resize = (width) => window.prefer(property, `${Math.round(Math.min(Math.max(width, least), most()))}px`);
  const reset = () => window.prefer(property, null);

  let grabbed = null;
  splitter.addEventListener('pointerdown', (event) => {
    if (event.button !== 0) return;
    event.preventDefault();
    grabbed = { x: event.clientX, width: pane.offsetWidth };
    splitter.setPointerCapture(event.pointerId);
  });
  splitter.addEventListener('pointermove', ({ clientX }) => {
    if (grabbed) resize(grabbed.width + (clientX - grabbed.x) * direction);
  });
  splitter.addEventListener('lostpointercapture', () => (grabbed = null));
  splitter.addEventListener('dblclick', reset);

  const KEYS = {
    ArrowLeft: () => resize(pane.offsetWidth - KEY_STEP * direction),
    ArrowRight: () => resize(pane.offsetWidth + KEY_STEP * direction),
    Home: () => resize(least),
    End: () => resize(most()),
    Enter: reset,
  };
  splitter.addEventListener('keydown', (event) => {
    if (!(event.key in KEYS) || event.altKey) return;
    event.preventDefault();
    KEYS[event.key]();
  });

  const observer = new ResizeObserver(() => {
    splitter.ariaValueNow = String(pane.offsetWidth);
    splitter.ariaValueMax = String(most());
  });
  observer.observe(pane);
  observer.observe(document.getElementById('centre'));
}

document.querySelectorAll('.splitter [role="separator"]').forEach(makeResizable);

function markRepository() {
  repositoryToggle.ariaExpanded = String(root.dataset.repository !== 'hidden');
}

repositoryToggle.addEventListener('click', () =>
  window.prefer('repository', root.dataset.repository ? null : 'hidden'),
);
document.addEventListener('preferences-changed', markRepository);
markRepository();
