// The overview: scan times, counts by severity, and the worst releases.

const WORST = 5;

const tiles = data.severities.map((severity) => {
  const tile = button(`card tile ${severity}`, () => toggleFilters({ severity }), el("b"), " ", severity);
  tile.title = `Show ${wordingOf("severity", severity)}`;
  return byId("tiles").appendChild(tile);
});

function drawTiles(view) {
  countBySeverity(view.findings).forEach((n, i) => {
    tiles[i].firstElementChild.textContent = number(n);
    tiles[i].classList.toggle("zero", n === 0);
    tiles[i].ariaPressed = areSet({ severity: data.severities[i] });
  });
}

function drawWorst(view) {
  const worst = view.releases.filter((group) => group.findings.length > 0).slice(0, WORST);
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
