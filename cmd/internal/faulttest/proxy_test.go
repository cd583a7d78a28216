package faulttest

import (
	"io"
	"log"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/client-go/util/cert"

	"github.com/driftscan/driftscan/cmd/internal/testcluster"
)

// call is one request on its way through a proxy.
type call struct {
	http.ResponseWriter
	*http.Request
	// attempt counts the requests for this URL so far, from 1.
	attempt int
	proxy   *proxy
}

// proxy stands on loopback between driftscan and an API server, and like that speaks TLS.
type proxy struct {
	kubeconfig string
	server     *httptest.Server
	upstream   http.Handler

	mutex    sync.Mutex
	attempts map[string]int
}

// proxy hands each request to handle, which may pass it on as the reader's.
func (w *world) proxy(t *testing.T, handle func(call)) *proxy {
	t.Helper()
	return proxyAs(t, w.Reader, handle)
}

func proxyAs(t *testing.T, kubeconfig string, handle func(call)) *proxy {
	t.Helper()
	config, err := clientcmd.BuildConfigFromFlags("", kubeconfig)
	must(t, err)
	transport, err := rest.TransportFor(config)
	must(t, err)
	target, err := url.Parse(config.Host)
	must(t, err)
	return serve(t, &httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) { r.SetURL(target) }, Transport: transport, ErrorLog: silent,
	}, handle)
}

var silent = log.New(io.Discard, "", 0)

func serve(t *testing.T, upstream http.Handler, handle func(call)) *proxy {
	t.Helper()
	p := &proxy{upstream: upstream, attempts: map[string]int{}}
	p.server = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		p.mutex.Lock()
		p.attempts[r.RequestURI]++
		attempt := p.attempts[r.RequestURI]
		p.mutex.Unlock()
		handle(call{ResponseWriter: w, Request: r, attempt: attempt, proxy: p})
	}))
	p.server.EnableHTTP2, p.server.Config.ErrorLog = true, silent
	p.server.StartTLS()
	t.Cleanup(p.server.Close)

	authority, err := cert.EncodeCertificates(p.server.Certificate())
	must(t, err)
	p.kubeconfig = writeKubeconfig(t, testcluster.Context, map[string]access{
		testcluster.Context: {&api.Cluster{Server: p.server.URL, CertificateAuthorityData: authority}, &api.AuthInfo{Token: "unchecked"}},
	})
	return p
}

// seen returns how often each URL was asked for.
func (p *proxy) seen() map[string]int {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return maps.Clone(p.attempts)
}

func (p *proxy) count(matches func(uri string) bool) (total int) {
	for uri, attempts := range p.seen() {
		if matches(uri) {
			total += attempts
		}
	}
	return total
}

func holding(part string) func(string) bool {
	return func(uri string) bool { return strings.Contains(uri, part) }
}

func (c call) is(part string) bool { return strings.Contains(c.RequestURI, part) }

func (c call) pass() { c.proxy.upstream.ServeHTTP(c.ResponseWriter, c.Request) }

// fetch returns the server's reply without passing it on.
func (c call) fetch() *httptest.ResponseRecorder {
	reply := httptest.NewRecorder()
	c.proxy.upstream.ServeHTTP(reply, c.Request)
	return reply
}

func (c call) reply(status int, body []byte) {
	c.WriteHeader(status)
	_, _ = c.ResponseWriter.Write(body) // the client may have left
}

// hang never answers.
func (c call) hang() { <-c.Context().Done() }

// access is what a kubeconfig's context stands for.
type access struct {
	cluster *api.Cluster
	user    *api.AuthInfo
}

func accessOf(t *testing.T, kubeconfig string) access {
	t.Helper()
	config, err := clientcmd.LoadFromFile(kubeconfig)
	must(t, err)
	context := config.Contexts[config.CurrentContext]
	return access{config.Clusters[context.Cluster], config.AuthInfos[context.AuthInfo]}
}

func writeKubeconfig(t *testing.T, current string, contexts map[string]access) string {
	t.Helper()
	config := api.NewConfig()
	config.CurrentContext = current
	for name, a := range contexts {
		config.Contexts[name], config.Clusters[name], config.AuthInfos[name] = &api.Context{Cluster: name, AuthInfo: name}, a.cluster, a.user
	}
	path := filepath.Join(t.TempDir(), "kubeconfig")
	must(t, clientcmd.WriteToFile(*config, path))
	return path
}

// closedPort gives access to a loopback port that was ours a moment ago, and on which nothing listens now.
func closedPort(t *testing.T) access {
	t.Helper()
	p := serve(t, nil, call.hang)
	p.server.Close()
	return accessOf(t, p.kubeconfig)
}
