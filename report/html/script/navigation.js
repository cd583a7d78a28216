// Moving about the page: the links to its sections, and the way back to the first result.

const nav = document.querySelector("nav");
const linkTo = (id) => [...nav.children].find((link) => link.dataset.section === id);

// drawSection puts a section's count into its heading and its link. If it shows no row, it shows whyEmpty.
function drawSection(id, shown, total, whyEmpty) {
  for (const counter of [linkTo(id).lastElementChild, byId(id).querySelector(":scope > summary > small")]) {
    counter?.replaceChildren(formatShare(shown, total));
  }
  linkTo(id).href = addressOf(id);

  const none = byId(id).querySelector(":scope > .none");
  none.textContent = whyEmpty;
  none.hidden = shown > 0;
}

// measureBars returns the height of the bars that stick to the top of the window. It also passes that to the style sheet,
// so that nothing is scrolled to a place under them.
function measureBars() {
  const heightOf = (bar) => getComputedStyle(bar).position === "sticky" ? bar.offsetHeight : 0;
  const height = heightOf(nav) + heightOf(form);
  document.documentElement.style.setProperty("--nav", `${heightOf(nav)}px`);
  document.documentElement.style.setProperty("--bars", `${height}px`);
  return height;
}

// goTo opens a section and moves to it. It does nothing for a word that names none.
function goTo(id) {
  if (!linkTo(id)) return;
  const section = byId(id);
  for (const details of [section, ...section.querySelectorAll(".gap-list")]) details.open = true;
  measureBars();
  focusOn(section, "start");
}

// returnToFirstResult scrolls to the top of the findings, unless the first of them is in sight already.
function returnToFirstResult() {
  const section = byId("findings");
  const first = section.querySelector(".finding > summary") ?? section;
  const isBelowBars = section.getBoundingClientRect().top >= measureBars();
  if (isBelowBars && first.getBoundingClientRect().bottom <= innerHeight) return;

  byId("filters-start").scrollIntoView();
  // In a low window the filters alone can fill the view.
  first.scrollIntoView({ block: "nearest" });
}

function setUpNavigation() {
  for (const link of nav.children) {
    link.onclick = (event) => {
      // With one of these keys, the browser opens the link in another tab or window.
      if (event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      goTo(link.dataset.section);
      history.replaceState(null, "", link.href);
    };
  }
  new ResizeObserver(measureBars).observe(form);
}
