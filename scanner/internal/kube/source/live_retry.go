package source

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/driftscan/driftscan/report"
)

const (
	maxAttempts = 5
	// maxThrottledAttempts holds for a server that answers 429, and so asks to be tried again.
	maxThrottledAttempts = 10
	firstPause           = 200 * time.Millisecond
	longestPause         = 30 * time.Second
	// After maxGivenUp requests in a row have failed for good, the server is down, and the rest get one attempt each.
	maxGivenUp = 8
)

var (
	// errExpired says that the server no longer holds the list that a continue token points into.
	errExpired = errors.New("the list expired")
	errGarbled = errors.New("its reply was cut short, or is not that of a Kubernetes API server")
	// ErrNoRoute marks a 404 that is not Kubernetes' own word that something does not exist. Gateways send it too.
	ErrNoRoute = errors.New("check the gateway or proxy in front of the API server")
)

// get sends a request until it succeeds or has used up its attempts, and hands the reply to parse. A reply that does not
// parse was cut short, and is fetched again like after any other fault.
func (c *Live) get(ctx context.Context, r request, parse func([]byte) error) error {
	return c.retry(ctx, &r, func() (reply, error) { return c.attempt(ctx, r, parse) })
}

// retry calls send, which makes one attempt at a request, until that succeeds or the attempts are used up.
func (c *Live) retry(ctx context.Context, r *request, send func() (reply, error)) error {
	for attempt := 1; ; attempt++ {
		reply, err := send()
		if err == nil && reply.status == http.StatusOK {
			c.givenUp.Store(0)
			return nil
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}

		r.buffer = nil // an attempt that was given up on may still write to it
		allowed := reply.attemptsAllowed(*r, err)
		if attempt >= allowed || c.givenUp.Load() >= maxGivenUp {
			if allowed > 1 {
				c.givenUp.Add(1)
			}
			return c.describeFailure(*r, reply, err)
		}

		if attempt == 1 {
			c.limits.failing.Add(1)
			defer c.limits.failing.Add(-1)
		}
		pause := firstPause << (attempt - 1)
		pause = min(max(pause+rand.N(pause/4), reply.retryAfter), longestPause)
		// The log has the code and not the message, which can quote a credential plugin.
		cause := CodeOf(c.describeFailure(*r, reply, err))
		c.log.Debug("retry", "get", r.String(), "cause", cause, "attempt", attempt+1, "after", pause.Round(time.Millisecond))
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return ctx.Err()
		}

		if attempt == 1 {
			if err := c.limits.retries.Acquire(ctx, 1); err != nil {
				return err
			}
			defer c.limits.retries.Release(1)
		}
		if c.givenUp.Load() >= maxGivenUp {
			return c.describeFailure(*r, reply, err)
		}
	}
}

// attemptsAllowed returns how often a request that fails in this way is sent in all.
func (r reply) attemptsAllowed(sent request, err error) int {
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	switch {
	case untrusted || isCredentialFailure(err) || errors.Is(err, errTooLarge):
		return 1
	case r.status == http.StatusTooManyRequests:
		return maxThrottledAttempts
	case err != nil || r.status >= http.StatusInternalServerError || r.status == http.StatusRequestTimeout:
		return maxAttempts
	case r.status == http.StatusNotFound && !r.isStatus() && !sent.mayLackRoute:
		return maxAttempts
	default:
		return 1
	}
}

// isCredentialFailure reports whether a credential plugin failed. It goes by the text, since client-go gives that error no
// type: see RoundTrip in https://github.com/kubernetes/client-go/blob/v0.37.1/plugin/pkg/client/auth/exec/exec.go.
func isCredentialFailure(err error) bool {
	return err != nil && strings.Contains(err.Error(), "getting credentials")
}

// isStatus reports whether the reply is a Status object, in which an API server words its refusals.
func (r reply) isStatus() bool {
	var status metav1.Status
	return json.Unmarshal(r.body, &status) == nil && status.Kind == "Status"
}

// describeFailure returns the error that a report shows for a request that has failed for good.
func (c *Live) describeFailure(r request, answer reply, err error) error {
	failure := func(code report.Code, format string, args ...any) error {
		return Errorf(code, "could not %s: %s", r.action, fmt.Sprintf(format, args...))
	}

	status := answer.status
	switch {
	case isCredentialFailure(err):
		return failure(report.CodeUnauthorized, "%s; log in to the cluster again", strings.SplitN(err.Error(), "\n", 2)[0])
	case errors.Is(err, errGarbled):
		return failure(report.CodeUnavailable, "%v", err)
	case errors.Is(err, errTooLarge):
		return fmt.Errorf("%w: %w", failure(report.CodeUnavailable, "the server does not keep a page below %d MiB", r.maxBytes>>20), err)
	case err != nil:
		return failure(report.CodeUnreachable, "the server at %s is unreachable (%v); check the kubeconfig and the network", c.base.Host, err)
	case status == http.StatusNotFound && answer.isStatus():
		return fmt.Errorf("could not %s: %w", r.action, ErrNotFound)
	case status == http.StatusNotFound:
		return fmt.Errorf("%w; %w", failure(report.CodeUnavailable, "the answer was a 404 that does not say what is not found"), ErrNoRoute)
	case status == http.StatusGone:
		return fmt.Errorf("%w: %w", failure(report.CodeUnavailable, "try again later"), errExpired)
	case status == http.StatusUnauthorized:
		return failure(report.CodeUnauthorized, "the server refused the credentials; log in to the cluster again")
	case status == http.StatusForbidden:
		return failure(report.CodeForbidden, "forbidden; grant %s", r.grant)
	default:
		return failure(report.CodeUnavailable, "the server answered %d %s; check that this API is healthy", status, http.StatusText(status))
	}
}
