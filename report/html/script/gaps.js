// The gaps, which are all that the scan did not check: errors, acknowledged errors and notes.

// One cause can cost thousands of objects, so an entry names only this many.
const MAX_GAPS_OF_CAUSE = 20;

function drawGap({ where, code, message, waiver }) {
  return el("div", "",
    el("b", "", where),
    " ",
    code && el("code", "", code),
    el("p", "", message),
    waiver && el("p", "", `Acknowledged: ${waiver}`));
}

// drawCause returns the entry for the gaps of one cause.
function drawCause(gaps) {
  const left = gaps.length - MAX_GAPS_OF_CAUSE;
  const rest = left > 0 && el("p", "", `And ${formatNumber(left)} more of the same cause. The JSON report lists each.`);
  return el("li", "", gaps.slice(0, MAX_GAPS_OF_CAUSE).map(drawGap), rest);
}

// GAP_LISTS holds each list of gaps that the template wrote, with a counter and a pager added to it.
const GAP_LISTS = [...document.querySelectorAll(".gap-list")].map((element) => ({
  element,
  all: data.gaps.filter((gap) => gap.list === element.id),
  joined: element.querySelector(".joined"),
  counter: element.firstElementChild.appendChild(el("small")),
  pager: flatPager(element, "ul", drawCause),
}));

// drawGaps shows the gaps of a view. A list has an entry for each cause, and counts those, as the header does. While the
// filters hide nothing of a list, it is the template's own. Otherwise that would name releases which are filtered out.
function drawGaps(view) {
  let shownInAll = 0;
  let totalInAll = 0;
  for (const { element, all, joined, counter, pager } of GAP_LISTS) {
    const rows = view.gaps.filter((gap) => gap.list === element.id);
    const isWhole = rows.length === all.length;
    const causes = isWhole ? [] : [...groupBy(rows, (gap) => gap.cause).values()];
    const total = joined.children.length;
    const shown = isWhole ? total : causes.length;

    element.hidden = shown === 0;
    joined.hidden = !isWhole;
    counter.textContent = ` ${formatShare(shown, total)}`;
    pager.show(causes);
    shownInAll += shown;
    totalInAll += total;
  }

  const hasErrors = view.gaps.some((gap) => gap.list === "errors");
  byId("gaps").classList.toggle("alarm", hasErrors);
  linkTo("gaps").classList.toggle("alarm", hasErrors);

  const whyEmpty = data.gaps.length ? "None matches the filters." : "The scan reports no gap.";
  drawSection("gaps", shownInAll, totalInAll, whyEmpty);
}
