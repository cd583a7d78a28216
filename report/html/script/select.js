// Which rows of each list the filters let through. The result is called the view, and is what every draw function takes.

// searchTexts caches the result of searchText for each row.
const searchTexts = new Map();

// searchText returns all the text of a row and of its release's names and labels, in lower case. It leaves out the
// age, whose words would match every finding.
function searchText(row) {
  const known = searchTexts.get(row);
  if (known) return known;

  const parts = row.release ? [row.release.cluster, row.release.ref, ...row.release.labels] : [];
  for (const key in row) {
    const value = row[key];
    if (typeof value === "string" && key !== "age") parts.push(value);
    if (Array.isArray(value)) parts.push(value.join("\n"));
  }
  const text = parts.join("\n").toLowerCase();
  searchTexts.set(row, text);
  return text;
}

// combinedTest returns one test for all chosen filters of a kind, "matchesRelease" or "matchesFinding". It returns null if
// no such filter is in force.
function combinedTest(kind) {
  const tests = [];
  for (const [name, values] of chosen) {
    const matches = FILTERS.get(name)?.[kind];
    if (matches) tests.push((row) => values.some((value) => matches(row, value)));
  }

  if (tests.length === 0) return null;
  return (row) => tests.every((test) => test(row));
}

// isGapInView reports whether a gap that belongs to no one release may have hidden something that the filters ask for.
// Only a filter by cluster hides the gap of a whole cluster, since that gap may be the very reason why a release is absent.
function isGapInView(gap, matchingReleases) {
  const wantedClusters = chosen.get("cluster");
  if (wantedClusters) {
    if (gap.cluster && !wantedClusters.includes(gap.cluster)) return false;
    // A missing shard cannot have held a cluster that was scanned.
    if (!gap.cluster && wantedClusters.every((name) => data.clusters.includes(name))) return false;
  }

  const isNarrowed = ["namespace", "release", "label"].some((name) => chosen.has(name));
  if (!gap.namespace || !isNarrowed || chosen.get("namespace")?.includes(gap.namespace)) return true;

  const usesNamespace = (release) => release.namespace === gap.namespace || release.target === gap.namespace;
  return [...matchingReleases].some((release) => release.cluster === gap.cluster && usesNamespace(release));
}

// worstReleasesFirst returns a group of { release, findings, counts } for each release, the worst first.
function worstReleasesFirst(releases, findings) {
  const byRelease = groupBy(findings, (f) => f.release);
  const groups = releases.map((release) => {
    const own = byRelease.get(release) ?? [];
    return { release, findings: own, counts: countBySeverity(own) };
  });
  return groups.sort(compareGroups);
}

// compareGroups orders releases by their number of critical findings, then of high ones, and so on. Among equals, those
// with nothing to report come last.
function compareGroups(a, b) {
  const differing = a.counts.findIndex((n, i) => n !== b.counts[i]);
  if (differing >= 0) return b.counts[differing] - a.counts[differing];

  const isInSync = (group) => Number(group.release.state === "in-sync");
  return isInSync(a) - isInSync(b);
}

// selectReleases returns the set of releases that pass the filters by cluster, namespace, release and label.
function selectReleases() {
  if ([...chosen.keys()].some(isUnknownKey)) return new Set();

  const test = combinedTest("matchesRelease");
  return new Set(test ? data.releases.filter(test) : data.releases);
}

// searchTest returns a test of whether a row has every word of the search.
function searchTest() {
  const words = (chosen.get(SEARCH) ?? []).join(" ").toLowerCase().split(/\s+/).filter(Boolean);
  return (row) => words.every((word) => searchText(row).includes(word));
}

// selectView returns the part of each list that the filters let through.
function selectView() {
  const matchingReleases = selectReleases();
  const findingTest = combinedTest("matchesFinding");
  const matchesSearch = searchTest();

  const view = {};
  for (const list of ["findings", "accepted", "routine", "history"]) {
    view[list] = data[list].filter((f) => {
      const passesFilters = matchingReleases.has(f.release) && (!findingTest || findingTest(f));
      return passesFilters && matchesSearch(f);
    });
  }

  // A release or an event has no severity, cause or baseline state. Under such a filter it is shown only with its findings.
  const withOpenFindings = new Set(view.findings.map((f) => f.release));
  const withAnyFindings = new Set([...view.findings, ...view.accepted, ...view.history].map((f) => f.release));
  const matchesByItself = (row, release) => !findingTest && matchingReleases.has(release) && matchesSearch(row);

  const releases = listedReleases.filter((release) => withOpenFindings.has(release) || matchesByItself(release, release));
  view.releases = worstReleasesFirst(releases, view.findings);
  view.events = data.events.filter((event) => withAnyFindings.has(event.release) || matchesByItself(event, event.release));

  // What was not checked may have any severity or cause, so those filters hide no gap.
  view.gaps = data.gaps.filter((gap) => {
    if (!gap.release) return isGapInView(gap, matchingReleases);
    return matchingReleases.has(gap.release) && (withOpenFindings.has(gap.release) || matchesSearch(gap));
  });
  return view;
}
