import '../echarts/echarts.common.min.js';
import { navigate } from '../js/shell.js';
import { chartOption } from './option.js';

const { echarts } = window;
const SERIES_COLOURS = 10;

/** The charts on the page, each with the data that it was last drawn from. */
const drawn = new Map();
const resizing = new ResizeObserver((entries) => entries.forEach(({ target }) => drawn.get(target)?.chart.resize()));

/** A canvas cannot use the tokens, so each is read as the present theme resolves it. */
function themeOf(element) {
  const resolved = (token) => {
    element.style.color = `var(--${token})`;
    return getComputedStyle(element).color;
  };
  return {
    series: Array.from({ length: SERIES_COLOURS }, (_, at) => resolved(`series-${at + 1}`)),
    muted: resolved('text-muted'),
    faint: resolved('border-strong'),
    line: resolved('border'),
    surface: resolved('surface'),
    raised: resolved('surface-raised'),
    text: resolved('text'),
    font: getComputedStyle(element).fontFamily,
  };
}

function draw(element) {
  const entry = drawn.get(element);
  entry.data = element.dataset.chart;
  entry.chart.setOption(chartOption(JSON.parse(entry.data), themeOf(element)), { notMerge: true });
}

function start(element) {
  const chart = echarts.init(element);
  chart.on('click', ({ data }) => data?.address && navigate(data.address));
  drawn.set(element, { chart });
  resizing.observe(element);
}

export async function drawAll() {
  await document.fonts.ready;
  for (const [element, { chart }] of drawn) {
    if (element.isConnected && element.firstChild) continue;
    resizing.unobserve(element);
    chart.dispose();
    drawn.delete(element);
  }
  for (const element of document.querySelectorAll('[data-chart]')) {
    if (!drawn.has(element)) start(element);
    if (drawn.get(element).data !== element.dataset.chart) draw(element);
  }
}

const redraw = () => [...drawn.keys()].filter(({ isConnected }) => isConnected).forEach(draw);
new MutationObserver(redraw).observe(document.documentElement, { attributeFilter: ['data-theme'] });
matchMedia('(prefers-color-scheme: dark)').addEventListener('change', redraw);
