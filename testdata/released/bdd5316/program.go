// This program uses each name that the release's docs/library.md shows. It is compiled, and never run.
package main

import (
	"context"
	"io"
	"log/slog"
	"time"

	"k8s.io/client-go/rest"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/report/html"
	"github.com/driftscan/driftscan/report/markdown"
	"github.com/driftscan/driftscan/report/prometheus"
	"github.com/driftscan/driftscan/report/sarif"
	"github.com/driftscan/driftscan/report/slack"
	"github.com/driftscan/driftscan/report/text"
	"github.com/driftscan/driftscan/rules"
	"github.com/driftscan/driftscan/scanner"
	"github.com/driftscan/driftscan/scanner/preview"
)

var (
	ctx     context.Context
	in      io.Reader
	out     io.Writer
	err     error
	flag    bool
	words   []string
	content []byte
	set     *rules.Set
	desired *scanner.Desired
	r       *report.Report
	release = report.ReleaseRef{Namespace: "shop", Name: "web"}
)

func main() {
	set = rules.Builtin()
	set, err = rules.Load("a.yaml", "b.yaml")
	set, err = rules.Parse("a.yaml", content)
	content, err = rules.Suggest(r)
	words = append(set.Warnings(), set.List()[0].ID)
	set.IgnoreStale(r, true)

	desired, err = scanner.ReadDesired(in, "helmfile.yaml")
	desired, err = scanner.DesiredRelease(release, scanner.Chart{Reference: "./chart"}, "values.yaml")
	options := scanner.Options{
		Clusters: []scanner.Cluster{
			{Name: "demo", Path: "demo"},
			{Name: "prod", Config: rest.InClusterConfig, SQLConnection: "postgres://"},
		},
		Namespaces: words,
		Storage:    report.StorageSQL,
		Rules:      set,
		Desired:    desired,
		Baseline:   r,
		Log:        slog.Default(),
	}
	r, err = scanner.Scan(ctx, options)
	adoption, _ := scanner.Adopt(ctx, options, "3f9c2a7d41b8e605")
	_ = adoption.Patch
	scanner.Mask(r, set, scanner.RedactStrict)

	finding := r.Findings[0]
	flag = r.Complete && finding.Severity.Rank() >= report.High.Rank() && r.Fails(report.Low)
	words = []string{r.Errors[0].Message, finding.Check, finding.Release.String()}

	r, err = report.Read(in)
	r, err = report.Merge(r, r)
	r.ApplyBaseline(r)
	r.Forget(time.Hour)
	r.Findings = r.Overdue(report.High, time.Hour)
	r.Narrow(report.Narrowing{Namespaces: words})
	r.Settle()

	err = r.WriteJSON(out)
	err = text.Write(out, r, text.Options{})
	for _, write := range []func(io.Writer, *report.Report) error{sarif.Write, html.Write, markdown.Write, slack.Write} {
		err = write(out, r)
	}
	err = prometheus.Write(out, r)

	target := preview.Target{Config: &rest.Config{}, Release: release}
	one, _ := preview.Upgrade(ctx, preview.Options{Target: target, Chart: preview.Chart{Reference: "./chart"}})
	all, _ := preview.UpgradeAll(ctx, preview.Options{Target: target}, desired, "web")
	values, _ := preview.CompareValues(ctx, preview.ValuesOptions{Target: target})
	flag = one.Changed || all.Changed || values.Changed
}
