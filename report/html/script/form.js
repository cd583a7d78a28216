// The bar of filters.

const form = byId("filters");

// setFilters gives each named filter one value, or none, and shows the result.
function setFilters(values, field) {
  for (const [name, value] of Object.entries(values)) {
    if (value) {
      chosen.set(name, [value]);
    } else {
      chosen.delete(name);
    }
  }
  filtersChanged(field);
}

// areSet reports whether each named filter has just the given value.
function areSet(values) {
  return Object.entries(values).every(([name, value]) => String(chosen.get(name)) === value);
}

// toggleFilters sets some filters, or takes them off if they are set already.
function toggleFilters(values) {
  const cleared = Object.fromEntries(Object.keys(values).map((name) => [name, ""]));
  setFilters(areSet(values) ? cleared : values);
}

function clearFilters() {
  if (chosen.size === 0) return;
  chosen.clear();
  filtersChanged();
}

// drawChoice makes a drop-down list show its filter. A URL can set several values, or one that the list lacks. These get
// an option of their own for as long as they are in force.
function drawChoice(name, filter) {
  const list = form.elements[name];
  const values = chosen.get(name) ?? [];
  list.querySelector(".from-address")?.remove();

  if (values.length > 1 || (values.length === 1 && !filter.choices.includes(values[0]))) {
    const option = el("option", "from-address", values.map((value) => labelOf(name, value)).join(" or "));
    list.append(option);
    option.selected = true;
  } else {
    list.value = values[0] ?? "";
  }

  list.classList.toggle("set", values.length > 0);

  // A list that offers no choice is hidden, unless it is in use.
  const hasChoice = filter.choices.length > (["cluster", "state"].includes(name) ? 1 : 0);
  list.hidden = !hasChoice && values.length === 0 && list !== document.activeElement;
}

function drawForm(view) {
  for (const [name, filter] of FILTERS) drawChoice(name, filter);

  const search = (chosen.get(SEARCH) ?? []).join(" ");
  if (form.elements.q.value !== search) form.elements.q.value = search;

  const total = formatCount(data.findings.length, "finding");
  const shown = formatNumber(view.findings.length);
  byId("count").textContent = chosen.size ? `${shown} of ${total}` : `${total}, worst release first`;
  byId("clear").hidden = chosen.size === 0;
  byId("expand").hidden = view.findings.length === 0;
}

function setUpForm() {
  for (const [name, filter] of FILTERS) {
    for (const value of filter.choices) form.elements[name].append(new Option(labelOf(name, value), value));
  }

  form.oninput = ({ target }) => setFilters({ [target.name]: target.value }, target);
  form.onsubmit = (event) => event.preventDefault();
  byId("share").onclick = () => copy(addressOf(), "link");
  byId("clear").onclick = () => {
    clearFilters();
    form.elements.q.focus({ preventScroll: true });
  };
}
