// The chart of open findings over time, stacked by severity.

// The plot is drawn in a square of this size, and stretched to its box.
const PLOT_SIZE = 1000;
// The last count has lasted no time yet, so it gets this much of the width.
const LAST_STEP_WIDTH = 30;

// changeTimes returns, in order, each time at which a count can change. It starts where the history is whole: before that,
// findings that have since been forgotten would be missing.
function changeTimes() {
  const since = data.historySince;
  if (!since) return [];

  const ofFindings = [...data.findings, ...data.history].flatMap((f) => [f.firstSeen, f.resolvedAt]);
  const all = new Set([since, data.startedAt, ...ofFindings]);
  return [...all].filter((time) => time >= since).sort((a, b) => a - b);
}

const times = changeTimes();
const indexOfTime = new Map(times.map((time, i) => [time, i]));

// countOpen returns a layer for each severity: how many findings at or above it were open at each of the times. Drift that
// a rule accepted was not open, and a finding that ended at no known time cannot be placed.
function countOpen(view) {
  const ended = view.history.filter((f) => f.resolvedAt && !f.waiver);
  const layers = data.severities.map(() => new Int32Array(times.length));

  // First each layer holds by how much its own count changes at each time. What is older than the chart counts at its start,
  // and what had no baseline only from this scan.
  for (const f of [...view.findings, ...ended]) {
    layers[f.rank][indexOfTime.get(f.baseline === NO_BASELINE ? data.startedAt : f.firstSeen) ?? 0]++;
    if (f.resolvedAt) layers[f.rank][indexOfTime.get(f.resolvedAt) ?? 0]--;
  }

  // Then the changes are added up, on top of the next worse layer.
  layers.forEach((layer, rank) => {
    let open = 0;
    layer.forEach((change, i) => {
      open += change;
      layer[i] = open + (layers[rank - 1]?.[i] ?? 0);
    });
  });
  return layers;
}

// xOf returns the horizontal place of a time in the plot.
const xOf = (time) => (time - times[0]) / (times.at(-1) - times[0]) * (PLOT_SIZE - LAST_STEP_WIDTH);

// areaPath returns the SVG path of the area under a layer. A count of peak reaches the top of the plot.
function areaPath(layer, peak) {
  let path = `M0 ${PLOT_SIZE}`;
  layer.forEach((n, i) => {
    if (n === layer[i - 1]) return;

    const x = xOf(times[i]);
    const y = PLOT_SIZE - n / peak * PLOT_SIZE;
    path += `H${x.toFixed(1)}V${y.toFixed(1)}`;
  });
  return `${path}H${PLOT_SIZE}V${PLOT_SIZE}Z`;
}

function svg(tag, attributes) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return element;
}

// drawPlot returns the layers as an SVG image, with a summary for screen readers.
function drawPlot(layers, peak, summary) {
  const plot = svg("svg", {
    "viewBox": `0 0 ${PLOT_SIZE} ${PLOT_SIZE}`,
    "preserveAspectRatio": "none",
    "role": "img",
    "aria-label": `Open findings since ${formatDay(times[0])}: ${summary}`,
  });

  // Each layer includes the worse ones, so those are painted over it.
  layers.forEach((layer, rank) => {
    plot.prepend(svg("path", { class: data.severities[rank], d: areaPath(layer, peak) }));
  });
  return plot;
}

// followPointer makes the caption give the count under the pointer, and otherwise the summary.
function followPointer(plot, totals, summary) {
  const caption = byId("reading");
  caption.textContent = summary;

  plot.onpointermove = (event) => {
    const box = plot.getBoundingClientRect();
    const x = Math.max(0, (event.clientX - box.left) / box.width * PLOT_SIZE);
    const i = times.findLastIndex((time) => xOf(time) <= x);
    caption.textContent = `${formatNumber(totals[i])} from ${formatTime(times[i])}`;
  };
  plot.onpointerleave = () => caption.replaceChildren(summary);
}

const drawAxis = (className, ...ends) => el("div", className, ends.map((end) => el("span", "", end)));

function drawChart(view) {
  if (times.length < 2) {
    const why = data.hasBaseline
      ? "The history starts with this scan."
      : "Scan with --baseline to keep a history, and the age of each finding.";
    byId("plot").replaceChildren(el("p", "none", why));
    return;
  }

  const layers = countOpen(view);
  const totals = layers.at(-1);
  const peak = totals.reduce((a, b) => Math.max(a, b));
  const summary = `${formatNumber(totals[0])} at first, ${formatNumber(peak)} at most, ${formatNumber(totals.at(-1))} now`;

  const scale = peak || 1;
  const plot = drawPlot(layers, scale, summary);
  followPointer(plot, totals, summary);

  const yAxis = drawAxis("y", formatNumber(scale), "0");
  const xAxis = drawAxis("x", formatDay(times[0]), formatDay(times.at(-1)));
  byId("plot").replaceChildren(yAxis, plot, xAxis);
}
