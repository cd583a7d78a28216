// The overview: scan times, counts by severity, and the worst releases.

const MAX_WORST_RELEASES = 5;

// tiles holds a button for each severity, which shows its count and filters by it.
const tiles = data.severities.map((severity) => {
  const tile = button(`card tile ${severity}`, () => toggleFilters({ severity }), el("b"), " ", severity);
  tile.title = `Show ${labelOf("severity", severity)}`;
  return byId("tiles").appendChild(tile);
});

function drawTiles(view) {
  countBySeverity(view.findings).forEach((n, i) => {
    tiles[i].firstElementChild.textContent = formatNumber(n);
    tiles[i].classList.toggle("zero", n === 0);
    tiles[i].ariaPressed = areSet({ severity: data.severities[i] });
  });
}

function drawWorst(view) {
  const worst = view.releases.filter((group) => group.findings.length > 0).slice(0, MAX_WORST_RELEASES);
  const rows = worst.map(({ release, counts }) => el("li", "heading", drawReleaseName(release), drawCounts(counts)));
  byId("worst").querySelector("ol").replaceChildren(...rows);
  byId("worst").querySelector(".none").hidden = rows.length > 0;
}

function drawOverview(view) {
  for (const scan of byId("scans").children) {
    scan.hidden = chosen.has("cluster") && !chosen.get("cluster").includes(scan.dataset.cluster);
  }
  drawTiles(view);
  drawWorst(view);
}
