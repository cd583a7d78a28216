package helmstore

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strings"
	"testing"

	"github.com/lib/pq"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/kube/source"
)

func TestAnErrorNamesTheNextStepAndQuotesNothing(t *testing.T) {
	const secret = "hunter2"

	for _, test := range []struct {
		name     string
		err      error
		wantCode report.Code
		wantText string
	}{
		{"no TLS", fmt.Errorf("%s: %w", secret, pq.ErrSSLNotSupported), report.CodeUnreachable, "check sslmode"},
		{"network", &net.OpError{Op: "dial", Err: errors.New(secret)}, report.CodeUnreachable, "host and port"},
		{"login", &pq.Error{Code: "28P01", Message: secret}, report.CodeUnauthorized, "user and password"},
		{"no grant", &pq.Error{Code: "42501", Message: secret}, report.CodeForbidden, "grant it CONNECT"},
		{"no table", &pq.Error{Code: "42P01", Message: secret}, report.CodeUnavailable, "lacks Helm's tables"},
		{"another code", &pq.Error{Code: "53300", Message: secret}, report.CodeUnavailable, "53300 (too_many_connections)"},
		{"the driver's own", errors.New(secret), report.CodeUnavailable, "could not be read"},
	} {
		t.Run(test.name, func(t *testing.T) {
			got := translateError(t.Context(), test.err)
			if code := source.CodeOf(got); code != test.wantCode {
				t.Errorf("got the code %q, want %q", code, test.wantCode)
			}
			if !strings.Contains(got.Error(), test.wantText) || strings.Contains(got.Error(), secret) {
				t.Errorf("got %q, want %q and no secret", got, test.wantText)
			}
		})
	}
}

func TestAnEndedContextIsNotBlamedOnTheDatabase(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()

	if got := translateError(ctx, errors.New("bad connection")); !errors.Is(got, context.Canceled) {
		t.Errorf("got %v", got)
	}
}
