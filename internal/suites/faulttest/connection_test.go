package faulttest

import (
	"net/http"
	"os"
	"strings"
	"testing"

	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/driftscan/driftscan/internal/suites/expect"
)

// testConnection tries each way to name a cluster and log in to it, and each way for that to fail.
func (w *world) testConnection(t *testing.T) {
	reader := accessOf(t, w.Reader)
	w.Shell(t, `kubectl -n default create serviceaccount scanner
		kubectl create clusterrole scanner --verb get,list --resource '*.*'
		kubectl create clusterrolebinding scanner --clusterrole scanner --serviceaccount default:scanner --group scanners
		eventually kubectl auth can-i list secrets -A --as system:serviceaccount:default:scanner`)
	token := strings.TrimSpace(w.Kubectl(t, "-n", "default", "create", "token", "scanner"))
	single := func(a access) string { return writeKubeconfig(t, "only", map[string]access{"only": a}) }
	anonymous := single(access{reader.cluster, &api.AuthInfo{Token: "expired"}})
	untrusting := single(access{&api.Cluster{Server: reader.cluster.Server}, reader.user})
	authority := writeFile(t, "ca.crt", string(reader.cluster.CertificateAuthorityData))
	list := anonymous + string(os.PathListSeparator) + "absent" + string(os.PathListSeparator) + w.Reader
	withPlugin := single(access{reader.cluster, plugin(
		`echo '{"apiVersion": "client.authentication.k8s.io/v1", "kind": "ExecCredential", "status": {"token": "` + token +
			`"}}'`)})
	byEnvironment := []string{"HELM_KUBEAPISERVER=" + reader.cluster.Server, "HELM_KUBETOKEN=" + token,
		"HELM_KUBECAFILE=" + authority}
	uid := w.Kubectl(t, "get", "namespace", "kube-system", "-o", "jsonpath={.metadata.uid}")

	for name, c := range map[string]struct {
		env                       []string
		kubeconfig, args, cluster string
	}{
		"a context in a later file of KUBECONFIG": {nil, list, "--kube-context test", "test"},
		"--kubeconfig over KUBECONFIG":            {nil, anonymous, "--kubeconfig " + w.Reader, "test"},
		"--cluster-name":                          {nil, w.Reader, "--cluster-name prod", "prod"},
		"a credential plugin":                     {nil, withPlugin, "", "only"},
		"HELM_KUBECONTEXT":                        {[]string{"HELM_KUBECONTEXT=test"}, list, "", "test"},
		"--kube-context over HELM_KUBECONTEXT":    {[]string{"HELM_KUBECONTEXT=only"}, list, "--kube-context test", "test"},
		"HELM_KUBETOKEN":                          {[]string{"HELM_KUBETOKEN=" + token}, anonymous, "", "only"},
		"HELM_KUBECAFILE":                         {[]string{"HELM_KUBECAFILE=" + authority}, untrusting, "", "only"},
		"HELM_KUBEINSECURE_SKIP_TLS_VERIFY":       {[]string{"HELM_KUBEINSECURE_SKIP_TLS_VERIFY=true"}, untrusting, "", "only"},
		"HELM_KUBEASUSER with HELM_KUBEASGROUPS": {
			[]string{"HELM_KUBEASUSER=nobody", "HELM_KUBEASGROUPS=a,scanners"}, w.Admin, "", "test",
		},
		"HELM_KUBEAPISERVER with no kubeconfig": {byEnvironment, "", "", "cluster-" + uid[:8]},
	} {
		t.Run(name, func(t *testing.T) {
			r := reportOf(t, exitDrift, scanWith(t, c.env, c.kubeconfig, strings.Fields(c.args)...))
			expect.SameItems(t, "clusters", clusters(r), c.cluster)
			expect.SameItems(t, "findings", findings(r), allDrift...)
		})
	}

	notKubernetes := startProxy(t, nil, status(http.StatusNotFound)).kubeconfig
	for name, c := range map[string]struct {
		env, kubeconfig string
		phrases         []string
	}{
		"the first file of KUBECONFIG names the context": {"", list, []string{"refused the credentials", "log in"}},
		"an unknown authority":                           {"", untrusting, []string{"certificate", "kubeconfig"}},
		"HELM_KUBETLS_SERVER_NAME": {
			"HELM_KUBETLS_SERVER_NAME=other.test", w.Reader, []string{"other.test"},
		},
		"HELM_KUBEASUSER": {
			"HELM_KUBEASUSER=nobody", w.Admin, []string{"grant list on secrets"},
		},
		"a credential plugin that fails": {
			"", single(access{reader.cluster, plugin("exit 1")}), []string{"log in"},
		},
		"a closed port": {
			"", single(closedPort(t)), []string{"unreachable", "check the kubeconfig"},
		},
		"a server that is not Kubernetes": {"", notKubernetes, []string{"not that of a Kubernetes API server"}},
	} {
		t.Run(name, func(t *testing.T) { wantFailure(t, scanWith(t, strings.Fields(c.env), c.kubeconfig), c.phrases...) })
	}

	t.Run("as a Helm plugin", func(t *testing.T) {
		env := []string{"HELM_PLUGIN_DIR=" + t.TempDir(), "HELM_NAMESPACE=shop"}
		expect.SameItems(t, "findings", findings(reportOf(t, exitDrift, scanWith(t, env, w.Reader))), webImage)
		expect.SameItems(t, "findings with -A", findings(reportOf(t, exitDrift, scanWith(t, env, w.Reader, "-A"))), allDrift...)
	})
}
