// The report, as data.go writes it, with each row joined to its release. A finding has a list of them, since
// an attached object can act on several.

// The JSON leaves out the lists that are empty.
const data = {
  clusters: [], releases: [], checks: [], fixes: [],
  findings: [], accepted: [], routine: [], history: [], events: [], gaps: [],
  ...JSON.parse(byId("data").textContent),
};
const checks = new Map(data.checks.map((check) => [check.id, check]));
const clusters = new Set([...data.clusters, ...data.releases.map((release) => release.cluster)]);
const everyFinding = [...data.findings, ...data.accepted, ...data.routine, ...data.history];

// NO_BASELINE is the baseline state of an open finding whose scan had no baseline. A merged report can have both kinds.
const NO_BASELINE = "no-baseline";
for (const f of data.findings) f.baseline ??= NO_BASELINE;
for (const f of data.history) f.hasEnded = true;

for (const release of data.releases) {
  release.labels ??= [];
  release.ref = `${release.namespace}/${release.name}`;
  release.title = clusters.size > 1 ? `${release.cluster}: ${release.ref}` : release.ref;
}
for (const row of [...data.events, ...data.gaps]) {
  row.release = data.releases[row.of];
}
for (const f of everyFinding) {
  f.releases = [f.of, ...f.others ?? []].map((i) => data.releases[i]);
  f.fixes = (f.fixes ?? []).map((i) => data.fixes[i]);
  f.title = checks.get(f.check)?.title || f.check;

  // The rank of the worst severity is 0. A word that is no severity counts as the least, as it does in the summary.
  const rank = data.severities.indexOf(f.severity);
  f.rank = rank >= 0 ? rank : data.severities.length - 1;
}

// listedReleases holds those of the section "Releases". It lacks any that only the history or an event mentions.
const withFindings = releasesWith(data.findings);
for (const release of data.releases) release.states ??= withFindings.has(release) ? ["unrecorded"] : [];
const listedReleases = data.releases.filter((release) => release.states.length > 0);

// STATES holds the words for each state of a release, worst first. Only the verdict says that releases are synchronised, since
// only it knows whether the scan was whole.
const STATES = new Map(Object.entries({
  "drifted": "drifted",
  "incomplete": "not fully checked",
  "unrecorded": "no release record",
  "not-scanned": "not scanned this time",
  "in-sync": "no drift found",
}));

// releasesWith returns the set of releases that some findings are about.
function releasesWith(findings) {
  const releases = new Set();
  for (const f of findings) {
    for (const release of f.releases) releases.add(release);
  }
  return releases;
}

// countBySeverity returns a count for each severity, worst first.
function countBySeverity(findings) {
  const counts = data.severities.map(() => 0);
  for (const f of findings) counts[f.rank]++;
  return counts;
}

// groupBy returns the rows by a key, in the order in which the keys first occur.
function groupBy(rows, keyOf) {
  const groups = new Map();
  for (const row of rows) {
    const key = keyOf(row);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(row);
  }
  return groups;
}
