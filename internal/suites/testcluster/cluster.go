package testcluster

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/util/version"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"
)

// Cluster is a running etcd and kube-apiserver. Its methods may be called from parallel tests.
type Cluster struct {
	// Admin and Reader are the paths of kubeconfigs. The user "reader" may get and list everything, and no more.
	Admin, Reader string
	// Config and Client act as the admin.
	Config *rest.Config
	Client kubernetes.Interface
	// Version is the API server's.
	Version *version.Version

	dir          string
	controlPlane *envtest.Environment
	// signing is held while a user is added, since envtest numbers its certificates without a lock.
	signing sync.Mutex
}

func init() {
	// Without a logger, envtest prints a stack trace.
	ctrllog.SetLogger(logr.Discard())
}

// Start starts a control plane that is stopped when the test ends. Under -short it skips the test.
func Start(t testing.TB) *Cluster {
	t.Helper()
	if testing.Short() {
		t.Skip("needs a control plane, which -short leaves out")
	}

	c := &Cluster{dir: t.TempDir(), Version: serverVersion(t)}
	c.fillBin(t)
	c.startControlPlane(t)

	client, err := kubernetes.NewForConfig(c.Config)
	must(t, err)
	c.Client = client
	c.Admin = c.writeKubeconfig(t, "admin", c.Config)
	c.Reader = c.User(t, "reader", onEverything("get", "list"))
	return c
}

// startControlPlane starts etcd and kube-apiserver, and sets c.Config.
func (c *Cluster) startControlPlane(t testing.TB) {
	t.Helper()
	log := c.logFile(t, "control-plane")
	c.controlPlane = &envtest.Environment{
		UseExistingCluster:       new(false),
		ControlPlaneStartTimeout: 3 * time.Minute,
		ControlPlaneStopTimeout:  time.Minute,
		ControlPlane: envtest.ControlPlane{
			Etcd:      &envtest.Etcd{Path: c.serverProgram(t, "etcd"), DataDir: t.TempDir(), Out: log, Err: log},
			APIServer: c.apiServer(t, log),
		},
	}

	config, err := c.controlPlane.Start()
	// A start that failed may have left etcd running.
	t.Cleanup(func() {
		if err := c.controlPlane.Stop(); err != nil {
			t.Errorf("stopping the control plane: %v", err)
		}
	})
	if err != nil {
		t.Fatalf("starting the control plane: %v\n%s", err, tail(t, log.Name()))
	}
	c.Config = config
}

// apiServer returns how kube-apiserver is to be run.
func (c *Cluster) apiServer(t testing.TB, log *os.File) *envtest.APIServer {
	must(t, os.WriteFile(c.path("audit.yaml"), []byte(auditPolicy), 0o600))

	server := &envtest.APIServer{Path: c.serverProgram(t, "kube-apiserver"), CertDir: c.dir, Out: log, Err: log}
	flags := server.Configure().
		Set("audit-policy-file", c.path("audit.yaml")).
		Set("audit-log-path", c.AuditLog()).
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

	// Cases that need a mutation at admission use these policies, which are off by default in 1.34.
	if c.Version.Minor() == 34 {
		flags.Set("feature-gates", "MutatingAdmissionPolicy=true").
			Set("runtime-config", "admissionregistration.k8s.io/v1beta1=true")
	}
	return server
}

// StartControllers adds kube-controller-manager, which is stopped when the test ends. Without it nothing scales,
// binds, aggregates or collects garbage, and a namespace has no default ServiceAccount.
func (c *Cluster) StartControllers(t testing.TB) {
	t.Helper()
	must(t, os.WriteFile(c.path("ca.crt"), c.Config.CAData, 0o600))
	log := c.logFile(t, "controllers")

	cmd := exec.CommandContext(t.Context(), c.serverProgram(t, "kube-controller-manager"),
		"--kubeconfig", c.Admin, "--secure-port", "0", "--leader-elect=false",
		"--service-account-private-key-file", c.path("sa-signer.key"), "--root-ca-file", c.path("ca.crt"),
		"--flex-volume-plugin-dir", c.path("flex"), "--kube-api-qps", "200", "--kube-api-burst", "400")
	cmd.Stdout = log
	cmd.Stderr = log
	must(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() }) // the end of the test's context has killed it

	if _, err := c.TryShell(t, "eventually kubectl -n default get serviceaccount default"); err != nil {
		t.Fatalf("the controllers did not start: %v\n%s", err, tail(t, log.Name()))
	}
}

// serverVersion asks the kube-apiserver program for its version, which is needed before it starts.
func serverVersion(t testing.TB) *version.Version {
	t.Helper()
	out, err := exec.CommandContext(t.Context(), Program(t, "kube-apiserver"), "--version").Output()
	must(t, err)
	parsed, err := version.ParseGeneric(strings.TrimPrefix(strings.TrimSpace(string(out)), "Kubernetes "))
	must(t, err)
	return parsed
}

// path returns the path of a file in the cluster's temporary folder.
func (c *Cluster) path(names ...string) string {
	return filepath.Join(c.dir, filepath.Join(names...))
}

// logFile creates the file for a server's output.
func (c *Cluster) logFile(t testing.TB, name string) *os.File {
	file, err := os.Create(c.path(name + ".log"))
	must(t, err)
	t.Cleanup(func() { _ = file.Close() })
	return file
}

// tail returns the end of a file, for a failure's message.
func tail(t testing.TB, path string) []byte {
	data, err := os.ReadFile(path)
	must(t, err)
	return data[max(0, len(data)-4000):]
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
