// The filters: what each can be set to, which are in force, and how the fragment of the page's URL holds them.

// The filter "baseline" has these values besides the states of a finding.
const NEW_OR_CHANGED = "new-or-changed";
const ENDED = "ended";
const isAboutHistory = (value) => value === "resolved" || value === ENDED;
const hasUncompared = data.findings.some((f) => f.baseline === NO_BASELINE);
// The URL has two keys besides those of FILTERS: the text to search for, and the section to go to.
const SEARCH = "q";
const SECTION = "section";

const distinct = (values) => [...new Set(values)].filter(Boolean).sort();

// FILTERS holds each filter by its name. A filter has:
//   choices                           the values in its drop-down list
//   label(value)                      the text for a value, if that is not the value itself
//   matchesRelease or matchesFinding  its test of a row against one value
//   doubt                             if it hides findings that might be what the reader asks for: its test of such a
//                                     finding against one value, and the words that follow their count
const FILTERS = new Map(Object.entries({
  severity: {
    choices: data.severities,
    label: (value) => value === data.severities[0] ? value : `${value} and above`,
    matchesFinding: (f, value) => f.rank <= data.severities.indexOf(value),
  },
  cluster: {
    choices: distinct(clusters),
    matchesRelease: (release, value) => release.cluster === value,
  },
  namespace: {
    choices: distinct(data.releases.map((release) => release.namespace)),
    matchesRelease: (release, value) => release.namespace === value,
    doubt: {
      test: (f, value) => f.releases.some((release) => release.target === value),
      words: "deployed there by a release of another namespace",
    },
  },
  release: {
    choices: distinct(data.releases.map((release) => release.ref)),
    // A bare name matches in every namespace, as it does for --release.
    matchesRelease: (release, value) => release.ref === value || release.name === value,
  },
  label: {
    choices: distinct(data.releases.flatMap((release) => release.labels)),
    matchesRelease: (release, value) => release.labels.includes(value),
    doubt: { test: (f) => f.releases.some((release) => !release.hasKnownLabels), words: "of a release whose labels are not known" },
  },
  state: {
    choices: [...STATES.keys()].filter((state) => data.releases.some((release) => release.states.includes(state))),
    label: (value) => STATES.get(value),
    matchesRelease: (release, value) => release.states.includes(value),
  },
  cause: {
    choices: distinct(everyFinding.map((f) => f.cause)),
    matchesFinding: (f, value) => f.cause === value,
    doubt: { test: (f) => !f.cause || f.cause === "unknown", words: "of no known cause" },
  },
  baseline: {
    choices: data.hasBaseline
      ? [NEW_OR_CHANGED, "new", "changed", "unchanged", "stale", "resolved", ENDED, ...hasUncompared ? [NO_BASELINE] : []]
      : [],
    label: (value) => value === ENDED ? "resolved at any time" : value.replaceAll("-", " "),
    matchesFinding: (f, value) => {
      // As for the exit code, drift counts as new unless a baseline knows it.
      if (value === NEW_OR_CHANGED) return ["new", "changed", NO_BASELINE].includes(f.baseline);
      return value === ENDED ? f.hasEnded : f.baseline === value;
    },
    doubt: { test: (f, value) => f.baseline === NO_BASELINE && !isAboutHistory(value), words: "without a baseline" },
  },
}));

// chosen maps the name of each filter in force, and SEARCH, to its values. A row must match one value of each.
// An unknown key is kept too, and matches nothing: a misspelt link must not show another team's findings.
const chosen = new Map();

const isUnknownKey = (name) => name !== SEARCH && !FILTERS.has(name);

// isKnownValue reports whether anything in the report could match a value.
function isKnownValue(name, value) {
  const filter = FILTERS.get(name);
  return filter.choices.includes(value) || data.releases.some((release) => filter.matchesRelease?.(release, value));
}

// escapeInvisible escapes the invisible characters of a text from the URL, as Go has done for the report's own texts.
function escapeInvisible(text) {
  const escapeOne = (character) => `\\u${character.codePointAt(0).toString(16).padStart(4, "0")}`;
  return text.replace(/[\p{C}\p{Zl}\p{Zp}]/gu, escapeOne);
}

// labelOf returns the text to show for a filter's value, which may be any text from the URL.
function labelOf(name, value) {
  const filter = FILTERS.get(name);
  return filter?.label && filter.choices.includes(value) ? filter.label(value) : escapeInvisible(value);
}

// describeFilters returns the filters in force as a phrase, such as: namespace “a” or “b”, search “web”.
function describeFilters() {
  const phrases = [...chosen].map(([name, values]) => {
    const title = name === SEARCH ? "search" : escapeInvisible(name);
    const quoted = values.map((value) => `“${labelOf(name, value)}”`);
    return `${title} ${quoted.join(" or ")}`;
  });
  return phrases.join(", ");
}

// unknownFilterMessages returns a sentence for each filter or value that the report does not know.
function unknownFilterMessages() {
  return [...chosen].flatMap(([name, values]) => {
    if (name === SEARCH) return [];
    if (isUnknownKey(name)) return [`The address has “${escapeInvisible(name)}”, which is no filter.`];
    if (name === "baseline" && !data.hasBaseline) return ["This report was made without a baseline."];

    const noun = { baseline: "baseline state", state: "release in the state" }[name] ?? name;
    const unknown = values.filter((value) => !isKnownValue(name, value));
    return unknown.map((value) => `This report has no ${noun} “${escapeInvisible(value)}”.`);
  });
}

// readAddress sets the filters from the page's URL, and returns the section that the URL names, if any.
function readAddress() {
  let section = "";
  chosen.clear();
  for (const [name, value] of new URLSearchParams(location.hash.slice(1))) {
    if (name === SECTION) {
      section = value;
    } else if (value) {
      chosen.set(name, [...chosen.get(name) ?? [], value]);
    } else if (isUnknownKey(name)) {
      // A bare word is an ordinary anchor.
      section = name;
    }
  }
  return section;
}

// addressOf returns the URL for the filters in force, at a section if one is given.
function addressOf(section) {
  const pairs = [...chosen].flatMap(([name, values]) => values.map((value) => [name, value]));
  if (section) pairs.push([SECTION, section]);
  const query = new URLSearchParams(pairs).toString().replaceAll("%2F", "/");
  return location.href.split("#")[0] + (query && `#${query}`);
}
