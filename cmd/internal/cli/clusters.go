package cli

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/client-go/rest"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner"
)

// clusterFlags say which clusters to scan.
type clusterFlags struct {
	kubeconfig, name, from string
	contexts               []string
	allContexts            bool
	shard                  shard
}

func (f *clusterFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.kubeconfig, "kubeconfig", "", "kubeconfig `file`, in place of KUBECONFIG")
	flags.StringArrayVar(&f.contexts, "kube-context", nil, "kubeconfig `context` to scan, or NAME=CONTEXT to name its cluster (repeatable)")
	flags.BoolVar(&f.allContexts, "all-contexts", false, "scan every context of the kubeconfig")
	flags.Var(&f.shard, "shard", "scan only share I of N of the contexts, counting from 0")
	flags.StringVar(&f.name, "cluster-name", "", "the cluster's `name` in the report and in finding ids (default: the context's)")
	flags.StringVar(&f.from, "from", "", "scan saved kubectl output at this `path` (a file, a folder, or - for standard input)")
	_ = cmd.RegisterFlagCompletionFunc("kube-context", func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
		config, err := loadKubeconfig(f.kubeconfig)
		if err != nil {
			return nil, cobra.ShellCompDirectiveError
		}
		return config.contextNames(), cobra.ShellCompDirectiveNoFileComp
	})
}

func (f *clusterFlags) resolve(cmd *cobra.Command) ([]scanner.Cluster, error) {
	switch {
	case f.from != "" && (f.kubeconfig != "" || len(f.contexts) > 0 || f.allContexts || f.shard.Count > 0):
		return nil, errors.New("--from scans files in place of a cluster; leave out --kubeconfig, --kube-context, --all-contexts and --shard")
	case f.from == "-":
		return []scanner.Cluster{{Name: f.name, Stream: standardInput(cmd)}}, nil
	case f.from != "":
		return []scanner.Cluster{{Name: f.name, Path: f.from}}, nil
	}
	config, err := loadKubeconfig(f.kubeconfig)
	if err != nil {
		return nil, err
	}
	clusters, err := f.named(config)
	if err != nil {
		return nil, err
	}
	if overrides := helmOverrides(); len(clusters) > 1 {
		if f.name != "" {
			return nil, errors.New("--cluster-name names one cluster; name several with --kube-context NAME=CONTEXT")
		}
		if overrides.ClusterInfo.Server+overrides.AuthInfo.Token != "" {
			return nil, errors.New("HELM_KUBEAPISERVER and HELM_KUBETOKEN are for one cluster; unset them to scan several")
		}
		if storage, _ := helmStorage(); storage == report.StorageSQL {
			return nil, errors.New("with HELM_DRIVER=sql, the database holds the releases of one cluster; scan each by itself, and merge the reports")
		}
	}
	for i := range clusters {
		context := clusters[i].Context
		clusters[i].Name = cmp.Or(f.name, clusters[i].Name)
		clusters[i].DefaultNamespace = config.namespace(context)
		clusters[i].SQLConnection = helmDatabase()
		clusters[i].Config = func() (*rest.Config, error) { return config.restConfig(context) }
	}
	return slices.DeleteFunc(clusters, func(c scanner.Cluster) bool { return !f.shard.holds(c.Context) }), nil
}

// named returns the clusters with their names and contexts.
func (f *clusterFlags) named(config kubeconfig) (clusters []scanner.Cluster, err error) {
	given := f.contexts
	if len(given) == 0 && !f.allContexts {
		given = []string{cmp.Or(os.Getenv("HELM_KUBECONTEXT"), config.CurrentContext)}
	}
	hasContext := func(context string) bool {
		return slices.ContainsFunc(clusters, func(c scanner.Cluster) bool { return c.Context == context })
	}
	for _, value := range given {
		cluster := scanner.Cluster{Name: value, Context: value}
		// A context's own name can hold an equals sign.
		if name, context, found := strings.Cut(value, "="); found && name != "" && context != "" && config.Contexts[value] == nil {
			cluster = scanner.Cluster{Name: name, Context: context}
		}
		if err := config.refuseUnknown(cluster.Context); err != nil {
			return nil, err
		}
		clusters = append(clusters, cluster)
	}
	if f.allContexts {
		for _, context := range slices.DeleteFunc(config.contextNames(), hasContext) {
			clusters = append(clusters, scanner.Cluster{Name: context, Context: context})
		}
	}
	names := map[string]bool{}
	for _, c := range clusters {
		if names[c.Name] {
			return nil, fmt.Errorf("two clusters are named %q; give each once, or name them apart with --kube-context NAME=CONTEXT", c.Name)
		}
		names[c.Name] = true
	}
	if len(clusters) == 0 {
		return nil, errNoKubeconfig
	}
	return clusters, nil
}

// shard is the value of --shard. The zero value holds every context.
type shard report.Shard

func (s *shard) Set(text string) error {
	index, count, _ := strings.Cut(text, "/")
	var indexErr, countErr error
	s.Index, indexErr = strconv.Atoi(index)
	s.Count, countErr = strconv.Atoi(count)
	if indexErr != nil || countErr != nil || s.Index < 0 || s.Index >= s.Count || s.Count > report.MaxShards {
		return fmt.Errorf("write I/N, with I from 0 to N-1 and N at most %d", report.MaxShards)
	}
	return nil
}

func (s *shard) String() string {
	if s.Count == 0 {
		return ""
	}
	return fmt.Sprintf("%d/%d", s.Index, s.Count)
}

func (*shard) Type() string { return "I/N" }

// holds goes by the context's name alone, so that adding a context moves no other.
func (s *shard) holds(context string) bool {
	sum := sha256.Sum256([]byte(context))
	return s.Count == 0 || int(binary.BigEndian.Uint32(sum[:])>>1)%s.Count == s.Index
}
