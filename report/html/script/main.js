// The start of the page. Whenever the filters change (filters.js), it selects the rows that pass them (select.js) and draws
// every section again from those.

function draw() {
  const view = selectView();
  drawForm(view);
  drawOverview(view);
  drawChart(view);
  drawGroups(view);
  drawLists(view);
  drawGaps(view);
  drawNotices(view);
  layOutForMedium();
}

// filtersChanged puts the filters in the address, so that the view can be sent to someone, and draws the page anew. field is
// the field of the form that changed them, if one did.
function filtersChanged(field) {
  recordStep(addressOf(), field);
  draw();
  returnToFirstResult();
}

// addressChanged follows a URL that the reader has edited, or has gone back or forward to.
function addressChanged({ state: place }) {
  lastField = null;
  const section = readAddress();
  draw();
  if (place) {
    returnTo(place);
  } else {
    returnToFirstResult();
    goTo(section);
  }
}

function switchTheme() {
  const root = document.documentElement.dataset;
  const isDark = root.theme ? root.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.theme = isDark ? "light" : "dark";
}

function start() {
  for (const element of document.querySelectorAll(".scripted")) element.hidden = false;
  setUpForm();
  setUpNavigation();
  setUpPrint();
  byId("theme").onclick = switchTheme;
  byId("expand").onclick = toggleExpanded;
  document.onkeydown = onKey;
  document.onclick = onClick;
  window.onpopstate = addressChanged;

  const section = readAddress();
  draw();
  byId("no-script").remove();
  goTo(section);
}

start();
