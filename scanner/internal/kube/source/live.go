package source

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"
	"k8s.io/client-go/rest"

	"github.com/driftscan/driftscan/internal/parallel"
	"github.com/driftscan/driftscan/internal/version"
)

// The files live*.go read from an API server. All requests go through one function, exchange, which sends only GET. The
// client bounds how many are open and how fast they begin, pages every list, and tries again after a passing fault. It
// caches discovery and schemas, and no object.

// An API server gives up on a request after a minute.
const requestTimeout = 70 * time.Second

// LiveOptions bound what a Live asks of a server.
type LiveOptions struct {
	// Concurrency is how many requests may be open at once.
	Concurrency int
	// QPS is how many requests may begin in a second.
	QPS float64
	// PageBytes is the size that a page of a list should have. Zero stands for MaxPageBytes.
	PageBytes int
	// Log is told of each request and retry.
	Log *slog.Logger
}

// Live is a Source.
type Live struct {
	link      *link
	base      *url.URL
	limits    *limits
	pageBytes int
	log       *slog.Logger
	// givenUp counts the requests that used up their attempts since the server last gave a proper answer.
	givenUp atomic.Int32
	// serverTime is the Date of the latest reply that had one.
	serverTime atomic.Pointer[time.Time]

	discovery discovery
}

// NewLive returns a client for a server. It sends no request.
func NewLive(config *rest.Config, options LiveOptions) (*Live, error) {
	config = rest.CopyConfig(config)
	config.UserAgent = "driftscan/" + version.String()

	link, err := newLink(config)
	if err != nil {
		return nil, err
	}
	base, _, err := rest.DefaultServerUrlFor(config)
	if err != nil {
		return nil, err
	}

	return &Live{
		link: link,
		base: base,
		limits: &limits{
			usual:     newLimit(options.Concurrency, options.QPS, max(1, int(options.QPS))),
			busy:      newLimit(busyConcurrency, busyQPS, 1),
			nearSlots: int64(options.Concurrency / parallel.ForCPU(options.Concurrency)),
			retries:   semaphore.NewWeighted(busyConcurrency),
			large:     semaphore.NewWeighted(int64(parallel.ForCPU(options.Concurrency))),
		},
		pageBytes: min(cmp.Or(options.PageBytes, MaxPageBytes), MaxPageBytes),
		log:       options.Log,
	}, nil
}

// ServerTime returns what the server's clock showed at its latest reply, to the second. It reports false if no reply has
// told. The times in objects and in the audit log come from that clock, and the local one can be minutes away from it.
func (c *Live) ServerTime() (time.Time, bool) {
	at := c.serverTime.Load()
	return *cmp.Or(at, new(time.Time)), at != nil
}

// request is a GET that may be sent several times.
type request struct {
	path   []string
	query  url.Values
	accept string
	// action completes "could not ...", and grant "grant ...".
	action, grant string
	// mayLackRoute says that an API server itself can answer with a bare 404, which is then not tried again.
	mayLackRoute bool
	// buffer is what the reply is read into. It spares the copying that a growing one does.
	buffer []byte
	// reusesBuffer says that nothing points into a page once it is parsed, so the next can take its place.
	reusesBuffer bool
	// maxBytes, unless it is zero, is the size at which the reply is abandoned with errTooLarge.
	maxBytes int
}

// String returns the request as the log shows it. That leaves out the server's address, which can hold credentials.
func (r request) String() string {
	var terms []string
	for _, key := range []string{"labelSelector", "fieldSelector", "limit"} {
		if r.query.Has(key) {
			terms = append(terms, key+"="+r.query.Get(key))
		}
	}
	if r.query.Has("continue") {
		terms = append(terms, "continue")
	}
	return strings.TrimSuffix("/"+strings.Join(r.path, "/")+"?"+strings.Join(terms, "&"), "?")
}

// reply is what the server answered to one attempt.
type reply struct {
	status     int
	retryAfter time.Duration
	body       []byte
}

var (
	errSilent   = errors.New("no answer came from it, or from the credential plugin")
	errTooLarge = errors.New("its reply is too large")
)

// attempt sends a request once the limits allow it, and hands a reply of 200 to parse.
func (c *Live) attempt(ctx context.Context, r request, parse func([]byte) error) (reply, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()

	answer, err := c.limits.do(ctx, c.link.isNear.Load(), func() (reply, error) {
		defer time.AfterFunc(requestTimeout, cancel).Stop()
		return c.send(ctx, r)
	})
	if err == nil && answer.status == http.StatusOK && parse(answer.body) != nil {
		err = errGarbled
	}
	return answer, err
}

// send is exchange, but returns as soon as ctx ends.
func (c *Live) send(ctx context.Context, r request) (reply, error) {
	// The exchange runs on a goroutine of its own, because a credential plugin runs inside it and heeds no context: see
	// refreshCredsLocked in https://github.com/kubernetes/client-go/blob/v0.37.1/plugin/pkg/client/auth/exec/exec.go.
	started := time.Now()
	var answer reply
	done := make(chan error, 1)
	go func() {
		var err error
		answer, err = c.exchange(ctx, r)
		done <- err
	}()

	select {
	case err := <-done:
		took := time.Since(started).Round(time.Millisecond)
		c.log.Debug("request", "get", r.String(), "status", answer.status, "bytes", len(answer.body), "took", took)
		return answer, err
	case <-ctx.Done():
		c.log.Debug("request abandoned", "get", r.String())
		return reply{}, errSilent
	}
}

// exchange sends a request, and reads the whole reply.
func (c *Live) exchange(ctx context.Context, r request) (reply, error) {
	target := *c.base
	target.Path = strings.TrimSuffix(target.Path, "/") + "/" + strings.Join(r.path, "/")
	target.RawQuery = r.query.Encode()
	outgoing, err := http.NewRequestWithContext(ctx, http.MethodGet, target.String(), nil)
	if err != nil {
		return reply{}, err
	}
	outgoing.Header.Set("Accept", r.accept)

	response, err := c.link.do(outgoing)
	if err != nil {
		return reply{}, errors.Unwrap(err) // without the URL that net/http wraps it in
	}
	defer func() { _ = response.Body.Close() }()

	if date, err := http.ParseTime(response.Header.Get("Date")); err == nil {
		c.serverTime.Store(&date)
	}

	body, err := c.readBody(ctx, response, r)
	seconds, _ := strconv.Atoi(response.Header.Get("Retry-After")) // without the header, the usual pause holds
	return reply{status: response.StatusCode, retryAfter: time.Duration(seconds) * time.Second, body: body}, err
}

// readBody reads a reply into the request's buffer, up to its limit.
func (c *Live) readBody(ctx context.Context, response *http.Response, r request) ([]byte, error) {
	from, err := contentOf(response)
	if err != nil {
		return nil, err
	}
	if r.maxBytes > 0 {
		from = io.LimitReader(from, int64(r.maxBytes))
	}

	body := bytes.NewBuffer(r.buffer[:0])
	_, err = body.ReadFrom(io.LimitReader(from, largeReplyBytes))
	if err == nil && body.Len() == largeReplyBytes {
		if err = c.limits.holdLarge(ctx); err == nil {
			_, err = body.ReadFrom(from)
		}
	}
	if r.maxBytes > 0 && body.Len() == r.maxBytes {
		return nil, errTooLarge
	}
	return body.Bytes(), err
}
