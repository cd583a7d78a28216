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
}

// filtersChanged draws the page anew, and puts the filters in the address so that the view can be sent to someone.
function filtersChanged() {
  draw();
  returnToFirstResult();
  history.replaceState(null, "", addressOf());
}

// addressChanged follows a URL that the reader has edited, or has gone back to.
function addressChanged() {
  const section = readAddress();
  draw();
  returnToFirstResult();
  goTo(section);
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
  window.onhashchange = addressChanged;

  const section = readAddress();
  draw();
  byId("no-script").remove();
  goTo(section);
}

start();
