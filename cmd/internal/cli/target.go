package cli

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/driftscan/driftscan/scanner"
	"github.com/driftscan/driftscan/scanner/preview"
)

// targetFlags are those that preview and values share: where the release is, the values to compare it with, and how to
// show the result.
type targetFlags struct {
	namespace  string
	kubeconfig string
	context    string
	values     preview.Values
	outputs    []string
	rules      ruleFlags
	display    displayFlags
	verbose    verboseFlag

	concurrency int
	qps         float64

	// formats holds those that the command has.
	formats []string
}

func (f *targetFlags) register(cmd *cobra.Command, formats []string) {
	f.formats = formats
	flags := cmd.Flags()
	flags.SortFlags = false
	v := &f.values

	flags.StringVarP(&f.namespace, "namespace", "n", "",
		"the release's `namespace` (default: HELM_NAMESPACE, or the context's)")
	flags.StringSliceVarP(&v.ValueFiles, "values", "f", nil, "values `file` or URL, or - for standard input (repeatable)")
	flags.StringArrayVar(&v.Values, "set", nil, "set `key=value`, as in Helm (repeatable)")
	flags.StringArrayVar(&v.StringValues, "set-string", nil, "set `key=text` (repeatable)")
	flags.StringArrayVar(&v.FileValues, "set-file", nil, "set `key=path` to the file's content (repeatable)")
	flags.StringArrayVar(&v.JSONValues, "set-json", nil, "set `key=json` (repeatable)")
	flags.StringArrayVar(&v.LiteralValues, "set-literal", nil, "set `key=text`, commas and all (repeatable)")

	flags.StringArrayVarP(&f.outputs, "output", "o", []string{"text"},
		"`FORMAT[=FILE]` to write: "+joinWithOr(formats)+" (repeatable)")
	f.display.register(cmd)
	f.rules.register(cmd)

	flags.StringVar(&f.kubeconfig, "kubeconfig", "", "kubeconfig `file`, in place of KUBECONFIG")
	flags.StringVar(&f.context, "kube-context", "", "kubeconfig `context` to use")
	flags.IntVar(&f.concurrency, "concurrency", scanner.DefaultConcurrency, "most requests open at once")
	flags.Float64Var(&f.qps, "qps", scanner.DefaultQPS, "most requests a second")
	f.verbose.register(cmd)
}

// inputs returns the files that the flags name.
func (f *targetFlags) inputs() []input {
	inputs := slices.Concat(f.rules.inputs(), kubeconfigInputs(f.kubeconfig), inputsAs("a values file", f.values.ValueFiles...))

	// One --set-file can hold several assignments: a=a.txt,b=b.txt.
	for _, flag := range f.values.FileValues {
		for assignment := range strings.SplitSeq(flag, ",") {
			_, path, _ := strings.Cut(assignment, "=")
			inputs = append(inputs, input{path: path, role: "a file of --set-file"})
		}
	}
	return inputs
}

// resolve checks the flags, and returns the release to work on and the outputs to write. moreInputs holds the files that
// the command reads besides those that these flags name.
func (f *targetFlags) resolve(cmd *cobra.Command, release string, moreInputs ...input) (preview.Target, []output, error) {
	ref, err := oneRelease(release, f.namespace)
	if err != nil {
		return preview.Target{}, nil, err
	}
	target := preview.Target{
		Release:       ref,
		DiffContext:   &f.display.context,
		SQLConnection: helmSQLConnection(),
		Concurrency:   f.concurrency,
		QPS:           f.qps,
		Log:           f.verbose.logger(cmd),
	}
	if f.concurrency < 1 || f.qps <= 0 {
		return target, nil, errors.New("--concurrency and --qps must be above 0")
	}

	// An unset shell variable must not send the command to whichever namespace is current. refuseEmptyFlags has seen
	// to the context.
	if cmd.Flags().Changed("namespace") && f.namespace == "" {
		return target, nil, emptyFlagError("namespace")
	}

	target.Secrets, err = f.display.secrets()
	if err != nil {
		return target, nil, err
	}

	outputs, err := parseOutputs(f.outputs, f.formats, &historyGuard{})
	if err != nil {
		return target, nil, err
	}
	if err := refuseReplacing(cmd, outputs, append(f.inputs(), moreInputs...)); err != nil {
		return target, nil, err
	}
	if f.display.isUnmasked() {
		for i := range outputs {
			outputs[i].readers = ownerOnly
		}
	}

	target.Storage, err = helmStorage()
	if err != nil {
		return target, nil, err
	}

	target.Rules, err = f.rules.load(cmd)
	if err != nil {
		return target, nil, err
	}
	err = f.setCluster(&target)
	return target, outputs, err
}

// setCluster fills in the target's context, how to reach its cluster, and the release's namespace.
func (f *targetFlags) setCluster(target *preview.Target) error {
	config, err := loadKubeconfig(f.kubeconfig)
	if err != nil {
		return err
	}
	target.Context = cmp.Or(f.context, config.defaultContext())
	if err := config.refuseUnknownContext(target.Context); err != nil {
		return err
	}

	target.Config, err = config.restConfig(target.Context)
	if errors.Is(err, errNoKubeconfig) {
		// That error suggests --from, which these commands do not have.
		return errors.New("found no kubeconfig with a current context; set KUBECONFIG, or give --kubeconfig or --kube-context")
	}
	if err != nil {
		return err
	}

	target.Release.Namespace = cmp.Or(target.Release.Namespace, helmNamespace())
	if target.Release.Namespace == "" {
		target.Release.Namespace, _, err = config.clientConfig(target.Context).Namespace()
	}
	return err
}
