package preview_test

import (
	"context"
	"net/http"
	"strings"
	"testing"

	"github.com/driftscan/driftscan/scanner/internal/fixture"
	"github.com/driftscan/driftscan/scanner/preview"
	"github.com/driftscan/driftscan/scanner/preview/result"
)

// helm4 asks for Helm 4, which installs server-side.
var helm4 = preview.Options{HelmVersion: 4}

func TestWhichRevisionHelmStartsFrom(t *testing.T) {
	safe := documents{settings("mode: safe")}
	fast := documents{settings("mode: fast")}
	check(t, map[string]history{
		"the deployed one, after a failure": {
			deployed: safe, later: []fixture.Record{{Revision: 2, Status: "failed", Objects: fast}}, chart: fast,
			want: lines{"changed ConfigMap/settings data.mode", "warning: Revision 2 is failed, so Helm upgrades from revision 1"},
		},
		"none while an upgrade is pending": {
			deployed: safe, later: []fixture.Record{{Revision: 2, Status: "pending-upgrade", Objects: safe}}, chart: safe,
			want: lines{"refused as pending", "no change"},
		},
		"none after an uninstall": {
			later: []fixture.Record{{Status: "uninstalled", Objects: safe}}, chart: safe,
			want: lines{"added ConfigMap/settings"},
		},
	})
}

func TestWhichHelmIsFollowed(t *testing.T) {
	empty := documents{}
	failedUnderHelm4 := []fixture.Record{{Revision: 2, Status: "failed", ApplyMethod: "ssa"}}

	for name, c := range map[string]struct {
		history
		helm   int
		method result.Method
	}{
		"an install":              {history{}, 3, result.ClientSide},
		"an install with Helm 4":  {history{options: helm4}, 4, result.ServerSide},
		"forced conflicts":        {history{options: preview.Options{ForceConflicts: true}}, 4, result.ServerSide},
		"after Helm 3":            {history{deployed: empty}, 3, result.ClientSide},
		"Helm 4 after Helm 3":     {history{deployed: empty, options: helm4}, 4, result.ClientSide},
		"after Helm 4's patches":  {history{deployed: empty, method: "csa"}, 4, result.ClientSide},
		"after Helm 4's apply":    {history{deployed: empty, method: "ssa"}, 4, result.ServerSide},
		"after a failure of that": {history{deployed: empty, later: failedUnderHelm4}, 4, result.ServerSide},
		"back to Helm 3": {
			history{deployed: empty, method: "ssa", options: preview.Options{HelmVersion: 3}}, 3, result.ClientSide,
		},
	} {
		t.Run(name, func(t *testing.T) {
			if found := c.preview(t); found.Helm != c.helm || found.Apply != c.method {
				t.Errorf("got Helm %d %s, want Helm %d %s", found.Helm, found.Apply, c.helm, c.method)
			}
		})
	}
}

func TestAnInterruptedPreviewHasNoResult(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	options := history{chart: documents{widget("size: 1")}}.play(t)

	// By the time of this request, only the plan is left to notice.
	options.Config.Wrap(func(next http.RoundTripper) http.RoundTripper {
		return interrupter{next: next, at: "/widgets", cancel: cancel}
	})
	if found, err := preview.Upgrade(ctx, options); found != nil || err == nil || !strings.Contains(err.Error(), "interrupted") {
		t.Errorf("got %+v and the error %v", found, err)
	}
}

// interrupter cancels a context at the first request whose path has a part.
type interrupter struct {
	next   http.RoundTripper
	at     string
	cancel context.CancelFunc
}

func (i interrupter) RoundTrip(request *http.Request) (*http.Response, error) {
	if strings.Contains(request.URL.Path, i.at) {
		i.cancel()
	}
	return i.next.RoundTrip(request)
}
