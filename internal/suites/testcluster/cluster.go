package testcluster

import (
	"crypto/rand"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/util/version"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
)

// Cluster is one test's access to a running etcd and kube-apiserver. Its methods may be called from parallel subtests.
type Cluster struct {
	// Admin and Reader are the paths of kubeconfigs. The user "reader" may get and list everything, and no more.
	Admin, Reader string
	// Config and Client act as the admin.
	Config *rest.Config
	Client kubernetes.Interface
	// Version is the API server's.
	Version *version.Version

	plane    controlPlane
	isShared bool
	// id tells this test's users from those of the same names that other tests have on the control plane.
	id  string
	dir string
}

// Start starts an empty control plane for this test alone, which is stopped when the test ends. It is for a test that
// scans a whole cluster, or changes how all of it behaves. Any other calls [Shared].
func Start(t testing.TB) *Cluster {
	t.Helper()
	needPrograms(t)
	return join(t, startFor(t))
}

// needPrograms skips the test under -short, or if a program that every cluster needs is missing.
func needPrograms(t testing.TB) {
	t.Helper()
	if testing.Short() {
		t.Skip("needs a control plane, which -short leaves out")
	}
	for _, name := range slices.Concat(servers, []string{"kubectl", string(Helm3), string(Helm4)}) {
		Program(t, name)
	}
}

// startFor starts a control plane that is stopped when the test ends.
func startFor(t testing.TB) controlPlane {
	t.Helper()
	plane := controlPlane(t.TempDir())
	stop, err := plane.start()
	must(t, err)

	t.Cleanup(func() {
		if err := stop(); err != nil {
			t.Errorf("stopping the control plane: %v", err)
		}
	})
	return plane
}

// join gives a test its own programs, kubeconfigs and reader on a control plane.
func join(t testing.TB, plane controlPlane) *Cluster {
	t.Helper()
	c := &Cluster{plane: plane, id: strings.ToLower(rand.Text()[:8]), dir: t.TempDir()}
	c.fillBin(t)

	var err error
	c.Version, err = serverVersion()
	must(t, err)

	c.Config, err = clientcmd.BuildConfigFromFlags("", plane.adminKubeconfig())
	must(t, err)
	c.Config.QPS, c.Config.Burst = 1000, 2000
	c.Client, err = kubernetes.NewForConfig(c.Config)
	must(t, err)

	c.Admin = c.path("admin.kubeconfig")
	must(t, writeKubeconfig(c.Admin, "admin", c.Config))
	c.Reader = c.User(t, "reader", onEverything("get", "list"))
	return c
}

// StartControllers adds kube-controller-manager, which runs until stop or the end of the test. Without it nothing scales,
// binds, aggregates or collects garbage, and a namespace has no default ServiceAccount.
func (c *Cluster) StartControllers(t testing.TB) (stop func()) {
	t.Helper()
	if c.isShared {
		t.Fatal("controllers would act on the objects of other tests; take the cluster from Start, not from Shared")
	}

	must(t, os.WriteFile(c.path("ca.crt"), c.Config.CAData, 0o600))
	log, err := os.Create(c.path("controllers.log"))
	must(t, err)
	defer log.Close() // the program has its own copy

	cmd := exec.CommandContext(t.Context(), c.serverProgram(t, "kube-controller-manager"),
		"--kubeconfig", c.Admin, "--secure-port", "0", "--leader-elect=false",
		"--service-account-private-key-file", c.plane.path("sa-signer.key"), "--root-ca-file", c.path("ca.crt"),
		"--flex-volume-plugin-dir", c.path("flex"), "--kube-api-qps", "200", "--kube-api-burst", "400")
	cmd.Stdout = log
	cmd.Stderr = log
	must(t, cmd.Start())
	stop = func() { _, _ = cmd.Process.Kill(), cmd.Wait() } // it may have ended already
	t.Cleanup(stop)

	if _, err := c.TryShell(t, "eventually kubectl -n default get serviceaccount default"); err != nil {
		t.Fatalf("the controllers did not start: %v\n%s", err, tail(log.Name()))
	}
	return stop
}

// path returns the path of a file in the test's temporary folder for the cluster.
func (c *Cluster) path(names ...string) string {
	return filepath.Join(c.dir, filepath.Join(names...))
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
