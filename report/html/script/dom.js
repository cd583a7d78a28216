// Helpers that make elements, and format counts and times.
//
// The files of this folder are joined into one script, in the order of scriptOrder in assets.go. Start with main.js.

const byId = (id) => document.getElementById(id);

// el makes an element. A child may be an element, a string or an array of those, and a falsy one is skipped. A string
// becomes a text node, so nothing from a cluster is ever parsed as HTML.
function el(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;

  for (const child of children.flat()) {
    if (child) element.append(child);
  }
  return element;
}

function button(className, onClick, ...children) {
  const element = el("button", className, ...children);
  element.type = "button";
  element.onclick = onClick;
  return element;
}

// badge makes a coloured label. The word is also its class, by which the style sheet picks the colour.
const badge = (word, text = word) => el("span", `badge ${word}`, text);

const formatNumber = new Intl.NumberFormat("en").format;

// formatCount returns "1 finding" or "2 findings".
const formatCount = (n, noun) => `${formatNumber(n)} ${noun}${n === 1 ? "" : "s"}`;

// formatShare returns "3 of 10", or only "10" if the part is the whole.
function formatShare(part, whole) {
  return part === whole ? formatNumber(whole) : `${formatNumber(part)} of ${formatNumber(whole)}`;
}

// Times are given in seconds since 1970. They are shown in UTC, so that one report reads the same everywhere.
const formatDay = (seconds) => new Date(seconds * 1000).toISOString().slice(0, 10);
const formatTime = (seconds) => `${formatDay(seconds)} ${new Date(seconds * 1000).toISOString().slice(11, 16)} UTC`;
