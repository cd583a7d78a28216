// The gaps: errors, acknowledged errors and notes.

function drawGap({ where, code, message, waiver }) {
  return el("li", "", el("b", "", where), " ", code && el("code", "", code), el("p", "", message), waiver && el("p", "", `Acknowledged: ${waiver}`));
}

const GAP_LISTS = [...document.querySelectorAll(".gap-list")].map((element) => ({
  element,
  total: data.gaps.filter((gap) => gap.list === element.id).length,
  counter: element.firstElementChild.appendChild(el("small")),
  pager: flatPager(element, "ul", drawGap),
}));

// drawGaps shows the page's own list, which joins the gaps of one cause, for as long as the filters hide none of them.
// Otherwise it lists them singly, since a joined one names the releases of others.
function drawGaps(view) {
  for (const { element, total, counter, pager } of GAP_LISTS) {
    const rows = view.gaps.filter((gap) => gap.list === element.id);
    const isWhole = rows.length === total;
    element.hidden = rows.length === 0;
    element.querySelector(".joined").hidden = !isWhole;
    counter.textContent = ` ${share(rows.length, total)}`;
    pager.show(isWhole ? [] : rows);
  }

  const hasErrors = view.gaps.some((gap) => gap.list === "errors");
  byId("gaps").classList.toggle("alarm", hasErrors);
  linkTo("gaps").classList.toggle("alarm", hasErrors);
  drawSection("gaps", view.gaps.length, data.gaps.length, data.gaps.length ? "None matches the filters." : "The scan reports no gap.");
}
