import '../echarts/echarts.common.min.js';
import { navigate } from '../js/shell.js';
import { chartOption } from './option.js';

const { echarts } = window;
const SERIES_COLOURS = 10;

/** The charts on the page, by their elements. */
const drawn = new Map();
/** It also reports each element's first size, which draws the chart. */
const resizing = new ResizeObserver(() => redraw());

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
    width: element.clientWidth,
  };
}

function draw(chart, element) {
  chart.resize();
  chart.setOption(chartOption(JSON.parse(element.dataset.chart), themeOf(element)), { notMerge: true });
}

export async function drawAll() {
  await document.fonts.ready;
  for (const [element, chart] of [...drawn].filter(([{ isConnected }]) => !isConnected)) {
    resizing.unobserve(element);
    chart.dispose();
    drawn.delete(element);
  }
  for (const element of [...document.querySelectorAll('[data-chart]')].filter((each) => !drawn.has(each))) {
    const chart = echarts.init(element);
    chart.on('click', ({ data }) => data?.address && navigate(data.address));
    drawn.set(element, chart);
    resizing.observe(element);
  }
}

const redraw = () => drawn.forEach((chart, element) => element.isConnected && draw(chart, element));
new MutationObserver(redraw).observe(document.documentElement, { attributeFilter: ['data-theme'] });
matchMedia('(prefers-color-scheme: dark)').addEventListener('change', redraw);
