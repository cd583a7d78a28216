package cli

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"
)

// kubeconfig is the user's merged kubeconfig files, which may be none.
type kubeconfig struct {
	loader *clientcmd.ClientConfigLoadingRules
	*api.Config
}

var errNoKubeconfig = errors.New("found no kubeconfig with a current context; set KUBECONFIG, give --kubeconfig or --kube-context, or scan saved files with --from")

func kubeconfigLoader(path string) *clientcmd.ClientConfigLoadingRules {
	loader := clientcmd.NewDefaultClientConfigLoadingRules()
	loader.ExplicitPath = path
	loader.MigrationRules = nil // a migration would write a file
	return loader
}

func kubeconfigInputs(path string) []input {
	return inputsAs("the kubeconfig", kubeconfigLoader(path).GetLoadingPrecedence()...)
}

func loadKubeconfig(path string) (kubeconfig, error) {
	loader := kubeconfigLoader(path)
	config, err := loader.Load()
	if err != nil {
		return kubeconfig{}, fmt.Errorf("cannot read the kubeconfig: %s; check --kubeconfig and KUBECONFIG", firstLine(err))
	}
	return kubeconfig{loader: loader, Config: config}, nil
}

func firstLine(err error) string {
	line, _, _ := strings.Cut(err.Error(), "\n")
	return line
}

func (k kubeconfig) contextNames() []string { return slices.Sorted(maps.Keys(k.Contexts)) }

func (k kubeconfig) refuseUnknown(context string) error {
	names := k.contextNames()
	switch {
	case context == "" || k.Contexts[context] != nil:
		return nil
	case len(names) == 0:
		return fmt.Errorf("unknown context %q: no kubeconfig was found; set KUBECONFIG or give --kubeconfig", context)
	case len(names) > 8:
		return fmt.Errorf("unknown context %q; `kubectl config get-contexts` lists the known ones", context)
	default:
		return fmt.Errorf("unknown context %q; choose one of %s", context, strings.Join(names, ", "))
	}
}

// client returns the settings for a context. Without one, they are those of the pod that driftscan runs in. There is no
// default server to fall back to.
func (k kubeconfig) client(context string) clientcmd.ClientConfig {
	overrides := helmOverrides()
	overrides.CurrentContext = context
	if context != "" {
		// The deferred loader would take the pod's own cluster in place of a context that is not whole.
		return clientcmd.NewNonInteractiveClientConfig(*k.Config, context, &overrides, k.loader)
	}
	return clientcmd.NewNonInteractiveDeferredLoadingClientConfig(k.loader, &overrides)
}

// namespace returns a context's namespace, in which Helm installs a release that names none. It can be empty.
func (k kubeconfig) namespace(context string) string {
	return cmp.Or(k.Contexts[context], &api.Context{}).Namespace
}

func (k kubeconfig) restConfig(context string) (*rest.Config, error) {
	config, err := k.client(context).ClientConfig()
	switch {
	case err == nil:
		return config, nil
	case context == "" && clientcmd.IsEmptyConfig(err):
		return nil, errNoKubeconfig
	case clientcmd.IsEmptyConfig(err):
		return nil, fmt.Errorf("context %q names no cluster with a server; mend the kubeconfig", context)
	default:
		return nil, fmt.Errorf("%s; mend the kubeconfig", firstLine(err))
	}
}
