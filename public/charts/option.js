// Categories and series are named by their positions, and labelled by functions. So users' text is never read as one of
// ECharts' templates, and two that look alike, such as a real "Other" and the folded one, stay apart.

const [LEAST_LABEL_WIDTH, SLANTED_LABEL_WIDTH, VALUE_AXIS_WIDTH] = [80, 120, 90];
const MOST_MARKED_POINTS = 100;

/** An element, since ECharts would take text as HTML. */
function tooltip({ data }) {
  const element = document.createElement('div');
  element.className = 'chart-tooltip';
  for (const line of [data.category, data.series, data.text]) {
    element.appendChild(document.createElement('div')).textContent = line;
  }
  return element;
}

function colourOf({ isOther, isNull }, position, theme) {
  if (isOther) return theme.faint;
  return isNull ? theme.muted : theme.series[position % theme.series.length];
}

function legend(entries, theme) {
  return {
    type: 'scroll',
    top: 0,
    icon: 'roundRect',
    itemWidth: 12,
    itemHeight: 12,
    formatter: (position) => entries[position].label,
    textStyle: { color: theme.text },
    pageTextStyle: { color: theme.muted },
    pageIconColor: theme.text,
    pageIconInactiveColor: theme.faint,
    inactiveColor: theme.faint,
  };
}

function pointsOf({ label, points }, categories) {
  return points.map((point, at) => ({ ...point, category: categories[at].label, series: label }));
}

function pie({ categories, series: [only] }, theme) {
  const slices = pointsOf(only, categories).map((point, at) => ({
    ...point,
    name: String(at),
    itemStyle: { color: colourOf(categories[at], at, theme) },
  }));
  return {
    series: {
      type: 'pie',
      radius: ['42%', '72%'],
      itemStyle: { borderColor: theme.surface, borderWidth: 2 },
      label: { color: theme.text, formatter: ({ data }) => `${data.category}\n${data.text}`, lineHeight: 16 },
      data: slices.filter(({ value }) => value > 0),
    },
  };
}

function categoryAxis({ axis, categories, locale }, theme) {
  const common = { axisLine: { lineStyle: { color: theme.faint } }, splitLine: { show: false } };
  const axisLabel = { color: theme.muted, hideOverlap: true };
  if (axis === 'time') return { ...common, type: 'time', axisLabel };
  if (axis === 'value') {
    const formatter = (value) => value.toLocaleString(locale, { useGrouping: 'min2' });
    return { ...common, type: 'value', min: 'dataMin', max: 'dataMax', axisLabel: { ...axisLabel, formatter } };
  }
  const room = (theme.width - VALUE_AXIS_WIDTH) / categories.length;
  const isCrowded = room < LEAST_LABEL_WIDTH;
  return {
    ...common,
    type: 'category',
    data: categories.map((_, at) => String(at)),
    axisLabel: {
      ...axisLabel,
      formatter: (position) => categories[position].label,
      interval: room < 12 ? 'auto' : 0,
      rotate: isCrowded ? (room < 24 ? 90 : 40) : 0,
      width: isCrowded ? SLANTED_LABEL_WIDTH : room - 8,
      overflow: 'truncate',
    },
  };
}

function onAxes(chart, theme) {
  const { type, axis, categories, series, locale } = chart;
  const placed = (point, at) => {
    const { position } = categories[at];
    if (axis === 'category') return point;
    return position === null || point.value == null ? [] : { ...point, value: [position, point.value] };
  };
  return {
    legend: { ...legend(series, theme), show: series.length > 1 || chart.namesSeries },
    grid: { left: 8, right: 24, top: 36, bottom: 8, outerBoundsMode: 'same' },
    xAxis: categoryAxis(chart, theme),
    yAxis: {
      type: 'value',
      axisLabel: {
        color: theme.muted,
        formatter: (value) => value.toLocaleString(locale, { maximumFractionDigits: 8 }),
      },
      splitLine: { lineStyle: { color: theme.line } },
    },
    series: series.map((each, position) => ({
      name: String(position),
      type: type === 'line' ? 'line' : 'bar',
      stack: type === 'stackedBar' ? 'all' : undefined,
      color: colourOf(each, position, theme),
      barMaxWidth: 72,
      symbol: 'circle',
      symbolSize: categories.length > MOST_MARKED_POINTS ? 4 : 8,
      showAllSymbol: true,
      data: pointsOf(each, categories).flatMap(placed),
    })),
  };
}

export function chartOption(chart, theme) {
  return {
    animation: false,
    useUTC: true,
    textStyle: { fontFamily: theme.font },
    tooltip: {
      formatter: tooltip,
      confine: true,
      backgroundColor: theme.raised,
      borderColor: theme.faint,
      textStyle: { color: theme.text, fontSize: 13 },
    },
    ...(chart.type === 'pie' ? pie(chart, theme) : onAxes(chart, theme)),
  };
}
