// The report, as data.go writes it, with each row joined to its release.

// The JSON leaves out the lists that are empty.
const data = {
  clusters: [], releases: [], checks: [], fixes: [],
  findings: [], accepted: [], routine: [], history: [], events: [], gaps: [],
  ...JSON.parse(byId("data").textContent),
};
const checks = new Map(data.checks.map((check) => [check.id, check]));
const clusters = new Set([...data.clusters, ...data.releases.map((release) => release.cluster)]);
const everyFinding = [...data.findings, ...data.accepted, ...data.routine, ...data.history];

for (const release of data.releases) {
  release.labels ??= [];
  release.ref = `${release.namespace}/${release.name}`;
  release.title = clusters.size > 1 ? `${release.cluster}: ${release.ref}` : release.ref;
}
for (const row of [...everyFinding, ...data.events, ...data.gaps]) {
  row.release = data.releases[row.of];
}
for (const f of everyFinding) {
  f.title = checks.get(f.check)?.title || f.check;

  // The rank of the worst severity is 0. A word that is no severity counts as the least, as it does in the summary.
  const rank = data.severities.indexOf(f.severity);
  f.rank = rank >= 0 ? rank : data.severities.length - 1;
}

// listedReleases holds those of the section "Releases". It lacks any that only the history or an event mentions.
const withFindings = new Set(data.findings.map((f) => f.release));
const listedReleases = data.releases.filter((release) => release.state || withFindings.has(release));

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
