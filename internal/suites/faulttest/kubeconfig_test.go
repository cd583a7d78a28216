package faulttest

import (
	"path/filepath"
	"testing"

	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"
)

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
		config.Contexts[name] = &api.Context{Cluster: name, AuthInfo: name}
		config.Clusters[name] = a.cluster
		config.AuthInfos[name] = a.user
	}

	path := filepath.Join(t.TempDir(), "kubeconfig")
	must(t, clientcmd.WriteToFile(*config, path))
	return path
}

// closedPort gives access to a loopback port that was ours a moment ago, and on which nothing listens now.
func closedPort(t *testing.T) access {
	t.Helper()
	p := startProxy(t, nil, call.hang)
	p.server.Close()
	return accessOf(t, p.kubeconfig)
}

// plugin returns a user whose credential plugin is a shell script.
func plugin(script string) *api.AuthInfo {
	return &api.AuthInfo{Exec: &api.ExecConfig{
		APIVersion: "client.authentication.k8s.io/v1", Command: "sh", Args: []string{"-c", script},
		InteractiveMode: api.NeverExecInteractiveMode,
	}}
}
