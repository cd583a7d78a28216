// The open findings: by release, then by object, each object over its fix.

// isExpanded says whether "Expand all" is in force, also for the findings that are yet to be drawn.
let isExpanded = false;

// drawCounts returns a badge for each severity that occurs.
function drawCounts(counts) {
  const badges = data.severities.map((severity, i) => {
    return counts[i] > 0 && badge(severity, `${formatNumber(counts[i])} ${severity}`);
  });
  return el("span", "counts", badges);
}

const drawState = (state) => badge(state, STATES.get(state));

// filtersFor returns the filters that leave one release.
function filtersFor(release) {
  return clusters.size > 1 ? { cluster: release.cluster, release: release.ref } : { release: release.ref };
}

// drawReleaseName returns a button that filters by a release. A click redraws the button, so the focus moves to the list.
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
  const hasOwnTime = release.scanned && release.scanned !== formatTime(data.startedAt);
  const parts = [release.about, hasOwnTime && `scanned ${release.scanned}`];
  return el("span", "about", parts.filter(Boolean).join(" · "), release.labels.map((label) => el("span", "tag", label)));
}

// drawRelease returns a release's card with only its heading. appendFinding adds the objects.
function drawRelease({ release, counts }) {
  const caveats = release.states.filter((state) => state !== "drifted" && state !== "in-sync");
  const heading = el("div", "heading",
    el("h2", "", drawReleaseName(release)),
    caveats.map(drawState),
    drawAbout(release),
    drawCounts(counts));
  return el("article", "card release", heading);
}

// drawObject returns an object's heading and fixes, with an empty ".members" between them for its findings.
function drawObject(findings) {
  return el("section", "object", el("h3", "", findings[0].object), el("div", "members"), drawFixes(findings));
}

// appendFinding draws one finding into the list. If it is the first of its release or its object, their headings are
// drawn before it. That lets a page of the list end in the middle of an object.
function appendFinding(list, { f, group, ofObject }) {
  if (!list.firstChild) said.clear();
  if (f === group.findings[0]) list.append(drawRelease(group));
  const release = list.lastElementChild;
  if (f === ofObject[0]) release.append(drawObject(ofObject));

  const details = drawFinding(f, false);
  details.open = isExpanded;
  return release.lastElementChild.querySelector(".members").appendChild(details);
}

const findingPager = new Pager(byId("findings"), "div", appendFinding);

// drawGroups shows the open findings of a view, with the first one opened.
function drawGroups(view) {
  const rows = view.groups.flatMap((group) => {
    const objects = [...groupBy(group.findings, (f) => `${f.group} ${f.object}`).values()];
    return objects.flatMap((ofObject) => ofObject.map((f) => ({ f, group, ofObject })));
  });
  findingPager.show(rows);

  const first = findingPager.list.querySelector(".finding");
  if (first) first.open = true;
}

function toggleExpanded() {
  isExpanded = !isExpanded;
  byId("expand").textContent = isExpanded ? "Collapse all" : "Expand all";
  for (const details of findingPager.list.querySelectorAll(".finding")) details.open = isExpanded;
}
