package fleettest

import (
	"net"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"k8s.io/client-go/tools/clientcmd"

	"github.com/driftscan/driftscan/internal/suites/testcluster"
)

// A CI runner's link to its API server.
const (
	roundTrip      = 80 * time.Millisecond
	bytesPerSecond = 50_000_000 / 8
)

// slowKubeconfig returns the reader's kubeconfig for a proxy on loopback that is as slow as that link.
func (f *fleet) slowKubeconfig(t testing.TB) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { _ = listener.Close() })

	config, err := clientcmd.LoadFromFile(f.Reader)
	must(t, err)
	cluster := config.Clusters[testcluster.Context]
	go serveSlowly(listener, strings.TrimSuffix(strings.TrimPrefix(cluster.Server, "https://"), "/"))

	cluster.Server = "https://" + listener.Addr().String()
	path := filepath.Join(t.TempDir(), "kubeconfig")
	must(t, clientcmd.WriteToFile(*config, path))
	return path
}

func serveSlowly(listener net.Listener, address string) {
	var up, down wire
	for {
		client, err := listener.Accept()
		if err != nil {
			return
		}
		go func() {
			defer client.Close()
			time.Sleep(roundTrip) // TCP's handshake
			if server, err := net.Dial("tcp", address); err == nil {
				go down.carry(server, client)
				up.carry(client, server)
			}
		}()
	}
}

// wire is one direction of the link. All connections share its bandwidth.
type wire struct {
	mutex  sync.Mutex
	freeAt time.Time
}

// arrival returns when some bytes that are sent now reach the other end.
func (w *wire) arrival(size int) time.Time {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if now := time.Now(); w.freeAt.Before(now) {
		w.freeAt = now
	}
	w.freeAt = w.freeAt.Add(time.Duration(size) * time.Second / bytesPerSecond)
	return w.freeAt.Add(roundTrip / 2)
}

// carry copies a connection's data until it ends, and then closes the other.
func (w *wire) carry(from, to net.Conn) {
	type packet struct {
		data []byte
		at   time.Time
	}
	inFlight := make(chan packet, 4096)
	go func() {
		defer close(inFlight)
		buffer := make([]byte, 32<<10)
		for {
			n, err := from.Read(buffer)
			if err != nil {
				return
			}
			inFlight <- packet{data: append([]byte(nil), buffer[:n]...), at: w.arrival(n)}
		}
	}()

	defer to.Close()
	for p := range inFlight {
		time.Sleep(time.Until(p.at))
		_, _ = to.Write(p.data) // a client that has gone ends both directions
	}
}
