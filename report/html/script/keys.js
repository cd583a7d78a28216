// The keyboard's shortcuts.

// move goes to the next or the previous open finding. From a fix, the next is the first of the next object.
function move(step) {
  const all = [...findingPager.list.querySelectorAll(".finding")];
  const focused = document.activeElement;
  if (!findingPager.list.contains(focused)) {
    focusOn(all[0]);
    return;
  }

  const current = focused.closest(".finding") ?? focused;
  const lies = (side) => (other) => current.compareDocumentPosition(other) & side;
  if (step > 0) {
    focusOn(all.find(lies(Node.DOCUMENT_POSITION_FOLLOWING)) ?? findingPager.showMore());
  } else {
    focusOn(all.findLast(lies(Node.DOCUMENT_POSITION_PRECEDING)));
  }
}

// copyFix copies the command that the keyboard is on, or else the first of its object, or says why there is none.
function copyFix() {
  const focused = document.activeElement;
  const control = (focused.closest(".command") ?? focused.closest(".object"))?.querySelector(".copy");
  if (control) {
    control.click();
  } else if (focused.closest(".object, .entry")) {
    say("Not copied: this finding has no command.", true);
  } else {
    say("Not copied: go to a finding first, with j.", true);
  }
}

function startSearch() {
  form.elements.q.focus();
  form.elements.q.select();
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const whileTyping = { Escape: clearFilters, Enter: event.target === form.elements.q && (() => move(1)) };
  const otherwise = { "Escape": clearFilters, "/": startSearch, "j": () => move(1), "k": () => move(-1), "c": copyFix };
  const action = (event.target.matches("input, select") ? whileTyping : otherwise)[event.key];
  if (!action) return;
  event.preventDefault();
  action();
}
