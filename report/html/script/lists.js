// The lists below the findings: releases, ignored drift, events, history and routine changes.

function drawReleaseRow({ release, counts }) {
  return el("li", "heading", drawReleaseName(release), release.states.map(drawState), drawAbout(release), drawCounts(counts));
}

// stateButtons holds a button for each state, which counts its releases and lists them. The reader stays in the section.
const stateButtons = FILTERS.get("state").choices.map((state) => {
  const control = button(`badge ${state}`, () => {
    toggleFilters({ state });
    goTo("releases");
    control.focus({ preventScroll: true });
  });
  return { state, control: byId("states").appendChild(control) };
});

// drawStateButtons gives each button the number of releases that it would list.
function drawStateButtons(view) {
  const findings = chosen.has("state") ? data.findings.filter(findingTest("state")) : view.findings;
  const releases = selectListed(findings, "state");
  for (const { state, control } of stateButtons) {
    const count = releases.filter((release) => release.states.includes(state)).length;
    control.textContent = `${STATES.get(state)}: ${formatNumber(count)}`;
    control.ariaPressed = areSet({ state });
  }
}

function drawEvent(event) {
  return el("li", "heading",
    el("b", "", event.release.title),
    badge("event", event.type),
    el("span", "about", event.revision ? `revision ${event.revision}` : ""),
    event.user && el("span", "user", `by ${event.user}`),
    el("span", "when", event.isNew && badge("new"), event.time ?? "time not recorded"));
}

const drawEntry = (f) => drawFinding(f, true);
const orNoBaseline = (sentence) => data.hasBaseline ? sentence : "This needs a scan with --baseline.";

// LISTS describes each list: the id of its section and its key in a view, all its rows, the tag of its element, how to
// draw one row, what to say if the report has none, and how many rows the report counts without holding them.
const LISTS = [
  { id: "releases", all: listedReleases, tag: "ul", draw: drawReleaseRow, empty: "No release was scanned." },
  { id: "accepted", all: data.accepted, tag: "div", draw: drawEntry, empty: "No rule of yours ignores a finding." },
  {
    id: "events", all: data.events, tag: "ul", draw: drawEvent,
    empty: orNoBaseline("No release was seen to be deployed or uninstalled."),
  },
  { id: "history", all: data.history, tag: "div", draw: drawEntry, empty: orNoBaseline("No finding has ended.") },
  { id: "routine", all: data.routine, tag: "div", draw: drawEntry, empty: "", unlisted: data.unlistedRoutine },
].map((list) => ({ ...list, pager: flatPager(byId(list.id), list.tag, list.draw) }));

function drawLists(view) {
  for (const { id, all, pager, empty, unlisted = 0 } of LISTS) {
    pager.show(view[id]);
    const total = all.length + unlisted;
    drawSection(id, chosen.size ? view[id].length : total, total, all.length ? "None matches the filters." : empty);
  }
  drawStateButtons(view);
  byId("scanned").hidden = listedReleases.length === data.scannedReleases;

  // The absence of routine changes is not worth a line.
  byId("routine").hidden = linkTo("routine").hidden = data.routine.length + data.unlistedRoutine === 0;
}
