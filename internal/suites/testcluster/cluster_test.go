package testcluster_test

import (
	"bufio"
	"fmt"
	"net"
	"net/url"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/driftscan/driftscan/internal/suites/testcluster"
)

func TestUsersHaveTheirGrantsAndAreAudited(t *testing.T) {
	cluster := testcluster.Shared(t)
	for _, helm := range []testcluster.Helm{testcluster.Helm3, testcluster.Helm4} {
		cluster.Install(t, helm, string(helm), "app", "{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}}")
	}
	tenant := cluster.User(t, "tenant", testcluster.Grant{Namespace: "helm3", Rules: []rbacv1.PolicyRule{
		{Verbs: []string{"get"}, APIGroups: []string{""}, Resources: []string{"configmaps"}},
	}})
	for _, try := range []struct {
		kubeconfig, command string
		allowed             bool
	}{
		{cluster.Reader, "get -n helm4 configmap/settings", true},
		{cluster.Reader, "delete -n helm4 configmap/settings", false},
		{tenant, "get -n helm3 configmap/settings", true},
		{tenant, "get -n helm4 configmap/settings", false},
	} {
		_, err := cluster.TryShell(t, "kubectl "+try.command, "KUBECONFIG="+try.kubeconfig)
		isForbidden := err != nil && strings.Contains(err.Error(), "Forbidden")
		switch {
		case try.allowed && err != nil:
			t.Errorf("%+v: %v", try, err)
		case !try.allowed && !isForbidden:
			t.Errorf("%+v: want it forbidden, got %v", try, err)
		}
	}

	isDelete := func(r testcluster.Request) bool { return r.Verb == "delete" }
	if !slices.ContainsFunc(cluster.Requests(t, "reader"), isDelete) ||
		slices.ContainsFunc(cluster.Requests(t, "tenant"), isDelete) {
		t.Error("the audit log does not show the delete as the reader's alone")
	}
}

// TestServersDieWithAKilledTest runs itself as a child process, which starts a control plane and is then killed.
func TestServersDieWithAKilledTest(t *testing.T) {
	if os.Getenv("BE_KILLED") != "" {
		fmt.Println(testcluster.Start(t).Config.Host)
		time.Sleep(time.Minute)
		return
	}

	victim := exec.CommandContext(t.Context(), os.Args[0], "-test.run", "^"+t.Name()+"$",
		fmt.Sprint("-test.short=", testing.Short()))
	victim.Env = append(os.Environ(), "BE_KILLED=1", "TMPDIR="+t.TempDir())
	stdout, err := victim.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	if err := victim.Start(); err != nil {
		t.Fatal(err)
	}

	line, _ := bufio.NewReader(stdout).ReadString('\n')
	_ = victim.Process.Kill()
	_ = victim.Wait()
	if line == "PASS\n" {
		t.Skip("no control plane can be started here")
	}

	server, err := url.Parse(strings.TrimSpace(line))
	if err != nil || server.Hostname() != "127.0.0.1" {
		t.Fatalf("the test printed %q, not a loopback address", line)
	}

	for range 300 {
		conn, err := net.Dial("tcp", server.Host)
		if err != nil {
			return
		}
		_ = conn.Close()
		time.Sleep(100 * time.Millisecond)
	}
	t.Errorf("%s still listens", server)
}
