// One finding: a line that opens to its values and facts.

function drawFacts(f) {
  const facts = Object.entries({
    "Changed keys": f.keys,
    "Effects": f.effects,
    "Changed by": f.author,
    "Admitted by": f.admittedBy,
    "Excused": f.excuse,
    "Baseline": f.novelty,
    "First seen": f.firstSeen && moment(f.firstSeen),
    "Ended": f.resolvedAt && moment(f.resolvedAt),
    "Source": f.source,
    "Template": f.template,
    "Check and id": `${f.check} · ${f.id}`,
  }).filter(([, value]) => value);
  return el("dl", "", facts.flatMap(([name, value]) => [el("dt", "", name), el("dd", "", value)]));
}

// drawFinding returns a finding. One that stands under no heading of its release and object names them itself.
function drawFinding(f, namesItsPlace) {
  const check = checks.get(f.check);
  const ending = f.resolvedAt && `${f.resolution ?? "ended"} ${day(f.resolvedAt)}`;
  const summary = el("summary", "",
    badge(f.severity),
    el("span", "what",
      el("b", "", f.title),
      namesItsPlace && el("span", "place", `${f.release.title} · ${f.object}`),
      f.field && el("code", "", f.field),
      f.waiver && el("span", "waiver", f.waiver)),
    el("span", "when",
      f.baseline && f.baseline !== "unchanged" && badge(f.baseline),
      ending && el("span", "ending", ending),
      f.age && el("span", "age", f.age)));

  const body = el("div", "body",
    el("p", "", f.message),
    drawValues(f),
    drawFacts(f),
    check && el("p", "help", `${check.description} ${check.help}`.trim()));
  return el("details", namesItsPlace ? "entry" : "entry finding", summary, body);
}
