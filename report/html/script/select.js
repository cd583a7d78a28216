// Which rows of each list the filters let through.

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

// testOf returns one test for the chosen filters of a kind, "ofRelease" or "ofFinding", or null if there are none.
function testOf(kind) {
  const tests = [...chosen].map(([name, values]) => [FILTERS.get(name)?.[kind], values]).filter(([test]) => test);
  if (tests.length === 0) return null;
  return (row) => tests.every(([test, values]) => values.some((value) => test(row, value)));
}

// concernsView reports whether a gap that is of no one release may have hidden anything that the filters ask for. Only a
// filter by cluster hides the gap of a whole cluster, which may be the very reason that a release is not there.
function concernsView(gap, places) {
  const wanted = chosen.get("cluster");
  if (wanted && gap.cluster && !wanted.includes(gap.cluster)) return false;
  // A lost shard cannot have held a cluster that was scanned.
  if (wanted && !gap.cluster && wanted.every((name) => data.clusters.includes(name))) return false;

  const isNarrowed = ["namespace", "release", "label"].some((name) => chosen.has(name));
  if (!gap.namespace || !isNarrowed || chosen.get("namespace")?.includes(gap.namespace)) return true;
  return [...places].some((release) => release.cluster === gap.cluster && [release.namespace, release.target].includes(gap.namespace));
}

// rank returns the releases with their findings, worst first: by their critical findings, then by their high ones, and
// so on. Of those without any, the ones that were not fully checked come first.
function rank(releases, findings) {
  const byRelease = groupBy(findings, (f) => f.release);
  const groups = releases.map((release) => {
    const own = byRelease.get(release) ?? [];
    return { release, findings: own, counts: countBySeverity(own) };
  });

  const isSettled = (group) => Number(group.release.state === "in-sync");
  return groups.sort((a, b) => {
    const first = a.counts.findIndex((n, i) => n !== b.counts[i]);
    return first < 0 ? isSettled(a) - isSettled(b) : b.counts[first] - a.counts[first];
  });
}

// select returns the part of the report that the filters let through.
function select() {
  const releaseTest = testOf("ofRelease") ?? (() => true);
  const findingTest = testOf("ofFinding");
  const places = new Set([...chosen.keys()].some(isStrange) ? [] : data.releases.filter(releaseTest));
  const words = (chosen.get("q") ?? []).join(" ").toLowerCase().split(/\s+/).filter(Boolean);
  const isFound = (row) => words.every((word) => searchText(row).includes(word));

  const view = {};
  for (const list of ["findings", "accepted", "routine", "history"]) {
    view[list] = data[list].filter((f) => places.has(f.release) && (!findingTest || findingTest(f)) && isFound(f));
  }

  // A release or an event has no severity, cause or baseline state. Under such a filter it goes with its findings.
  const withOpen = new Set(view.findings.map((f) => f.release));
  const withAny = new Set([...view.findings, ...view.accepted, ...view.history].map((f) => f.release));
  const standsAlone = (row, release) => !findingTest && places.has(release) && isFound(row);
  view.releases = rank(listedReleases.filter((release) => withOpen.has(release) || standsAlone(release, release)), view.findings);
  view.events = data.events.filter((event) => withAny.has(event.release) || standsAlone(event, event.release));

  // What was not checked may be of any severity, so those filters hide no gap.
  const concerns = (gap) => places.has(gap.release) && (withOpen.has(gap.release) || isFound(gap));
  view.gaps = data.gaps.filter((gap) => gap.release ? concerns(gap) : concernsView(gap, places));
  return view;
}
