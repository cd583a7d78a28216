// Which rows of each list the filters let through. The result is called the view, and is what every draw function takes.

// searchTexts caches the result of searchText for each row.
const searchTexts = new Map();

// searchText returns all the text of a row and of its releases' names and labels, in lower case. It leaves out the
// age, whose words would match every finding.
function searchText(row) {
  const known = searchTexts.get(row);
  if (known) return known;

  const releases = row.releases ?? (row.release ? [row.release] : []);
  const parts = releases.flatMap((release) => [release.cluster, release.ref, ...release.labels]);
  for (const key in row) {
    const value = row[key];
    if (typeof value === "string" && key !== "age") parts.push(value);
    if (Array.isArray(value) && typeof value[0] === "string") parts.push(value.join("\n"));
  }
  const text = parts.join("\n").toLowerCase();
  searchTexts.set(row, text);
  return text;
}

// combinedTest returns one test for all chosen filters of a kind, "matchesRelease" or "matchesFinding", but the one named
// except. It returns null if no such filter is in force.
function combinedTest(kind, except) {
  const tests = [];
  for (const [name, values] of chosen) {
    const matches = FILTERS.get(name)?.[kind];
    if (matches && name !== except) tests.push((row) => values.some((value) => matches(row, value)));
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

// worstReleasesFirst returns a group of { release, findings, counts } for each release, the worst first. releasesOf gives the
// releases under which a finding stands.
function worstReleasesFirst(releases, findings, releasesOf) {
  const byRelease = new Map(releases.map((release) => [release, []]));
  for (const f of findings) {
    for (const release of releasesOf(f)) byRelease.get(release)?.push(f);
  }
  return [...byRelease].map(([release, own]) => ({ release, findings: own, counts: countBySeverity(own) })).sort(compareGroups);
}

// compareGroups orders releases by their number of critical findings, then of high ones, and so on. Among equals, those
// with nothing to report come last.
function compareGroups(a, b) {
  const differing = a.counts.findIndex((n, i) => n !== b.counts[i]);
  if (differing >= 0) return b.counts[differing] - a.counts[differing];

  const isInSync = (group) => Number(group.release.states.includes("in-sync"));
  return isInSync(a) - isInSync(b);
}

// selectReleases returns the set of releases that pass the filters on releases, but the one named except.
function selectReleases(except) {
  if ([...chosen.keys()].some(isUnknownKey)) return new Set();

  const test = combinedTest("matchesRelease", except);
  return new Set(test ? data.releases.filter(test) : data.releases);
}

// searchTest returns a test of whether a row has every word of the search.
function searchTest() {
  const words = (chosen.get(SEARCH) ?? []).join(" ").toLowerCase().split(/\s+/).filter(Boolean);
  return (row) => words.every((word) => searchText(row).includes(word));
}

// findingTest returns a test of whether a finding passes the search and the filters, but the one named except.
function findingTest(except) {
  const releases = selectReleases(except);
  const matches = combinedTest("matchesFinding", except);
  const matchesSearch = searchTest();
  return (f) => f.releases.some((release) => releases.has(release)) && (!matches || matches(f)) && matchesSearch(f);
}

// releaseTest returns a test of whether a release is listed beside some findings that pass the filters, but the one named
// except. A release has no severity, cause or baseline state, so under such a filter it is listed only with its findings.
// The test looks for the search in its second argument, a row of the release.
function releaseTest(findings, except) {
  const withFindings = releasesWith(findings);
  const matchingReleases = selectReleases(except);
  const needsFindings = combinedTest("matchesFinding") !== null;
  const matchesSearch = searchTest();
  return (release, row) => {
    return matchingReleases.has(release) && (withFindings.has(release) || (!needsFindings && matchesSearch(row)));
  };
}

// selectListed returns the releases of the section "Releases" that go with some open findings.
function selectListed(findings, except) {
  const isListed = releaseTest(findings, except);
  return listedReleases.filter((release) => isListed(release, release));
}

// selectGaps returns the gaps that may have hidden something which the filters ask for. What was not checked may have any
// severity or cause, and a release that was not read may have any labels.
function selectGaps(findings) {
  const matchingReleases = selectReleases();
  const withAnyLabels = selectReleases("label");
  const withFindings = releasesWith(findings);
  const matchesSearch = searchTest();
  return data.gaps.filter((gap) => {
    if (!gap.release) return isGapInView(gap, matchingReleases);
    const mayMatch = (gap.release.hasKnownLabels ? matchingReleases : withAnyLabels).has(gap.release);
    return mayMatch && (withFindings.has(gap.release) || matchesSearch(gap));
  });
}

// selectView returns the part of each list that the filters let through.
function selectView() {
  const view = {};
  const passes = findingTest();
  for (const list of ["findings", "accepted", "routine", "history"]) view[list] = data[list].filter(passes);

  // A finding of several releases counts for each of them, but is listed once: under the first that passes the filters.
  const listed = selectListed(view.findings);
  const isListed = new Set(listed);
  view.releases = worstReleasesFirst(listed, view.findings, (f) => f.releases);
  view.groups = worstReleasesFirst(listed, view.findings, (f) => [f.releases.find((release) => isListed.has(release))]);

  const hasEvents = releaseTest([...view.findings, ...view.accepted, ...view.history]);
  view.events = data.events.filter((event) => hasEvents(event.release, event));
  view.gaps = selectGaps(view.findings);
  return view;
}
