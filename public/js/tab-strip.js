const pane = document.getElementById('tabs');

/** The open tabs, the most recently used last. Each has its `panel`, its `handle` in the strip and, once drawn, its `form`. */
export const openTabs = [];

let strip = null;

export function activeTab() {
  return openTabs.at(-1);
}

export function tabOf(element) {
  return openTabs.find(({ panel, handle }) => panel.contains(element) || handle.contains(element));
}

export function addTab(url) {
  if (!strip) {
    strip = element('nav', 'tab-strip');
    strip.ariaLabel = 'Open tabs';
    pane.append(strip);
  }
  const [panel, handle] = [element('div', 'tab-panel'), element('div', 'tab-handle')];
  const [name, close] = [element('button', 'tab-name'), element('button', 'tab-close')];
  name.textContent = 'Loading…';
  close.textContent = '×';
  close.ariaLabel = 'Close the tab';
  close.dataset.closeTab = '';
  handle.append(name, close);
  strip.append(handle);
  pane.append(panel);
  const tab = {
    url,
    panel,
    handle,
    get form() {
      return panel.querySelector('form.tab');
    },
  };
  openTabs.push(tab);
  return tab;
}

export function showTab(tab) {
  openTabs.push(...openTabs.splice(openTabs.indexOf(tab), 1));
  for (const each of openTabs) {
    each.panel.hidden = each !== tab;
    each.handle.firstElementChild.ariaCurrent = each === tab ? 'true' : null;
  }
  tab.handle.scrollIntoView({ inline: 'nearest', block: 'nearest' });
}

export function removeTab(tab) {
  if (!openTabs.includes(tab)) return;
  openTabs.splice(openTabs.indexOf(tab), 1);
  tab.panel.remove();
  tab.handle.remove();
  if (openTabs.length > 0) return;
  strip.remove();
  strip = null;
}

export function isDirty(tab) {
  return tab.form?.hasAttribute('data-dirty') ?? false;
}

/** Brings the tab's handle into line with its form. */
export function labelTab(tab) {
  const { form, handle } = tab;
  const [name, close] = handle.children;
  const label = document.createElement('span');
  label.className = 'truncate';
  label.textContent = form.dataset.title;
  name.replaceChildren(form.querySelector('.tab-icon .icon').cloneNode(true), label);
  close.ariaLabel = `Close ${form.dataset.title}`;
  handle.classList.toggle('dirty', isDirty(tab));
}

function element(tag, className) {
  return Object.assign(document.createElement(tag), { className });
}
