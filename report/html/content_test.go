package html

import (
	"encoding/json"
	"strings"
	"time"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/report/internal/scenario"
	"github.com/driftscan/driftscan/report/text"
)

func overview(b browser) {
	b.open(scenario.Nightly())
	b.expect(texts(".tile"), "1 critical,2 high,4 medium,1 low,1 info")
	b.expect(texts("#worst :is(.name, .badge)"),
		"tools/ci,1 critical,shop/app,2 high,2 medium,1 info,shop/db,1 medium,1 low,shop/lost,1 medium")
	b.expect(texts(".finding[open] .sides pre"), "(not set),true")
	b.expect(texts(".diff :is(.minus, .plus)"), "-log: info,+log: debug")
	b.expect(`new Set([...document.querySelectorAll(".diff span")].map(e => getComputedStyle(e).color)).size`, 4)
}

func groups(b browser) {
	b.open(scenario.Nightly())
	b.expect(texts(".release h2"), "tools/ci,shop/app,shop/db,shop/lost")
	b.expect(severities, "critical,high,high,medium,medium,info,medium,low,medium")

	// An object that the end of a page cuts in two keeps its one heading and its one fix.
	r := scenario.Large(200)
	r.Findings = r.Findings[:195]
	r.Findings[194].Severity = report.Critical
	r.Settle()
	b.open(r)
	b.click("#findings .more")
	b.expect("["+texts(".finding")+".length, "+texts(".object")+".length, "+texts(".fix")+".length]", "195,20,20")
}

func fixes(b browser) {
	r := scenario.Drifted()
	r.Releases[0].ServerSide = true
	r.Findings = append(r.Findings, scenario.Edit(r.Releases[0], report.Low, "spec.paused"))
	r.Settle()

	b.visit(r, "release=shop/app&q=spec.replicas")
	b.expect(texts(".step > b"), "First,Fix,Or")
	b.expect(texts(".step p:first-child")+`.map(text => text.slice(0, 15))`, "The live value ,Restore the man,Apply all of re")
	b.expect(texts(".covers")+"[0]", "Covers spec.paused, spec.replicas.")
	b.expect(texts(".command pre")+`.map(text => text.includes("helm rollback app 4"))`, "false,true")

	b.visit(r, "q=password")
	b.expect(texts(".step > b"), "First,Fix,No patch")
	b.expect(texts(".step:last-child p"), "data.password: the declared value is masked")
}

func sharedFixes(b browser) {
	b.open(scenario.Drifted())
	b.expect(seen(".command pre")+`.filter(text => text.includes("helm rollback app 4")).length`, 1)
	b.expect(texts(".repeated p"), "As for Secret shop/login, above. Read its caution first.")
	b.expect(texts(".covers"),
		`Covers data["app.yaml"] of ConfigMap settings, spec.replicas of Deployment web, data.password of Secret login, Service web.`)

	const caveats = `document.querySelector("#findings").textContent.split("and keeps additions").length - 1`
	b.expect(caveats, 1)
	b.click(".release:nth-child(3) .step .link")
	b.expect(caveats, 2)

	// The command also acts on the Secret that the filter hides.
	b.visit(scenario.Drifted(), "q=object-missing")
	b.expect(texts(".step > b"), "First,Fix")
	b.expect(caveats, 1)
}

func sameWordsAsTheText(b browser) {
	r := scenario.Nightly()
	var printed strings.Builder
	if err := text.Write(&printed, r, text.Options{ShowInfo: true, ShowCommands: true}); err != nil {
		b.Fatal(err)
	}

	b.open(r)
	b.expect(texts(".finding .id")+".length", len(r.Findings))
	shown := texts("h1, .tally span, .finding .id, .command pre, .release .heading > .badge")
	shown += ".concat(" + texts(".step:not(.repeated) p:first-child:not(:has(button))") + `.flatMap(text => text.split(/\. |: /)))`
	for phrase := range strings.SplitSeq(b.eval(shown+`.join("\n")`), "\n") {
		if !strings.Contains(printed.String(), phrase) {
			b.Errorf("the text lacks %q", phrase)
		}
	}

	b.press("/" + b.eval(texts(".finding .id")+"[1]"))
	b.expect(fields, "data.password")
}

func longNotes(b browser) {
	kinds := strings.Fields("Aa Bb Cc Dd Ee Ff Gg Hh Ii Jj")
	note := report.Note{Topic: report.TopicUnlisted, Kinds: kinds, Message: "Not searched: " + strings.Join(kinds, ", ") + "."}
	r := scenario.Fleet()
	for i := range r.Clusters {
		r.Clusters[i].Scope.Notes = []report.Note{note}
	}
	b.visit(r, "section=gaps")
	b.expect(seen("#notes li")+`.filter(text => text.includes("Aa"))`, "eu, us: "+note.Message)
	b.choose("cluster", "eu")
	b.expect(seen("#notes li")+`.filter(text => text.includes("Jj")).length`, 1)
}

