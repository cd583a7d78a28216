// The keyboard's shortcuts.

// moveToFinding moves the focus to the next open finding for a step of 1, or to the previous one for -1. From a fix, the
// next is the first finding of the next object.
function moveToFinding(step) {
  const all = [...findingPager.list.querySelectorAll(".finding")];
  const focused = document.activeElement;
  if (!findingPager.list.contains(focused)) {
    focusOn(all[0]);
    return;
  }

  const current = focused.closest(".finding") ?? focused;
  const isAfter = (other) => current.compareDocumentPosition(other) & Node.DOCUMENT_POSITION_FOLLOWING;
  const isBefore = (other) => current.compareDocumentPosition(other) & Node.DOCUMENT_POSITION_PRECEDING;
  if (step > 0) {
    focusOn(all.find(isAfter) ?? findingPager.showMore());
  } else {
    focusOn(all.findLast(isBefore));
  }
}

// copyFix copies the command that has the focus, or else the first one for the whole focused object. If there is none, it says why.
function copyFix() {
  const focused = document.activeElement;
  const control = (focused.closest(".command") ?? focused.closest(".object"))?.querySelector(".fix .copy, :scope > .copy");
  if (control) {
    control.click();
  } else if (focused.closest(".object, .entry")) {
    showToast("Not copied: this finding has no command.", true);
  } else {
    showToast("Not copied: go to a finding first, with j.", true);
  }
}

function startSearch() {
  form.elements.q.focus();
  form.elements.q.select();
}

function clearSearch() {
  if (chosen.has(SEARCH)) setFilters({ [SEARCH]: "" });
}

// SHORTCUTS holds the action of each key, for when the focus is not in a field of the form.
const SHORTCUTS = {
  "Escape": clearFilters,
  "/": startSearch,
  "j": () => moveToFinding(1),
  "k": () => moveToFinding(-1),
  "c": copyFix,
};

// actionFor returns the function for a key press, or null if the key is left to the browser.
function actionFor(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return null;
  if (!event.target.matches("input, select")) return SHORTCUTS[event.key] ?? null;

  const isSearch = event.target === form.elements.q;
  if (event.key === "Escape") return isSearch ? clearSearch : clearFilters;
  if (event.key === "Enter" && isSearch) return () => moveToFinding(1);
  return null;
}

function onKey(event) {
  const action = actionFor(event);
  if (!action) return;

  event.preventDefault();
  action();
}

// onClick reveals what Enter or the space bar opens. The browser sends those keys as a click that has no count.
function onClick(event) {
  const details = event.target.parentElement;
  if (event.detail > 0 || !event.target.matches("summary") || details.open) return;

  event.preventDefault();
  details.open = true;
  reveal(details);
}
