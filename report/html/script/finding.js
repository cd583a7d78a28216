// One finding: a line that opens to its values and facts.

// drawFacts returns a list of those facts that a finding has.
function drawFacts(f) {
  const facts = Object.entries({
    "Acts on": f.others && f.releases.map((release) => release.ref).join(", "),
    "Changed keys": f.keys,
    "Effects": f.effects,
    "Changed by": f.author,
    "Admitted by": f.admittedBy,
    "Excused": f.excuse,
    "Baseline": f.novelty,
    "First seen": f.firstSeen && formatTime(f.firstSeen),
    "Ended": f.resolvedAt && formatTime(f.resolvedAt),
    "Source": f.source,
    "Template": f.template,
    "Check and id": `${f.check} · ${f.id}`,
  }).filter(([, value]) => value);
  return el("dl", "", facts.flatMap(([name, value]) => [el("dt", "", name), el("dd", "", value)]));
}

// drawFinding returns a finding as a <details>. A standalone one has no headings above it, so it names its release and object.
function drawFinding(f, isStandalone) {
  const check = checks.get(f.check);
  const ending = f.resolvedAt && `${f.resolution ?? "ended"} ${formatDay(f.resolvedAt)}`;
  const others = f.others ? ` and ${formatNumber(f.others.length)} more` : "";
  const summary = el("summary", "",
    badge(f.severity),
    el("span", "what",
      f.shortId && el("span", "id", f.shortId),
      el("b", "", f.title),
      isStandalone && el("span", "place", `${f.releases[0].title}${others} · ${f.object}`),
      !isStandalone && f.others && el("span", "place", `acts on ${formatCount(f.releases.length, "release")}`),
      f.field && el("code", "", f.field),
      f.waiver && el("span", "waiver", f.waiver)),
    el("span", "when",
      data.hasBaseline && f.baseline && f.baseline !== "unchanged" && badge(f.baseline, labelOf("baseline", f.baseline)),
      ending && el("span", "ending", ending),
      f.age && el("span", "age", f.age)));

  const body = el("div", "body",
    el("p", "", f.message),
    drawValues(f),
    drawFacts(f),
    check && el("p", "help", `${check.description} ${check.help}`.trim()),
    f.only && el("div", "only", drawStep(f.only)));
  return el("details", isStandalone ? "entry" : "entry finding", summary, body);
}
