// The values of a finding, and its diff, with white space that can be seen.

// Both patterns have one group, so that split returns the text and the matches in turn.
// WHITE_SPACE matches any white space. Tabs and the like reach the page as escapes.
const WHITE_SPACE = /( +|\\[tnr]|\\u00a0)/;
// ODD_SPACES matches the spaces that the eye misses: at the end of a line, just inside quotes, and several between words.
const ODD_SPACES = /( +$| +(?=(?:\\n)*",?$)|(?<=^") +|(?<=\S) {2,})/m;

function withoutSpace(text) {
  return text.split(WHITE_SPACE).filter((_, i) => i % 2 === 0).join("");
}

// markSpaces returns a text as strings and <mark> elements. It marks the odd spaces, or all white space if marksAll is
// set. The mark is a background, so that the text can be selected and copied as it is.
function markSpaces(text, marksAll) {
  const parts = text.split(marksAll ? WHITE_SPACE : ODD_SPACES);
  return parts.map((part, i) => {
    if (i % 2 === 0) return part;
    return el("mark", part[0] === " " ? "space" : "", part);
  });
}

const drawSpaceNote = () => el("p", "label space-note", "Only white space differs. Each dot is a space.");

// drawSides returns the expected and the actual value side by side.
function drawSides({ expected, actual, isDesired }) {
  const differsOnlyInSpace = expected !== actual && withoutSpace(expected) === withoutSpace(actual);
  const drawSide = (label, className, value) => el("div", "",
    el("p", "label", label),
    el("pre", className, markSpaces(value, differsOnlyInSpace)));

  const [left, right] = isDesired ? ["In the desired state", "In the release"] : ["Expected", "Actual"];
  const sides = el("div", "sides", drawSide(left, "", expected), drawSide(right, "actual", actual));
  return [sides, differsOnlyInSpace && drawSpaceNote()];
}

// drawDiff returns a unified diff. It marks all white space in a line that the other side has with other white space.
function drawDiff(lines) {
  const contentOf = (line) => withoutSpace(line.slice(1));
  const contentsWith = (...signs) => lines.filter((line) => signs.includes(line[0])).map(contentOf);
  const differsOnlyInSpace = contentsWith("-", " ").join("") === contentsWith("+", " ").join("");
  const otherSide = { "+": new Set(contentsWith("-")), "-": new Set(contentsWith("+")) };

  const drawLine = (line) => {
    const sign = line[0];
    if (sign !== "+" && sign !== "-") return el("span", sign === "@" ? "hunk" : "", line || " ");

    const marksAll = differsOnlyInSpace || otherSide[sign].has(contentOf(line));
    return el("span", sign === "+" ? "plus" : "minus", sign, markSpaces(line.slice(1), marksAll));
  };

  const diff = el("div", "", el("p", "label", "− expected, + actual"), el("pre", "diff", lines.map(drawLine)));
  return [diff, differsOnlyInSpace && drawSpaceNote()];
}

// drawValues returns the elements that show what differs, if the finding has values.
function drawValues(f) {
  if (f.diff) return drawDiff(f.diff);
  return f.expected ? drawSides(f) : [];
}
