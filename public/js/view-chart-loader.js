// ECharts is large, so it is fetched when a page first has a chart. The table under the chart does not need it.
function drawCharts() {
  if (document.querySelector('[data-chart]')) void import('../charts/chart.js').then(({ drawAll }) => drawAll());
}

document.addEventListener('htmx:finally:request', drawCharts);
drawCharts();
