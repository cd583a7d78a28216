package faulttest

import (
	"io"
	"log"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync"
	"testing"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/client-go/util/cert"

	"github.com/driftscan/driftscan/internal/suites/testcluster"
)

// call is one request on its way through a proxy.
type call struct {
	http.ResponseWriter
	*http.Request
	// attempt counts the requests for this URL so far, from 1.
	attempt int
	proxy   *proxy
}

// proxy stands on loopback between driftscan and an API server. Like that server, it speaks TLS.
type proxy struct {
	kubeconfig string
	server     *httptest.Server
	upstream   http.Handler

	mutex    sync.Mutex
	attempts map[string]int
}

// proxy starts a proxy that hands each request to handle. A request that is passed on is made as the reader.
func (w *world) proxy(t *testing.T, handle func(call)) *proxy {
	t.Helper()
	return proxyAs(t, w.Reader, handle)
}

// proxyAs is proxy for the user of any kubeconfig.
func proxyAs(t *testing.T, kubeconfig string, handle func(call)) *proxy {
	t.Helper()
	config, err := clientcmd.BuildConfigFromFlags("", kubeconfig)
	must(t, err)
	transport, err := rest.TransportFor(config)
	must(t, err)
	target, err := url.Parse(config.Host)
	must(t, err)
	return startProxy(t, &httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) {
			r.SetURL(target)
			r.Out.Header.Del("Accept-Encoding") // the tests edit replies
		},
		Transport: transport, ErrorLog: silent,
	}, handle)
}

var silent = log.New(io.Discard, "", 0)

// startProxy starts a proxy that ends with the test. upstream can be nil if handle passes nothing on.
func startProxy(t *testing.T, upstream http.Handler, handle func(call)) *proxy {
	t.Helper()
	p := &proxy{upstream: upstream, attempts: map[string]int{}}
	p.server = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		p.mutex.Lock()
		p.attempts[r.RequestURI]++
		attempt := p.attempts[r.RequestURI]
		p.mutex.Unlock()
		handle(call{ResponseWriter: w, Request: r, attempt: attempt, proxy: p})
	}))
	p.server.EnableHTTP2 = true
	p.server.Config.ErrorLog = silent
	p.server.StartTLS()
	t.Cleanup(p.server.Close)

	authority, err := cert.EncodeCertificates(p.server.Certificate())
	must(t, err)
	p.kubeconfig = writeKubeconfig(t, testcluster.Context, map[string]access{
		testcluster.Context: {&api.Cluster{Server: p.server.URL, CertificateAuthorityData: authority},
			&api.AuthInfo{Token: "unchecked"}},
	})
	return p
}

// seen returns how often each URL was asked for.
func (p *proxy) seen() map[string]int {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return maps.Clone(p.attempts)
}

// count returns how many requests there were for the URLs that match.
func (p *proxy) count(matches func(uri string) bool) int {
	total := 0
	for uri, attempts := range p.seen() {
		if matches(uri) {
			total += attempts
		}
	}
	return total
}

// uriWith returns a filter for count that matches the URLs that contain part.
func uriWith(part string) func(string) bool {
	return func(uri string) bool { return strings.Contains(uri, part) }
}

// uriHas reports whether the request's path and query contain part.
func (c call) uriHas(part string) bool {
	return strings.Contains(c.RequestURI, part)
}

// pass lets the API server answer.
func (c call) pass() {
	c.proxy.upstream.ServeHTTP(c.ResponseWriter, c.Request)
}

// fetch returns the server's reply without passing it on.
func (c call) fetch() *httptest.ResponseRecorder {
	reply := httptest.NewRecorder()
	c.proxy.upstream.ServeHTTP(reply, c.Request)
	return reply
}

// reply answers in place of the API server.
func (c call) reply(status int, body []byte) {
	c.WriteHeader(status)
	_, _ = c.ResponseWriter.Write(body) // the client may have left
}

// hang never answers.
func (c call) hang() {
	<-c.Context().Done()
}
