// The gaps, which are all that the scan did not check: errors, acknowledged errors and notes.

function drawGap({ where, code, message, waiver }) {
  return el("li", "",
    el("b", "", where),
    " ",
    code && el("code", "", code),
    el("p", "", message),
    waiver && el("p", "", `Acknowledged: ${waiver}`));
}

// GAP_LISTS holds each list of gaps that the template wrote, with a counter and a pager added to it.
const GAP_LISTS = [...document.querySelectorAll(".gap-list")].map((element) => ({
  element,
  total: data.gaps.filter((gap) => gap.list === element.id).length,
  counter: element.firstElementChild.appendChild(el("small")),
  pager: flatPager(element, "ul", drawGap),
}));

// drawGaps shows the gaps of a view. While the filters hide none of a list, it shows the template's own, which joins the
// gaps of one cause. Otherwise it lists them singly, since a joined entry would name releases that are filtered out.
function drawGaps(view) {
  for (const { element, total, counter, pager } of GAP_LISTS) {
    const rows = view.gaps.filter((gap) => gap.list === element.id);
    const isWhole = rows.length === total;
    element.hidden = rows.length === 0;
    element.querySelector(".joined").hidden = !isWhole;
    counter.textContent = ` ${formatShare(rows.length, total)}`;
    pager.show(isWhole ? [] : rows);
  }

  const hasErrors = view.gaps.some((gap) => gap.list === "errors");
  byId("gaps").classList.toggle("alarm", hasErrors);
  linkTo("gaps").classList.toggle("alarm", hasErrors);

  const whyEmpty = data.gaps.length ? "None matches the filters." : "The scan reports no gap.";
  drawSection("gaps", view.gaps.length, data.gaps.length, whyEmpty);
}
