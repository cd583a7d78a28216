// The chart of open findings over time, stacked by severity.

// The plot is drawn in a square of this size, and stretched to its box.
const PLOT = 1000;
// The last count has lasted no time yet, so it gets this much of the width.
const LAST_STEP = 30;

// moments holds each time at which a count can change. It starts where the history is whole: before that, findings that
// have since been forgotten would be missing.
const moments = (() => {
  const since = data.historySince;
  if (!since) return [];
  const times = [...data.findings, ...data.history].flatMap((f) => [f.firstSeen, f.resolvedAt]);
  return [...new Set([since, data.startedAt, ...times])].filter((time) => time >= since).sort((a, b) => a - b);
})();
const momentIndex = new Map(moments.map((time, i) => [time, i]));

// countOpen returns, for each severity, how many findings at or above it were open at each moment. Drift that a rule
// accepted was not open, and a finding that ended at no known time cannot be placed.
function countOpen(view) {
  const layers = data.severities.map(() => new Int32Array(moments.length));
  for (const f of [...view.findings, ...view.history.filter((ended) => ended.resolvedAt && !ended.waiver)]) {
    layers[f.rank][momentIndex.get(f.firstSeen) ?? 0]++;
    if (f.resolvedAt) layers[f.rank][momentIndex.get(f.resolvedAt) ?? 0]--;
  }

  layers.forEach((layer, rank) => {
    let open = 0;
    layer.forEach((change, i) => {
      open += change;
      layer[i] = open + (layers[rank - 1]?.[i] ?? 0);
    });
  });
  return layers;
}

const xOf = (time) => (time - moments[0]) / (moments.at(-1) - moments[0]) * (PLOT - LAST_STEP);

// outline returns the path of the area under a layer.
function outline(layer, peak) {
  let path = `M0 ${PLOT}`;
  layer.forEach((n, i) => {
    if (n !== layer[i - 1]) path += `H${xOf(moments[i]).toFixed(1)}V${(PLOT - n / peak * PLOT).toFixed(1)}`;
  });
  return `${path}H${PLOT}V${PLOT}Z`;
}

function svg(tag, attributes) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return element;
}

function drawChart(view) {
  if (moments.length < 2) {
    const why = data.hasBaseline ? "The history starts with this scan." : "Scan with --baseline to keep a history, and the age of each finding.";
    byId("plot").replaceChildren(el("p", "none", why));
    return;
  }

  const layers = countOpen(view);
  const totals = layers.at(-1);
  const peak = totals.reduce((a, b) => Math.max(a, b));
  const reading = `${number(totals[0])} at first, ${number(peak)} at most, ${number(totals.at(-1))} now`;
  const plot = svg("svg", {
    "viewBox": `0 0 ${PLOT} ${PLOT}`,
    "preserveAspectRatio": "none",
    "role": "img",
    "aria-label": `Open findings since ${day(moments[0])}: ${reading}`,
  });
  // Each layer includes the worse ones, so those are painted over it.
  layers.forEach((layer, rank) => plot.prepend(svg("path", { class: data.severities[rank], d: outline(layer, peak || 1) })));

  plot.onpointermove = (event) => {
    const box = plot.getBoundingClientRect();
    const x = Math.max(0, (event.clientX - box.left) / box.width * PLOT);
    const i = moments.findLastIndex((time) => xOf(time) <= x);
    byId("reading").textContent = `${number(totals[i])} from ${moment(moments[i])}`;
  };
  plot.onpointerleave = () => byId("reading").replaceChildren(reading);

  const axis = (className, ...ends) => el("div", className, ends.map((end) => el("span", "", end)));
  byId("reading").textContent = reading;
  byId("plot").replaceChildren(axis("y", number(peak || 1), "0"), plot, axis("x", day(moments[0]), day(moments.at(-1))));
}
