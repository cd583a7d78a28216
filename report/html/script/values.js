// The values of a finding, and its diff, with white space that can be seen.

// Tabs and the like reach the page spelled out.
const WHITE_SPACE = /( +|\\[tnr]|\\u00a0)/;
// The spaces that the eye misses: at the end of a line, just inside quotes, and several in a row between words.
const ODD_SPACES = /( +$| +(?=(?:\\n)*",?$)|(?<=^") +|(?<=\S) {2,})/m;

const withoutSpace = (text) => text.split(WHITE_SPACE).filter((_, i) => i % 2 === 0).join("");

// marked returns a text with its odd spaces marked, or all its white space if nothing else differs. The mark is a
// background, so that the text can be selected and copied as it is.
function marked(text, isOnlySpace) {
  const mark = (part) => el("mark", part[0] === " " ? "space" : "", part);
  return text.split(isOnlySpace ? WHITE_SPACE : ODD_SPACES).map((part, i) => i % 2 ? mark(part) : part);
}

const spaceNote = () => el("p", "label space-note", "Only white space differs. Each dot is a space.");

function drawSides({ expected, actual }) {
  const isOnlySpace = expected !== actual && withoutSpace(expected) === withoutSpace(actual);
  const side = (label, tone, value) => el("div", "", el("p", "label", label), el("pre", tone, marked(value, isOnlySpace)));
  return [el("div", "sides", side("Expected", "", expected), side("Actual", "actual", actual)), isOnlySpace && spaceNote()];
}

function drawDiff(lines) {
  const side = (sign) => lines.filter((line) => line[0] === sign || line[0] === " ");
  const bare = (line) => withoutSpace(line.slice(1));
  const changed = (sign) => new Set(lines.filter((line) => line[0] === sign).map(bare));
  const opposite = { "+": changed("-"), "-": changed("+") };
  const isOnlySpace = side("-").map(bare).join("") === side("+").map(bare).join("");

  const drawLine = (line) => {
    const sign = line[0];
    if (!opposite[sign]) return el("span", sign === "@" ? "hunk" : "", line || " ");
    const text = marked(line.slice(1), isOnlySpace || opposite[sign].has(bare(line)));
    return el("span", sign === "+" ? "plus" : "minus", sign, text);
  };
  return [el("div", "", el("p", "label", "− expected, + actual"), el("pre", "diff", lines.map(drawLine))), isOnlySpace && spaceNote()];
}

// drawValues returns the elements that show what differs, if the finding has values.
function drawValues(f) {
  if (f.diff) return drawDiff(f.diff);
  return f.expected ? drawSides(f) : [];
}
