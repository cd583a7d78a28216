// The filters: what each can be set to, and how the address holds them.

const NEW_OR_CHANGED = "new-or-changed";
// SECTION is the one key of the address that is no filter.
const SECTION = "section";

const distinct = (values) => [...new Set(values)].filter(Boolean).sort();

// FILTERS holds the choices of each filter, and a test of either a release or a finding.
const FILTERS = new Map(Object.entries({
  severity: {
    choices: data.severities,
    wording: (value) => value === data.severities[0] ? value : `${value} and above`,
    ofFinding: (f, value) => f.rank <= data.severities.indexOf(value),
  },
  cluster: {
    choices: distinct(clusters),
    ofRelease: (release, value) => release.cluster === value,
  },
  namespace: {
    choices: distinct(data.releases.map((release) => release.namespace)),
    ofRelease: (release, value) => release.namespace === value,
  },
  release: {
    choices: distinct(data.releases.map((release) => release.ref)),
    // A bare name is that of --release: it holds in every namespace.
    ofRelease: (release, value) => release.ref === value || release.name === value,
  },
  label: {
    choices: distinct(data.releases.flatMap((release) => release.labels)),
    ofRelease: (release, value) => release.labels.includes(value),
  },
  cause: {
    choices: distinct(everyFinding.map((f) => f.cause)),
    ofFinding: (f, value) => f.cause === value,
  },
  baseline: {
    choices: data.hasBaseline ? [NEW_OR_CHANGED, "new", "changed", "unchanged", "stale", "resolved"] : [],
    wording: (value) => value.replaceAll("-", " "),
    ofFinding: (f, value) => value === NEW_OR_CHANGED ? f.baseline === "new" || f.baseline === "changed" : f.baseline === value,
  },
}));

// chosen holds the values of each filter in force, and those of "q", the search. A row must match one value of each.
// A key that is no filter stays too, and matches nothing: a misspelt link must not show another team's findings.
const chosen = new Map();

const isStrange = (name) => name !== "q" && !FILTERS.has(name);

// isKnown reports whether anything in the report could match a value.
function isKnown(name, value) {
  const filter = FILTERS.get(name);
  return filter.choices.includes(value) || data.releases.some((release) => filter.ofRelease?.(release, value));
}

// visible spells out the invisible characters of a text from the address, as the report's own are.
function visible(text) {
  return text.replace(/[\p{C}\p{Zl}\p{Zp}]/gu, (character) => `\\u${character.codePointAt(0).toString(16).padStart(4, "0")}`);
}

function wordingOf(name, value) {
  const filter = FILTERS.get(name);
  return filter?.wording && filter.choices.includes(value) ? filter.wording(value) : visible(value);
}

// describeFilters words the filters in force.
function describeFilters() {
  const describe = ([name, values]) => `${name === "q" ? "search" : visible(name)} “${values.map((value) => wordingOf(name, value)).join("” or “")}”`;
  return [...chosen].map(describe).join(", ");
}

// explainUnknown returns a sentence for each filter or value that the report does not know.
function explainUnknown() {
  return [...chosen].flatMap(([name, values]) => {
    if (name === "q") return [];
    if (isStrange(name)) return [`The address has “${visible(name)}”, which is no filter.`];
    if (name === "baseline" && !data.hasBaseline) return ["This report was made without a baseline."];
    const noun = name === "baseline" ? "baseline state" : name;
    return values.filter((value) => !isKnown(name, value)).map((value) => `This report has no ${noun} “${visible(value)}”.`);
  });
}

// readAddress sets the filters from the address, and returns the section that it names, if any.
function readAddress() {
  let section = "";
  chosen.clear();
  for (const [name, value] of new URLSearchParams(location.hash.slice(1))) {
    if (name === SECTION) {
      section = value;
    } else if (value) {
      chosen.set(name, [...chosen.get(name) ?? [], value]);
    } else if (isStrange(name)) {
      // A bare word is an ordinary anchor.
      section = name;
    }
  }
  return section;
}

// addressOf returns the address of the current view, at a section if one is given.
function addressOf(section) {
  const pairs = [...chosen].flatMap(([name, values]) => values.map((value) => [name, value]));
  if (section) pairs.push([SECTION, section]);
  const query = new URLSearchParams(pairs).toString().replaceAll("%2F", "/");
  return location.href.split("#")[0] + (query && `#${query}`);
}
