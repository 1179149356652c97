// A plain script that blocks the head, so that the first paint already has the user's theme and widths.
// Each preference is an attribute of <html>, or a custom property where its name begins with two dashes.
{
  const PREFIX = 'millrace:';
  const root = document.documentElement;

  const show = (name, value) => {
    if (name.startsWith('--')) root.style.setProperty(name, value);
    else if (value === null) root.removeAttribute(`data-${name}`);
    else root.setAttribute(`data-${name}`, value);
    document.dispatchEvent(new Event('preferences-changed'));
  };

  /** Null puts back the default. */
  window.prefer = (name, value) => {
    show(name, value);
    if (value === null) localStorage.removeItem(PREFIX + name);
    else localStorage.setItem(PREFIX + name, value);
  };

  for (const [key, value] of Object.entries(localStorage)) {
    if (key.startsWith(PREFIX)) show(key.slice(PREFIX.length), value);
  }

  // Other windows follow the theme at once, but keep their panes.
  window.addEventListener('storage', ({ key, newValue }) => key === `${PREFIX}theme` && show('theme', newValue));
}
