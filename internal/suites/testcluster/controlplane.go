package testcluster

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/util/version"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"
)

// controlPlane is the folder of an etcd and a kube-apiserver. It holds all that it takes to use them, so that a test in
// another process can do so too.
type controlPlane string

// servers are the programs of a control plane.
var servers = []string{"etcd", "kube-apiserver"}

func init() {
	// Without a logger, envtest prints a stack trace.
	ctrllog.SetLogger(logr.Discard())
}

func (p controlPlane) path(name string) string { return filepath.Join(string(p), name) }

func (p controlPlane) adminKubeconfig() string { return p.path("admin.kubeconfig") }

func (p controlPlane) auditLog() string { return p.path("audit.log") }

// start starts the servers in the folder, which must be empty, and returns the function that stops them.
func (p controlPlane) start() (stop func() error, err error) {
	log, err := os.Create(p.path("servers.log"))
	if err != nil {
		return nil, err
	}
	defer log.Close() // the servers have their own copies

	environment, err := p.prepare(log)
	if err != nil {
		return nil, err
	}

	admin, err := environment.Start()
	if err == nil {
		err = writeKubeconfig(p.adminKubeconfig(), "admin", admin)
	}
	if err != nil {
		// A start that failed may have left etcd running.
		return nil, fmt.Errorf("starting the control plane: %w\n%s", errors.Join(err, environment.Stop()), tail(log.Name()))
	}
	return environment.Stop, nil
}

// prepare writes the files that the servers need, and returns how they are to be run.
func (p controlPlane) prepare(log io.Writer) (*envtest.Environment, error) {
	for _, name := range servers {
		program, _ := find(name) // the caller has made sure of it
		if err := writeWrapper(p.path(name), serverWrapper, program); err != nil {
			return nil, err
		}
	}

	apiServer, errServer := p.apiServer(log)
	errPolicy := os.WriteFile(p.path("audit.yaml"), []byte(auditPolicy), 0o600)
	return &envtest.Environment{
		UseExistingCluster:       new(false),
		ControlPlaneStartTimeout: 3 * time.Minute,
		ControlPlaneStopTimeout:  time.Minute,
		ControlPlane: envtest.ControlPlane{
			Etcd:      &envtest.Etcd{Path: p.path("etcd"), DataDir: p.path("data"), Out: log, Err: log},
			APIServer: apiServer,
		},
	}, errors.Join(errServer, errPolicy)
}

// apiServer returns how kube-apiserver is to be run.
func (p controlPlane) apiServer(log io.Writer) (*envtest.APIServer, error) {
	server := &envtest.APIServer{Path: p.path("kube-apiserver"), CertDir: string(p), Out: log, Err: log}
	server.Authn = authority{p}
	flags := server.Configure().
		Set("audit-policy-file", p.path("audit.yaml")).
		Set("audit-log-path", p.auditLog()).
		Set("audit-log-maxsize", "2000").
		// Calls to webhooks and aggregated APIs go to a Service's endpoints, and Services get loopback addresses,
		// so nothing leaves this machine.
		Set("enable-aggregator-routing", "true").
		Set("service-cluster-ip-range", "127.96.0.0/16").
		Set("advertise-address", "127.0.0.1").
		Set("endpoint-reconciler-type", "none").
		// envtest would switch off the plugin that gives each Pod its token, which every real cluster runs.
		Disable("disable-admission-plugins").
		// Otherwise an open watch delays the end by a minute.
		Set("shutdown-watch-termination-grace-period", "1s")

	kubernetes, err := serverVersion()
	if err != nil {
		return nil, err
	}

	// Cases that need a mutation at admission use these policies, which are off by default in 1.34.
	if kubernetes.Minor() == 34 {
		flags.Set("feature-gates", "MutatingAdmissionPolicy=true").
			Set("runtime-config", "admissionregistration.k8s.io/v1beta1=true")
	}
	return server, nil
}

// serverVersion asks the kube-apiserver program for its version, which is needed before it starts.
func serverVersion() (*version.Version, error) {
	program, _ := find("kube-apiserver") // without it, the command fails
	out, err := output(exec.Command(program, "--version"))
	if err != nil {
		return nil, err
	}
	return version.ParseGeneric(strings.TrimPrefix(strings.TrimSpace(out), "Kubernetes "))
}

// tail returns the end of a log, for a failure's message.
func tail(path string) []byte {
	data, _ := os.ReadFile(path) // the failure is worth telling without it
	return data[max(0, len(data)-4000):]
}
