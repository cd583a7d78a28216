// Moving about the page: the links to its sections, and the ways back to the top and to the first result.

const nav = document.querySelector("nav");
const linkTo = (id) => [...nav.children].find((link) => link.dataset.section === id);

// drawSection puts a section's count into its heading and its link. If that is 0, it shows whyEmpty, a text or a list of nodes.
function drawSection(id, shown, total, whyEmpty) {
  for (const counter of [linkTo(id).lastElementChild, byId(id).querySelector(":scope > summary > small")]) {
    counter?.replaceChildren(formatShare(shown, total));
  }
  linkTo(id).href = addressOf(id);

  const none = byId(id).querySelector(":scope > .none");
  none.replaceChildren(...[whyEmpty].flat());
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
  const first = document.querySelector(".finding > summary, .matching :is(li, .entry > summary)") ?? section;
  const isBelowBars = section.getBoundingClientRect().top >= measureBars();
  if (isBelowBars && first.getBoundingClientRect().bottom <= innerHeight) return;

  byId("filters-start").scrollIntoView();
  // In a low window the filters alone can fill the view.
  first.scrollIntoView({ block: "nearest" });
}

// follow goes to the section of a link, as a step that Back undoes.
function follow(event, id) {
  // With one of these keys, the browser opens the link in another tab or window.
  if (event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  recordStep(addressOf(id));
  goTo(id);
}

function goToTop() {
  recordStep(addressOf());
  scrollTo(0, 0);
  focusOn(nav.firstElementChild);
}

function setUpNavigation() {
  for (const link of nav.children) link.onclick = (event) => follow(event, link.dataset.section);
  new ResizeObserver(measureBars).observe(form);

  // In a small window the links scroll away, and a button leads back to them. The margin counts them as in sight while they
  // are still below the window.
  byId("top").onclick = goToTop;
  const showTop = (entries) => { byId("top").hidden = entries.at(-1).isIntersecting; };
  new IntersectionObserver(showTop, { rootMargin: "0px 0px 1000%" }).observe(nav);
}
