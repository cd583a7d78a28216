package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/preview"
)

// targetFlags are those that preview and values share.
type targetFlags struct {
	namespace, kubeconfig, context string
	values                         preview.Values
	formats                        []string
	rules                          ruleFlags
	display                        displayFlags
	verbose                        verboseFlag

	// knownFormats is set by register.
	knownFormats []string
	// outputs is set by resolve.
	outputs []output
}

func (f *targetFlags) register(cmd *cobra.Command, formats []string) {
	f.knownFormats = formats
	flags, v := cmd.Flags(), &f.values
	flags.SortFlags = false
	flags.StringVarP(&f.namespace, "namespace", "n", "", "the release's `namespace` (default: HELM_NAMESPACE, or the context's)")
	flags.StringSliceVarP(&v.ValueFiles, "values", "f", nil, "values `file` or URL, or - for standard input (repeatable)")
	flags.StringArrayVar(&v.Values, "set", nil, "set `key=value`, as in Helm (repeatable)")
	flags.StringArrayVar(&v.StringValues, "set-string", nil, "set `key=text` (repeatable)")
	flags.StringArrayVar(&v.FileValues, "set-file", nil, "set `key=path` to the file's content (repeatable)")
	flags.StringArrayVar(&v.JSONValues, "set-json", nil, "set `key=json` (repeatable)")
	flags.StringArrayVar(&v.LiteralValues, "set-literal", nil, "set `key=text`, commas and all (repeatable)")
	flags.StringArrayVarP(&f.formats, "output", "o", []string{"text"}, "`FORMAT[=FILE]` to write: "+alternatives(formats)+" (repeatable)")
	f.display.register(cmd)
	f.rules.register(cmd)
	flags.StringVar(&f.kubeconfig, "kubeconfig", "", "kubeconfig `file`, in place of KUBECONFIG")
	flags.StringVar(&f.context, "kube-context", "", "kubeconfig `context` to use")
	f.verbose.register(cmd)
}

// inputs returns the files that the flags name.
func (f *targetFlags) inputs() []input {
	inputs := slices.Concat(f.rules.inputs(), kubeconfigInputs(f.kubeconfig), inputsAs("a values file", f.values.ValueFiles...))
	for _, flag := range f.values.FileValues {
		for assignment := range strings.SplitSeq(flag, ",") {
			_, path, _ := strings.Cut(assignment, "=")
			inputs = append(inputs, input{path: path, role: "a file of --set-file"})
		}
	}
	return inputs
}

func (f *targetFlags) resolve(cmd *cobra.Command, release string, more ...input) (target preview.Target, err error) {
	// An unset shell variable must not send the command to whichever cluster or namespace is current.
	for _, name := range []string{"namespace", "kube-context"} {
		if flag := cmd.Flags().Lookup(name); flag.Changed && flag.Value.String() == "" {
			return target, fmt.Errorf("--%s is empty; give it a value, or leave it out", name)
		}
	}
	target = preview.Target{DiffContext: &f.display.context, Log: f.verbose.logger(cmd)}
	target.Secrets, err = f.display.secrets()
	if err != nil {
		return target, err
	}
	if f.outputs, err = parseResultOutputs(f.formats, f.knownFormats, f.display.isUnmasked()); err != nil {
		return target, err
	}
	if err := refuseReplacing(cmd, f.outputs, append(f.inputs(), more...)); err != nil {
		return target, err
	}
	if target.Storage, err = helmStorage(); err != nil {
		return target, err
	}
	target.SQLConnection = helmDatabase()
	if target.Rules, err = f.rules.load(cmd); err != nil {
		return target, err
	}
	config, err := loadKubeconfig(f.kubeconfig)
	if err != nil {
		return target, err
	}
	target.Context = cmp.Or(f.context, os.Getenv("HELM_KUBECONTEXT"), config.CurrentContext)
	if err := config.refuseUnknown(target.Context); err != nil {
		return target, err
	}
	if target.Config, err = config.restConfig(target.Context); errors.Is(err, errNoKubeconfig) {
		err = errors.New("found no kubeconfig with a current context; set KUBECONFIG, or give --kubeconfig or --kube-context")
	}
	target.Release = report.ReleaseRef{Name: release, Namespace: cmp.Or(f.namespace, os.Getenv("HELM_NAMESPACE"))}
	if err == nil && target.Release.Namespace == "" {
		target.Release.Namespace, _, err = config.client(target.Context).Namespace()
	}
	return target, err
}
