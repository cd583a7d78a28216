// Making elements, and wording counts and times.

const byId = (id) => document.getElementById(id);

// el makes an element, and skips a child that is falsy. A string becomes a text node, so nothing from a cluster is ever
// parsed as HTML.
function el(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  for (const child of children) {
    if (Array.isArray(child)) {
      for (const item of child) if (item) element.append(item);
    } else if (child) {
      element.append(child);
    }
  }
  return element;
}

function button(className, onClick, ...children) {
  const element = el("button", className, ...children);
  element.type = "button";
  element.onclick = onClick;
  return element;
}

const badge = (word, text = word) => el("span", `badge ${word}`, text);
const number = new Intl.NumberFormat("en").format;
const count = (n, noun) => `${number(n)} ${noun}${n === 1 ? "" : "s"}`;
const share = (part, whole) => part === whole ? number(whole) : `${number(part)} of ${number(whole)}`;

// Times are in UTC, so that one report reads the same everywhere.
const day = (seconds) => new Date(seconds * 1000).toISOString().slice(0, 10);
const moment = (seconds) => `${day(seconds)} ${new Date(seconds * 1000).toISOString().slice(11, 16)} UTC`;
