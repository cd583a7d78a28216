package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/driftscan/driftscan/internal/helmflag"
)

// This file lays out the help, and refuses wrong usage in messages that name the next step.

// commonFlags holds, by command, the few flags that most users need. Its help lists them first, and the others by flagGroups.
var commonFlags = map[string]string{
	"scan":    "namespace kube-context desired output fail-on baseline show-commands",
	"report":  "output namespace min-severity baseline send show-commands",
	"adopt":   "namespace values desired finding kube-context",
	"preview": "namespace values set desired sync output fail-on kube-context",
	"values":  "namespace values revision all kube-context",
}

// flagGroups holds the title and the flags of each group. A flag that is in none is listed under "Other".
var flagGroups = [][2]string{
	{"Scope", "all-namespaces exclude-namespace exclude-release selector release cluster target"},
	{"Cluster", "kubeconfig all-contexts shard cluster-name from argocd-context argocd-from argocd-destination"},
	{"Values", "set set-string set-file set-json set-literal reuse-values reset-values reset-then-reuse-values"},
	{"Upgrade", "create-namespace helm-version server-side force force-replace force-conflicts take-ownership skip-crds " +
		"skip-schema-validation post-renderer post-renderer-args"},
	{"Output", "output send report-url show-info show-ignored context sarif-locations metric-label suppress " +
		"suppress-output-line-regex strip-trailing-cr find-renames no-hooks include-tests"},
	{"Exit code", "fail-on fail-after fail-on-empty detailed-exitcode"},
	{"History", "audit-log keep-history mask-history rebuilt"},
	{"Rule and secret", "rules redact show-secrets show-secrets-decoded"},
	{"Chart", "download-charts version devel repo username password pass-credentials ca-file cert-file key-file " +
		"insecure-skip-tls-verify plain-http"},
	{"Request", "concurrency qps timeout"},
}

// groupedUsage is the usage function of a command in commonFlags.
func groupedUsage(cmd *cobra.Command) error {
	cmd.Printf("Usage:\n  %s\n\nExamples:\n%s\n", cmd.UseLine(), cmd.Example)

	var all []string
	cmd.Flags().VisitAll(func(flag *pflag.Flag) { all = append(all, flag.Name) })
	isListed := map[string]bool{}
	for _, group := range slices.Concat([][2]string{{"Common", commonFlags[cmd.Name()]}}, flagGroups, [][2]string{{"Other", strings.Join(all, " ")}}) {
		flags := &pflag.FlagSet{}
		for name := range strings.FieldsSeq(group[1]) {
			if flag := cmd.Flag(name); flag != nil && !isListed[name] {
				flags.AddFlag(flag)
				isListed[name] = true
			}
		}
		if flags.HasAvailableFlags() {
			cmd.Printf("\n%s flags:\n%s", group[0], flags.FlagUsages())
		}
	}
	return nil
}

func showHelp(cmd *cobra.Command, _ []string) error {
	return cmd.Help()
}

// subcommandOnly is the Args of a command that only groups others. Any argument is then an unknown command.
func subcommandOnly(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}

	cmd.SuggestionsMinimumDistance = 2
	if near := cmd.SuggestionsFor(args[0]); len(near) > 0 {
		return fmt.Errorf("unknown command %q; did you mean %q?", args[0], near[0])
	}
	return fmt.Errorf("unknown command %q; see `%s --help`", args[0], cmd.CommandPath())
}

// withUsage returns one of Cobra's checks of the arguments, with an error that shows the command's usage line.
func withUsage(check cobra.PositionalArgs) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if err := check(cmd, args); err != nil {
			return fmt.Errorf("wrong number of arguments; the usage is `%s`", cmd.UseLine())
		}
		return nil
	}
}

// adviseOnFlagError adds the next step to an error from parsing the flags.
func adviseOnFlagError(cmd *cobra.Command, err error) error {
	// To kubectl, --context names a cluster. Here it is the context of a diff.
	if strings.Contains(err.Error(), `"--context"`) {
		return errors.New("--context takes a number of lines; name a cluster with --kube-context")
	}
	if variable := helmflag.Variables[strings.TrimPrefix(err.Error(), "unknown flag: --")]; variable != "" {
		return fmt.Errorf("%w; set %s, as you can for Helm", err, variable)
	}
	return fmt.Errorf("%w; see `%s --help`", err, cmd.CommandPath())
}

// neverEmptyFlags holds the flags that say what is scanned, or against what. If an empty value counted as none, a shell
// variable that is not set would silently change that.
var neverEmptyFlags = []string{
	"from", "kubeconfig", "kube-context", "cluster-name", "baseline", "selector", "desired", "finding", "audit-log", "cluster",
	"argocd-context", "argocd-from", "argocd-destination",
}

// refuseEmptyFlags returns an error if the command was given one of neverEmptyFlags with an empty value.
func refuseEmptyFlags(cmd *cobra.Command, _ []string) error {
	for _, name := range neverEmptyFlags {
		if !cmd.Flags().Changed(name) {
			continue
		}

		values, err := cmd.Flags().GetStringArray(name)
		if err != nil {
			values = []string{cmd.Flag(name).Value.String()}
		}
		if len(values) == 0 || slices.Contains(values, "") {
			return emptyFlagError(name)
		}
	}
	return nil
}

func emptyFlagError(name string) error {
	return fmt.Errorf("--%s is empty; give it a value, or leave it out", name)
}

// completeWith has the shell complete a flag's value from the given words.
func completeWith(cmd *cobra.Command, flag string, words ...string) {
	complete := cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp)
	_ = cmd.RegisterFlagCompletionFunc(flag, complete) // it fails only for an unknown flag, or the second time
}
