// What the page says about the filters, so that none hides silently what the reader is looking for.

// drawFilterNotice names the filters at the top of the page. The notice is for print, which lacks the bar. On the screen
// it appears only if a filter is unknown.
function drawFilterNotice() {
  const unknown = unknownFilterMessages();
  const sentences = [`Filtered by ${describeFilters()}.`, ...unknown, "The lines above count the whole report."];

  const notice = byId("view");
  notice.classList.toggle("print-only", unknown.length === 0);
  notice.textContent = sentences.join(" ");
  notice.hidden = chosen.size === 0;
}

// drawOffer returns a sentence, and a button that changes some filters.
function drawOffer(sentence, action, filters) {
  const accept = () => {
    setFilters(filters);
    byId("findings").focus({ preventScroll: true });
  };
  return el("li", "", sentence, " ", button("link", accept, action));
}

// drawDoubt counts the open findings that only one filter hides, though they might be what it asks for.
function drawDoubt(name, values, shown) {
  const doubt = FILTERS.get(name)?.doubt;
  if (!doubt) return null;

  const passesOthers = findingTest(name);
  const hidden = data.findings.filter((f) => !shown.has(f) && values.some((value) => doubt.test(f, value)) && passesOthers(f));
  if (hidden.length === 0) return null;
  return drawOffer(`Not shown: ${formatCount(hidden.length, "finding")} ${doubt.words}.`, `Show any ${name}`, { [name]: "" });
}

// drawUncompared says which of the findings under "new or changed" are there only for want of a baseline.
function drawUncompared(view) {
  const uncompared = view.findings.filter((f) => f.baseline === NO_BASELINE);
  if (uncompared.length === 0 || !chosen.get("baseline")?.includes(NEW_OR_CHANGED)) return null;

  const names = distinct(uncompared.map((f) => f.releases[0].cluster));
  const where = names.length > 3 ? formatCount(names.length, "cluster") : names.join(", ");
  return el("li", "", `Also shown: ${formatCount(uncompared.length, "finding")} without a baseline, in ${where}.`);
}

// drawEarlierEndings counts the history that "resolved" hides, since that means resolved by this scan.
function drawEarlierEndings(view) {
  if (!chosen.get("baseline")?.includes("resolved")) return null;

  const earlier = data.history.filter(findingTest("baseline")).length - view.history.length;
  if (earlier === 0) return null;
  const sentence = `Not shown: ${formatCount(earlier, "finding")} resolved before this scan.`;
  return drawOffer(sentence, "Show the whole history", { baseline: ENDED });
}

// drawMatchLink returns a link to a section that has matches.
function drawMatchLink(id, count) {
  const link = el("a", "link", `${formatNumber(count)} in ${linkTo(id).firstChild.textContent.trim()}`);
  link.href = addressOf(id);
  link.onclick = (event) => follow(event, id);
  return link;
}

// drawNoFindings says why no open finding is shown. If other sections have matches, it names those, and opens the first of
// them in the findings' place.
function drawNoFindings(view) {
  const isFruitless = chosen.size > 0 && view.findings.length === 0;
  const others = ["accepted", "history", "routine", "releases", "events"];
  const matching = others.filter((id) => isFruitless && view[id].length > 0);
  for (const id of others) byId(id).classList.toggle("matching", id === matching[0]);

  let why = "No open findings.";
  if (matching.length > 0) {
    byId(matching[0]).open = true;
    const links = matching.flatMap((id) => [", ", drawMatchLink(id, view[id].length)]).slice(1);
    why = [`Matches for ${describeFilters()}: `, ...links, ". None is an open finding."];
  } else if (chosen.size > 0) {
    why = [`No open finding matches ${describeFilters()}.`, ...unknownFilterMessages()].join(" ");
  }
  drawSection("findings", view.findings.length, data.findings.length, why);
}

function drawNotices(view) {
  drawFilterNotice();
  drawNoFindings(view);

  const shown = new Set(view.findings);
  const doubts = [...chosen].map(([name, values]) => drawDoubt(name, values, shown));
  const notices = [drawUncompared(view), ...doubts, drawEarlierEndings(view)].filter(Boolean);
  byId("notices").replaceChildren(...notices);
}
