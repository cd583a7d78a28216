"use strict";

// Only this many findings become elements at a time, which keeps a large report quick.
const PAGE = 100;
const FACETS = ["severity", "cluster", "namespace", "cause", "baseline"];

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const checks = new Map(data.checks.map((check) => [check.id, check]));
const form = byId("filters");
const list = byId("findings");
const manyClusters = new Set(data.findings.map((f) => f.cluster)).size > 1;
let matches = [];
let expanded = false;

// Every element is made here. A string becomes a text node, so nothing from a cluster is ever parsed as HTML.
function el(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children.filter(Boolean));
  return element;
}

const titleOf = (f) => checks.get(f.check)?.title || f.check;

function row(f) {
  const details = el("details", "card finding", el("summary", "",
    el("span", `badge ${f.severity}`, f.severity),
    el("span", "what", el("b", "", titleOf(f)), " ", f.object),
    el("span", "where", f.baseline && el("span", `badge ${f.baseline}`, f.baseline), manyClusters && `${f.cluster}: `, f.release),
    f.field && el("code", "", f.field)), body(f));
  details.open = expanded;
  return details;
}

function body(f) {
  const side = (label, tone, value) => el("div", "", el("p", "label", label), el("pre", tone, value));
  const diffLine = (line) => el("span", { "+": "plus", "-": "minus", "@": "hunk" }[line[0]], line || " ");
  const facts = Object.entries({
    "Changed keys": f.keys, "Effects": f.effects, "Changed by": f.author, "Baseline": f.history,
    "Source": f.source, "Template": f.template,
    "Restore by hand": f.byHand, "Check and id": `${f.check} · ${f.id}`,
  }).filter(([, value]) => value);
  const check = checks.get(f.check);
  return el("div", "body",
    el("p", "", f.message),
    f.expected && el("div", "sides", side("Expected", "", f.expected), side("Actual", "actual", f.actual)),
    f.diff && el("div", "", el("p", "label", "− expected, + actual"), el("pre", "diff", ...f.diff.map(diffLine))),
    el("dl", "", ...facts.flatMap(([name, value]) => [el("dt", "", name), el("dd", "", value)])),
    f.fix !== undefined && advice(data.fixes[f.fix]),
    check && el("p", "help", `${check.description} ${check.help}`.trim()));
}

function advice({ text, command }) {
  const shown = el("pre", "", command);
  const button = el("button", "copy", "Copy");
  button.ariaLive = "polite";
  button.onclick = async () => {
    try {
      await navigator.clipboard.writeText(command);
      button.textContent = "Copied";
    } catch {
      // A page served over plain HTTP has no clipboard.
      getSelection().selectAllChildren(shown);
      button.textContent = "Selected";
    }
    setTimeout(() => { button.textContent = "Copy"; }, 2000);
  };
  return el("div", "", el("p", "", el("b", "", "Fix. "), text), command && el("div", "command", shown, button));
}

function showMore() {
  const shown = list.children.length;
  list.append(...matches.slice(shown, shown + PAGE).map(row));
  const left = matches.length - list.children.length;
  byId("more").hidden = left === 0;
  byId("more").textContent = `Show ${Math.min(left, PAGE)} more of ${left}`;
  return list.children[shown];
}

function searchText(f) {
  return f.text ??= [titleOf(f), ...Object.values(f).flat().filter((value) => typeof value === "string")].join("\n").toLowerCase();
}

function applyFilters() {
  const chosen = [...new FormData(form)].filter(([, value]) => value);
  const facets = chosen.filter(([name]) => name !== "q");
  const words = form.elements.q.value.toLowerCase().split(/\s+/).filter(Boolean);
  matches = data.findings.filter((f) =>
    facets.every(([name, value]) => f[name] === value) && words.every((word) => searchText(f).includes(word)));

  list.replaceChildren();
  const first = showMore();
  if (first) first.open = true;
  const total = `${data.findings.length} finding${data.findings.length === 1 ? "" : "s"}`;
  byId("count").textContent = chosen.length ? `${matches.length} of ${total}` : `${total}, worst first`;
  byId("clear").hidden = chosen.length === 0;
  for (const [button, name, value] of shortcuts()) button.ariaPressed = form.elements[name].value === value;
  return chosen;
}

// The address holds the filters, so that a view can be sent to someone.
function filtersChanged() {
  const query = new URLSearchParams(applyFilters()).toString();
  history.replaceState(null, "", location.href.split("#")[0] + (query && `#${query}`));
}

function readAddress() {
  const wanted = new URLSearchParams(location.hash.slice(1));
  for (const name of ["q", ...FACETS]) form.elements[name].value = wanted.get(name) ?? "";
  for (const name of FACETS) form.elements[name].selectedIndex = Math.max(0, form.elements[name].selectedIndex);
  applyFilters();
}

// The overview's tiles and namespaces, each with the filter that it sets.
function shortcuts() {
  return [...document.querySelectorAll(".overview button")].map((button) => [button, ...Object.entries(button.dataset)[0]]);
}

function clearFilters() {
  form.reset();
  filtersChanged();
}

function move(step) {
  const current = document.activeElement.closest(".finding");
  const next = !current ? list.firstElementChild : step > 0 ? current.nextElementSibling ?? showMore() : current.previousElementSibling;
  next?.firstElementChild.focus();
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const typing = event.target.matches("input, select");
  const actions = typing ? { Escape: clearFilters, Enter: event.target === form.elements.q && (() => move(1)) } : {
    "/": () => { form.elements.q.focus(); form.elements.q.select(); },
    j: () => move(1),
    k: () => move(-1),
    c: () => event.target.closest(".finding")?.querySelector(".copy")?.click(),
    Escape: clearFilters,
  };
  if (!actions[event.key]) return;
  event.preventDefault();
  actions[event.key]();
}

function setUpFindings() {
  for (const name of FACETS) {
    const values = [...new Set(data.findings.map((f) => f[name]).filter(Boolean))];
    if (name !== "severity") values.sort();
    form.elements[name].append(...values.map((value) => new Option(value, value)));
    form.elements[name].hidden = values.length < (name === "cluster" ? 2 : 1);
  }
  for (const [button, name, value] of shortcuts()) {
    button.onclick = () => {
      form.elements[name].value = form.elements[name].value === value ? "" : value;
      filtersChanged();
    };
  }
  byId("clear").onclick = () => { clearFilters(); form.elements.q.focus(); };
  byId("more").onclick = () => showMore().firstElementChild.focus();
  byId("expand").onclick = () => {
    expanded = !expanded;
    byId("expand").textContent = expanded ? "Collapse all" : "Expand all";
    for (const details of list.children) details.open = expanded;
  };
  form.oninput = filtersChanged;
  form.onsubmit = (event) => event.preventDefault();
  document.onkeydown = onKey;
  window.onhashchange = readAddress;
  form.hidden = false;
  byId("no-script").remove();
  readAddress();
}

byId("theme").hidden = false;
byId("theme").onclick = () => {
  const root = document.documentElement.dataset;
  const dark = root.theme ? root.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.theme = dark ? "light" : "dark";
};
if (form) setUpFindings();
