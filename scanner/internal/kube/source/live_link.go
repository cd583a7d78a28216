package source

import (
	"io"
	"net/http"
	"net/http/httptrace"
	"sync/atomic"
	"time"

	"github.com/klauspost/compress/gzip"
	"k8s.io/client-go/rest"
)

// nearLatency is the time within which a near server begins its quickest reply.
const nearLatency = 10 * time.Millisecond

// link carries requests to a server in the way that suits its distance. A server is distant until it has answered quickly.
//
// To a distant server, time goes into round trips and bytes. So many requests share one connection of HTTP/2, and replies are
// compressed. Beside the server, time goes into the processors of both sides. Compression would triple that, and large replies
// cost less on a few connections of HTTP/1.1 than in the small frames of HTTP/2.
type link struct {
	near, distant *http.Client
	isNear        atomic.Bool
	// compresses is false if the kubeconfig forbids compression.
	compresses bool
}

// newLink returns the link to a server. It sends no request.
func newLink(config *rest.Config) (*link, error) {
	l := &link{compresses: !config.DisableCompression}
	config = rest.CopyConfig(config)
	config.DisableCompression = true

	var err error
	if l.distant, err = rest.HTTPClientFor(config); err != nil {
		return nil, err
	}
	if len(config.NextProtos) == 0 {
		config.NextProtos = []string{"http/1.1"}
	}
	l.near, err = rest.HTTPClientFor(config)
	return l, err
}

// do sends a request, and learns from it whether the server is near.
func (l *link) do(request *http.Request) (*http.Response, error) {
	if l.isNear.Load() {
		return l.near.Do(request)
	}
	if l.compresses {
		request.Header.Set("Accept-Encoding", "gzip")
	}

	// The time counts from the connection on, since a handshake or a credential plugin says nothing of the distance.
	var connected time.Time
	trace := &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connected = time.Now() }}
	response, err := l.distant.Do(request.WithContext(httptrace.WithClientTrace(request.Context(), trace)))
	// An error can come from a proxy on the way.
	if err == nil && response.StatusCode == http.StatusOK && time.Since(connected) < nearLatency {
		l.isNear.Store(true)
	}
	return response, err
}

// contentOf returns the body of a reply, unpacked.
func contentOf(response *http.Response) (io.Reader, error) {
	if response.Header.Get("Content-Encoding") == "gzip" {
		return gzip.NewReader(response.Body)
	}
	return response.Body, nil
}
