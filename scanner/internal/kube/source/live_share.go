package source

import "net/http"

// Share wraps the transport of another client of the same server, such as Helm's. Its requests then keep to this client's limits, and
// are sent again if a gateway turns them away without a Retry-After. client-go does so only with one.
func (c *Live) Share(next http.RoundTripper) http.RoundTripper { return shared{client: c, next: next} }

type shared struct {
	client *Live
	next   http.RoundTripper
}

func (s shared) RoundTrip(outgoing *http.Request) (response *http.Response, err error) {
	ctx := outgoing.Context()
	send := func() (reply, error) { //nolint:unparam // limits.do takes this form
		if response != nil {
			_ = response.Body.Close()
		}
		response, err = s.next.RoundTrip(outgoing) //nolint:bodyclose // the next attempt or the caller does
		if err == nil && isTurnedAway(response) {
			return reply{status: response.StatusCode}, nil
		}
		return reply{}, nil // any other end is the other client's to judge
	}

	// The log gets no path, since a template can look up an object by a name that it takes from a secret value.
	_ = s.client.retry(ctx, &request{}, func() (reply, error) { return s.client.limits.do(ctx, s.client.link.isNear.Load(), send) })
	if response == nil && err == nil {
		return nil, ctx.Err()
	}
	return response, err
}

func isTurnedAway(response *http.Response) bool {
	isBusy := response.StatusCode == http.StatusTooManyRequests || response.StatusCode == http.StatusServiceUnavailable
	return isBusy && response.Header.Get("Retry-After") == ""
}
