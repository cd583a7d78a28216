// Long lists, shown a page at a time.

// Only this many rows of a list become elements at a time, which keeps a large report quick.
const PAGE = 100;
const pagers = [];

// Pager puts a list and its button for more at the end of a parent. append(list, row) draws a row, and returns its element.
class Pager {
  rows = [];
  shown = 0;

  constructor(parent, tag, append) {
    this.append = append;
    this.list = el(tag, "rows");
    this.more = button("more", () => focusOn(this.showMore()));
    parent.append(this.list, this.more);
    pagers.push(this);
  }

  // show replaces the rows, and draws the first of them.
  show(rows, amount = PAGE) {
    this.rows = rows;
    this.shown = 0;
    this.list.replaceChildren();
    this.showMore(amount);
  }

  // showMore draws further rows, and returns the first of them, if there is one.
  showMore(amount = PAGE) {
    const added = this.rows.slice(this.shown, this.shown + amount).map((row) => this.append(this.list, row));
    this.shown += added.length;

    const left = this.rows.length - this.shown;
    this.more.hidden = left === 0;
    this.more.textContent = `Show ${Math.min(left, PAGE)} more of ${number(left)}`;
    return added[0];
  }
}

// flatPager returns a Pager in which each row is one element, made by draw.
function flatPager(parent, tag, draw) {
  return new Pager(parent, tag, (list, row) => list.appendChild(draw(row)));
}

// focusOn moves the keyboard to a row or a section, and brings it out from under the bars.
function focusOn(element, block = "nearest") {
  if (!element) return;
  const target = element.matches("details") ? element.firstElementChild : element;
  if (target.tabIndex < 0) target.tabIndex = -1;
  target.focus({ preventScroll: true });
  target.scrollIntoView({ block });
}
