package faulttest

import (
	"testing"

	"github.com/driftscan/driftscan/internal/suites/expect"
	"github.com/driftscan/driftscan/report"
)

// testAggregatedAPIDown hands the group of Widgets to a Service that does not exist, as when its pods are gone.
func (w *world) testAggregatedAPIDown(t *testing.T) {
	w.Shell(t, `kubectl patch apiservice v1.example.test --type merge -p '{
			"metadata": {"labels": {"kube-aggregator.kubernetes.io/automanaged": null}},
			"spec": {"service": {"namespace": "default", "name": "absent", "port": 443}, "insecureSkipTLSVerify": true}}'
		kubectl wait apiservice v1.example.test --for condition=Available=false --timeout 2m
		is_down() { ! kubectl get --raw /apis/example.test/v1; }
		eventually is_down`)
	defer w.Kubectl(t, "delete", "apiservice", "v1.example.test")

	r := scan(t, exitIncomplete, w.Reader, "-n", "shop,payments,ops,flux-system")
	expect.SameItems(t, "errors", errorLines(r), "unavailable payments/widgets Widget/widgets")
	expect.Contains(t, errorText(r), "example.test/v1", "503")
	expect.SameItems(t, "findings", findings(r), without(allDrift, widgetSize)...)
	expect.SameItems(t, "incomplete", releasesIn(report.Incomplete, r), "payments/widgets")
	scan(t, exitDrift, w.Reader, "-n", "shop")
}
