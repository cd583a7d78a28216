package cli

import (
	"fmt"
	"os"
	"strconv"
	"strings"

	"k8s.io/client-go/tools/clientcmd"

	"github.com/driftscan/driftscan/report"
)

// pluginNamespace returns Helm's current namespace when driftscan runs as its plugin, and else "". Helm swallows -n
// before a plugin sees it.
func pluginNamespace() string {
	if os.Getenv("HELM_PLUGIN_DIR") == "" {
		return ""
	}
	return os.Getenv("HELM_NAMESPACE")
}

func helmStorage() (report.Storage, error) {
	switch driver := os.Getenv("HELM_DRIVER"); strings.ToLower(driver) {
	case "", "secret", "secrets":
		return report.StorageSecret, nil
	case "configmap", "configmaps":
		return report.StorageConfigMap, nil
	case "sql":
		return report.StorageSQL, nil
	default:
		return "", fmt.Errorf("HELM_DRIVER=%s is not supported: driftscan reads releases from Secrets, ConfigMaps and SQL; unset it to scan the first two", driver)
	}
}

// helmDatabase returns the connection string of Helm's SQL driver. It has no flag, since it holds a password.
func helmDatabase() string { return os.Getenv("HELM_DRIVER_SQL_CONNECTION_STRING") }

// helmOverrides reads the HELM_KUBE* variables, which are also how Helm passes its --kube-* flags to a plugin.
func helmOverrides() clientcmd.ConfigOverrides {
	var o clientcmd.ConfigOverrides
	o.AuthInfo.Token = os.Getenv("HELM_KUBETOKEN")
	o.AuthInfo.Impersonate = os.Getenv("HELM_KUBEASUSER")
	if groups := strings.Trim(os.Getenv("HELM_KUBEASGROUPS"), ", "); groups != "" {
		o.AuthInfo.ImpersonateGroups = strings.Split(groups, ",")
	}
	o.ClusterInfo.Server = os.Getenv("HELM_KUBEAPISERVER")
	o.ClusterInfo.CertificateAuthority = os.Getenv("HELM_KUBECAFILE")
	o.ClusterInfo.TLSServerName = os.Getenv("HELM_KUBETLS_SERVER_NAME")
	o.ClusterInfo.InsecureSkipTLSVerify, _ = strconv.ParseBool(os.Getenv("HELM_KUBEINSECURE_SKIP_TLS_VERIFY"))
	return o
}
