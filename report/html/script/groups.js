// The open findings: by release, then by object, each object over its fix.

let isExpanded = false;

// drawCounts returns a badge for each severity that occurs.
function drawCounts(counts) {
  const badges = data.severities.map((severity, i) => counts[i] > 0 && badge(severity, `${number(counts[i])} ${severity}`));
  return el("span", "counts", badges);
}

// filtersFor returns the filters that leave one release.
function filtersFor(release) {
  return clusters.size > 1 ? { cluster: release.cluster, release: release.ref } : { release: release.ref };
}

// drawReleaseName returns a button that filters by a release. The click redraws it, so the keyboard goes to the list.
function drawReleaseName(release) {
  const control = button("link name", () => {
    toggleFilters(filtersFor(release));
    byId("findings").focus({ preventScroll: true });
  }, release.title);
  control.ariaPressed = areSet(filtersFor(release));
  return control;
}

// drawAbout returns a release's chart, revision and labels, and its scan time where that is not the report's.
function drawAbout(release) {
  const hasOwnTime = release.scanned && release.scanned !== moment(data.startedAt);
  const parts = [release.about ?? "no record in this scan", hasOwnTime && `scanned ${release.scanned}`];
  return el("span", "about", parts.filter(Boolean).join(" · "), release.labels.map((label) => el("span", "tag", label)));
}

function drawStep(label, { text, covers, command }) {
  return el("div", "step",
    el("b", "", label),
    el("div", "", el("p", "", text), covers && el("p", "covers", `Covers ${covers}.`), command && drawCommand(command)));
}

function drawFix(fix) {
  const byHand = fix.byHand && el("div", "step", el("b", "", "By hand"), el("div", "by-hand", fix.byHand.map((line) => el("p", "", line))));
  return el("div", "fix", fix.text && drawStep("Fix", fix), byHand, fix.rollback && drawStep("Or", fix.rollback));
}

function drawRelease({ release, counts }) {
  const state = ["incomplete", "not-scanned"].includes(release.state) && badge(release.state, release.state.replace("-", " "));
  const heading = el("div", "heading", el("h2", "", drawReleaseName(release)), state, drawAbout(release), drawCounts(counts));
  return el("article", "card release", heading);
}

function drawObject(findings) {
  const fixes = [...new Set(findings.map((f) => data.fixes[f.fix]))].filter(Boolean);
  return el("section", "object", el("h3", "", findings[0].object), el("div", "members"), fixes.map(drawFix));
}

// appendFinding draws a finding, and first the headings of those groups that it starts. So a page can end inside an object.
function appendFinding(list, { f, group, siblings }) {
  if (f === group.findings[0]) list.append(drawRelease(group));
  const release = list.lastElementChild;
  if (f === siblings[0]) release.append(drawObject(siblings));

  const details = drawFinding(f, false);
  details.open = isExpanded;
  return release.lastElementChild.querySelector(".members").appendChild(details);
}

const findingPager = new Pager(byId("findings"), "div", appendFinding);

// explainNoFindings says why the list is empty.
function explainNoFindings() {
  if (chosen.size === 0) return "No open findings.";
  return [`No open finding matches ${describeFilters()}.`, ...explainUnknown()].join(" ");
}

function drawGroups(view) {
  const rows = view.releases.flatMap((group) => {
    const objects = [...groupBy(group.findings, (f) => `${f.group} ${f.object}`).values()];
    return objects.flatMap((siblings) => siblings.map((f) => ({ f, group, siblings })));
  });
  findingPager.show(rows);

  const first = findingPager.list.querySelector(".finding");
  if (first) first.open = true;
  drawSection("findings", rows.length, data.findings.length, explainNoFindings());
}

function toggleExpanded() {
  isExpanded = !isExpanded;
  byId("expand").textContent = isExpanded ? "Collapse all" : "Expand all";
  for (const details of findingPager.list.querySelectorAll(".finding")) details.open = isExpanded;
}
