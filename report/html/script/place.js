// The reader's place in the page, which printing and the browser's Back both return to.

const everyDetails = () => [...document.querySelectorAll("details")];

// currentPlace returns how far each list is drawn, what is open, what has the focus, and how far the page is scrolled.
function currentPlace() {
  const all = everyDetails();
  return {
    shown: pagers.map((pager) => pager.shown),
    open: all.map((details) => details.open),
    focused: all.indexOf(document.activeElement.closest("details")),
    scrollY,
  };
}

// returnTo puts back a place that was taken under the filters now in force.
function returnTo(place) {
  pagers.forEach((pager, i) => {
    if (pager.shown !== place.shown[i]) pager.show(pager.rows, place.shown[i]);
  });

  const all = everyDetails();
  all.forEach((details, i) => {
    details.open = place.open[i];
  });
  all[place.focused]?.firstElementChild.focus({ preventScroll: true });
  scrollTo(0, place.scrollY);
}

// lastField is the field of the form that made the newest entry of the browser's history, if one did.
let lastField = null;

// recordStep gives the page a new address, and lets Back return to the place that the reader leaves. Call it before the page
// changes. A run of changes in one field, such as the letters of a search, is one step.
function recordStep(address, field = null) {
  if (field && field === lastField) {
    history.replaceState(null, "", address);
  } else if (address !== location.href) {
    history.replaceState(currentPlace(), "");
    history.pushState(null, "", address);
  }
  lastField = field;
}