func attachedToSeveral(b browser) {
	r := scenario.Scan("prod", "app", "db", "quiet")
	r.Releases = append(r.Releases, scenario.Release("prod", "tools", "ci"))
	r.Releases[3].Labels = &report.Labels{"team": "tools"}
	for _, release := range []report.Release{r.Releases[0], r.Releases[1], r.Releases[3]} {
		f := scenario.Edit(release, report.High, "")
		f.Type, f.AttachedTo = report.TypeAttached, f.Resource
		f.Resource = &report.Resource{APIVersion: "rbac.authorization.k8s.io/v1", Kind: "ClusterRoleBinding", Name: "all"}
		r.Findings = append(r.Findings, f)
	}
	r.ByRelease(func() {})
	r.Settle()

	b.open(r)
	b.expect(texts(".finding .place"), "acts on 3 releases")
	b.expect(texts(".finding dd")+"[0]", "shop/app, shop/db, tools/ci")
	b.expect(texts("#releases .counts"), "1 high,1 high,1 high,")
	for address, want := range map[string]string{"release=db": "shop/db", "namespace=tools": "tools/ci", "label=team=tools": "tools/ci"} {
		b.visit(r, address)
		b.expect(texts(".release h2, #releases .name"), want+","+want)
	}
	b.visit(r, "release=quiet")
	b.expect(severities, "")
}

func eventsAndOutcomes(b browser) {
	r := scenario.Nightly()
	r.History[2].Outcome = report.Adopted
	r.Events = append(r.Events, report.Event{
		Type: report.RolledBack, Cluster: "prod", Release: r.Releases[0].Ref(), Revision: 3, Known: true,
		Time: scenario.Night.AddDate(0, -2, 0), User: "ana", Impersonator: "bo",
	})
	b.open(r)
	b.expect(texts("#events .badge"), "uninstalled,new,upgraded,new,rolled back")
	b.expect(texts("#events .user"), "by ana (impersonated by bo)")
	b.expect(texts("#history .ending")+"[2]", "adopted 2026-12-05")
}

func agesAndScanTimes(b browser) {
	b.visit(scenario.Nightly(), "baseline=new-or-changed")
	b.expect(texts(".finding .age"), "first seen in this scan,3 days old")

	r := scenario.Fleet()
	r.Clusters[2].ScannedAt = scenario.Night.Add(-26 * time.Hour)
	b.open(r)
	b.expect(seen("#scans li"),
		"eu scanned 2026-12-25 01:00 UTC,eu scanned 2026-12-25 02:00 UTC,us scanned 2026-12-24 00:00 UTC, incomplete")
	b.choose("cluster", "us")
	b.expect(seen("#scans b"), "us")
}

func chart(b browser) {
	r := scenario.Nightly()
	accepted := r.History[0]
	accepted.ID = "accepted"
	accepted.IgnoredBy = &report.Waiver{Rule: "rules.yaml:2", Reason: "it was never open"}
	r.History = append(r.History, accepted)
	b.open(r)
	b.expect(texts("#reading"), "0 at first, 10 at most, 9 now")
	b.expect(texts("#plot .x span"), "2026-10-26,2026-12-25")

	// The one finding of bank stood for the last 3 of 60 days.
	b.choose("namespace", "bank")
	b.expect(texts("#reading"), "0 at first, 1 at most, 0 now")
	b.expect(`document.querySelector("path.high").getAttribute("d")`, "M0 1000H0.0V1000.0H921.5V0.0H970.0V1000.0H1000V1000Z")

	b.open(scenario.Drifted())
	b.expect(texts("#plot"), "Scan with --baseline to keep a history, and the age of each finding.")
}

func whiteSpace(b browser) {
	r := scenario.Clean()
	value := scenario.Edit(r.Releases[0], report.High, "data.a")
	value.Expected = json.RawMessage(`"a b"`)
	value.Actual = json.RawMessage(`"a  b "`)
	diff := scenario.Edit(r.Releases[0], report.Low, "data.b")
	diff.Diff = "@@ -1,2 +1,2 @@\n-  x\n-old word\n+\tx\n+new word  \n"
	r.Findings = []report.Finding{value, diff}
	r.Settle()

	b.open(r)
	b.click("#expand")
	b.expect(texts(".actual mark"), "  , ")
	b.expect(texts(".actual"), `"a  b "`)
	b.expect(texts(".diff mark"), `  ,\t,  `)
	b.expect(seen(".space-note")+".length", 1)
	b.expect(`[...document.querySelectorAll(".space")]
		.every(e => e.offsetWidth > 4 && getComputedStyle(e).backgroundImage != "none")`, true)
}
