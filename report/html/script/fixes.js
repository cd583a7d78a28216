// The fixes below an object. A fix that several objects share, and a caveat that several fixes share, is said once.

// said holds what the list of findings has said so far: each caveat, and each fix with the object that it stands below.
const said = new Map();
// A caveat of up to this many words is read faster than it is unfolded.
const MAX_REPEATED_WORDS = 6;

// drawCaveat returns a caveat. If it was said before, it returns a button with its first words, which unfolds to the rest.
function drawCaveat(caveat) {
  const words = caveat.split(" ");
  const isFolded = said.has(caveat) && words.length > MAX_REPEATED_WORDS;
  said.set(caveat);
  if (!isFolded) return caveat;

  const control = button("link", () => control.replaceWith(caveat), `${words.slice(0, MAX_REPEATED_WORDS - 1).join(" ")} …`);
  control.ariaLabel = caveat;
  return control;
}

// drawStep returns one line of a fix after its label, with its command.
function drawStep({ label, text, caveats = [], covers, command }) {
  const sentences = [text, ...caveats.map(drawCaveat)].filter(Boolean);
  return el("div", "step",
    el("b", "", label),
    el("div", "",
      el("p", "", sentences.flatMap((sentence) => [" ", sentence]).slice(1)),
      covers && el("p", "covers", `Covers ${covers}.`),
      command && drawCommand(command)));
}

// drawRepeatedFix returns a line that points to the object below which a fix stands already.
function drawRepeatedFix(fix, label) {
  const text = `As for ${said.get(fix)}, above.${fix.cautions ? " Read its caution first." : ""}`;
  const step = drawStep({ label, text, command: fix.command });
  step.classList.add("repeated");
  return step;
}

// drawFixes returns what to do about the findings of one object: what to know first, the fixes, what those leave out, and the
// alternatives. It returns null if there is no advice.
function drawFixes(findings) {
  const needed = new Set(findings.flatMap((f) => f.fixes.slice(0, 1)));
  const alternatives = new Set(findings.flatMap((f) => f.fixes).filter((fix) => !needed.has(fix)));
  const unpatched = findings.map((f) => f.unpatched).filter(Boolean);
  const unsaid = [...needed, ...unpatched, ...alternatives].filter((fix) => !said.has(fix));
  const cautions = new Set(unsaid.flatMap((fix) => fix.cautions ?? []));

  const drawAll = (fixes, label) => [...fixes].map((fix) => {
    if (said.has(fix)) return drawRepeatedFix(fix, label);
    said.set(fix, findings[0].object);
    return drawStep({ ...fix, label });
  });
  const steps = [
    ...[...cautions].map((caution) => drawStep({ label: "First", caveats: [caution] })),
    ...drawAll(needed, "Fix"),
    ...unpatched.map(drawStep),
    ...drawAll(alternatives, "Or"),
  ];
  return steps.length > 0 ? el("div", "fix", steps) : null;
}
