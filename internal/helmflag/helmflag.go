// Package helmflag lists the flags of `helm upgrade`, in Helm 3 and Helm 4, that change nothing of what is deployed.
package helmflag

import (
	"slices"
	"strings"
)

// Switches take no value, or only one after an equals sign. Options take one.
var (
	Switches = strings.Fields(`install wait wait-for-jobs atomic rollback-on-failure cleanup-on-fail recreate-pods create-namespace
		debug hide-notes render-subchart-notes dependency-update disable-openapi-validation`)
	Options = strings.Fields(`timeout history-max description labels output color colour burst-limit qps content-cache`)
)

// Shorthands holds the letter of each of those that has one.
var Shorthands = map[string]string{"install": "i", "labels": "l", "output": "o"}

// Variables holds the flags that say how Helm reaches a cluster or a repository, each with the environment variable that does the same.
var Variables = map[string]string{
	"kube-as-user":                  "HELM_KUBEASUSER",
	"kube-as-group":                 "HELM_KUBEASGROUPS",
	"kube-ca-file":                  "HELM_KUBECAFILE",
	"kube-token":                    "HELM_KUBETOKEN",
	"kube-insecure-skip-tls-verify": "HELM_KUBEINSECURE_SKIP_TLS_VERIFY",
	"kube-tls-server-name":          "HELM_KUBETLS_SERVER_NAME",
	"registry-config":               "HELM_REGISTRY_CONFIG",
	"repository-cache":              "HELM_REPOSITORY_CACHE",
	"repository-config":             "HELM_REPOSITORY_CONFIG",
}

// IsHarmless reports whether a flag, given without its dashes, is one of all these.
func IsHarmless(name string) bool {
	return slices.Contains(Switches, name) || slices.Contains(Options, name) || Variables[name] != ""
}
