// Long lists, shown a page at a time.

// Only this many rows of a list become elements at a time, which keeps a large report quick.
const PAGE_SIZE = 100;
// pagers holds every Pager, so that printing can draw them all to their ends.
const pagers = [];

// Pager adds a list, and a button that shows more of it, to the end of a parent element. appendRow(list, row) must draw
// one row into the list, and return the row's element.
class Pager {
  rows = [];
  shown = 0;

  constructor(parent, tag, appendRow) {
    this.appendRow = appendRow;
    this.list = el(tag, "rows");
    this.more = button("more", () => focusOn(this.showMore()));
    parent.append(this.list, this.more);
    pagers.push(this);
  }

  // show replaces the rows, and draws the first of them.
  show(rows, amount = PAGE_SIZE) {
    this.rows = rows;
    this.shown = 0;
    this.list.replaceChildren();
    this.showMore(amount);
  }

  // showMore draws further rows, and returns the first of them, if there is one.
  showMore(amount = PAGE_SIZE) {
    const next = this.rows.slice(this.shown, this.shown + amount);
    const added = next.map((row) => this.appendRow(this.list, row));
    this.shown += added.length;

    const left = this.rows.length - this.shown;
    this.more.hidden = left === 0;
    this.more.textContent = `Show ${Math.min(left, PAGE_SIZE)} more of ${formatNumber(left)}`;
    return added[0];
  }
}

// flatPager returns a Pager in which each row is one element, made by draw.
function flatPager(parent, tag, draw) {
  return new Pager(parent, tag, (list, row) => list.appendChild(draw(row)));
}

// reveal scrolls a row or a section into view. If it is taller than the window, it shows its top.
function reveal(element, block = "nearest") {
  element.scrollIntoView({ block });
  element.querySelector(":scope > summary")?.scrollIntoView({ block: "nearest" });
}

// focusOn moves the keyboard's focus to a row or a section, and reveals it.
function focusOn(element, block) {
  if (!element) return;

  const target = element.matches("details") ? element.firstElementChild : element;
  // An element that is not a control takes the focus only once it has the attribute tabindex.
  if (target.tabIndex < 0) target.tabIndex = -1;
  target.focus({ preventScroll: true });
  reveal(element, block);
}
