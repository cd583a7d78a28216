package cli

import (
	"fmt"
	"os"
	"strings"

	helmcli "helm.sh/helm/v3/pkg/cli"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/driftscan/driftscan/report"
)

// This file reads Helm's environment variables, so that driftscan looks where Helm would. Helm defines them in
// https://github.com/helm/helm/blob/v3.22.1/pkg/cli/environment.go.
//
// They are also the only way in which a plugin learns of -n, --kubeconfig and the --kube-* flags, since Helm takes those
// out of its arguments. See manuallyProcessArgs in https://github.com/helm/helm/blob/v3.22.1/cmd/helm/load_plugins.go.

func helmContext() string {
	return os.Getenv("HELM_KUBECONTEXT")
}

func helmNamespace() string {
	return os.Getenv("HELM_NAMESPACE")
}

// pluginNamespace returns Helm's current namespace if driftscan runs as its plugin, and otherwise "". Helm always sets
// one, so a plugin cannot tell whether -n was given.
func pluginNamespace() string {
	if os.Getenv("HELM_PLUGIN_DIR") == "" {
		return ""
	}
	return helmNamespace()
}

// helmStorage returns where HELM_DRIVER says that the records are. The names are those of Configuration.Init in
// https://github.com/helm/helm/blob/v3.22.1/pkg/action/action.go.
func helmStorage() (report.Storage, error) {
	driver := os.Getenv("HELM_DRIVER")
	switch strings.ToLower(driver) {
	case "", "secret", "secrets":
		return report.StorageSecret, nil
	case "configmap", "configmaps":
		return report.StorageConfigMap, nil
	case "sql":
		return report.StorageSQL, nil
	default:
		return "", fmt.Errorf("HELM_DRIVER=%s is not supported: driftscan reads releases from Secrets, ConfigMaps and SQL; "+
			"unset it to scan the first two", driver)
	}
}

// helmSQLConnection returns the connection string of Helm's SQL driver. It has no flag, since it holds a password.
func helmSQLConnection() string {
	return os.Getenv("HELM_DRIVER_SQL_CONNECTION_STRING")
}

// helmOverrides returns what the HELM_KUBE* variables change about a context's server and user.
func helmOverrides() clientcmd.ConfigOverrides {
	env := helmcli.New()
	return clientcmd.ConfigOverrides{
		AuthInfo: api.AuthInfo{Token: env.KubeToken, Impersonate: env.KubeAsUser, ImpersonateGroups: env.KubeAsGroups},
		ClusterInfo: api.Cluster{
			Server:                env.KubeAPIServer,
			CertificateAuthority:  env.KubeCaFile,
			TLSServerName:         env.KubeTLSServerName,
			InsecureSkipTLSVerify: env.KubeInsecureSkipTLSVerify,
		},
	}
}
