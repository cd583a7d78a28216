package helmfile

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/driftscan/driftscan/internal/display"
	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/internal/helmflag"
	"github.com/driftscan/driftscan/internal/yamltext"
	"github.com/driftscan/driftscan/scanner/internal/desired"
)

// This file reads the flags that helmDefaults passes to `helm upgrade`. Those of syncArgs stand before the entry's values, and
// those of args after them. See flagsForUpgrade in https://github.com/helmfile/helmfile/blob/v1.5.2/pkg/state/state.go

const (
	listSyncArgs = "syncArgs"
	listArgs     = "args"
)

var (
	shortFlags = map[string]string{"-f": "--values", "-n": "--namespace", "-i": "--install", "-o": "--output"}
	readFlags  = slices.Concat(setFlags, strings.Fields(`--values --namespace --kube-context --version --devel --post-renderer --force
		--force-replace --force-conflicts --take-ownership --reset-values --skip-crds --no-hooks --skip-schema-validation
		--plain-http --insecure-skip-tls-verify`))
	// helmfile passes --reset-values unless reuseValues is set, and Helm then ignores the two flags that reuse values.
	harmlessFlags = strings.Fields(`--reuse-values --reset-then-reuse-values --verify --keyring --post-renderer-args --kubeconfig
		--username --password --pass-credentials --ca-file --cert-file --key-file`)
)

// argument is one flag in a list of helmDefaults.
type argument struct{ list, flag, value string }

// arguments holds the flags of syncArgs, and then those of args.
type arguments []argument

// argumentsOf splits the lists as helmfile does: at every space, whatever the quotes. A word after a flag is its value.
// See https://github.com/helmfile/helmfile/blob/v1.5.2/pkg/argparser/args.go
func argumentsOf(defaults defaultsSpec) arguments {
	var all arguments
	add := func(list string, items []string) {
		words := strings.Fields(strings.Join(items, " "))
		for i, word := range words {
			if !strings.HasPrefix(word, "-") {
				continue
			}
			flag, value, hasValue := strings.Cut(word, "=")
			if !hasValue && i+1 < len(words) && !strings.HasPrefix(words[i+1], "-") {
				value = words[i+1]
			}
			all = append(all, argument{list: list, flag: cmp.Or(shortFlags[flag], flag), value: value})
		}
	}
	add(listSyncArgs, defaults.SyncArgs)
	add(listArgs, defaults.Args)
	return all
}

// check returns an error for the first flag that is neither read nor known to be harmless.
func (all arguments) check() error {
	for _, a := range all {
		if !slices.Contains(readFlags, a.flag) && !slices.Contains(harmlessFlags, a.flag) && !helmflag.IsHarmless(strings.TrimPrefix(a.flag, "--")) {
			return fmt.Errorf("driftscan does not read %s in helmDefaults.%s, which may change what helmfile deploys",
				display.ShellWord(a.flag), a.list)
		}
	}
	return nil
}

// in returns the arguments of one list.
func (all arguments) in(list string) arguments {
	return slices.DeleteFunc(slices.Clone(all), func(a argument) bool { return a.list != list })
}

// value returns the last value of a flag.
func (all arguments) value(flag string) string {
	for _, a := range slices.Backward(all) {
		if a.flag == flag {
			return a.value
		}
	}
	return ""
}

// isOn returns what the last of some boolean flags says, or else otherwise.
func (all arguments) isOn(otherwise bool, flags ...string) bool {
	for _, a := range slices.Backward(all) {
		if slices.Contains(flags, a.flag) {
			isOn, _ := strconv.ParseBool(cmp.Or(a.value, "true")) // Helm refuses any other word
			return isOn
		}
	}
	return otherwise
}

// flags returns the flags of the entry's deploy.
func (e *entry) flags() desired.Flags {
	defaults, given := e.document.HelmDefaults, e.arguments
	return desired.Flags{
		Force:           given.isOn(firstGiven(e.Force, defaults.Force), "--force", "--force-replace"),
		ForceConflicts:  given.isOn(firstGiven(e.ForceConflicts, defaults.ForceConflicts), "--force-conflicts"),
		ReuseValues:     firstGiven(e.ReuseValues, defaults.ReuseValues) && !given.isOn(false, "--reset-values"),
		SkipCRDs:        given.isOn(defaults.SkipCRDs, "--skip-crds"),
		NoHooks:         given.isOn(false, "--no-hooks"),
		CreateNamespace: given.isOn(firstGiven(e.CreateNamespace, defaults.CreateNamespace, new(true)), "--create-namespace"),
		// An entry cannot turn these two off.
		TakeOwnership:        given.isOn(e.TakeOwnership || defaults.TakeOwnership, "--take-ownership"),
		SkipSchemaValidation: given.isOn(e.SkipSchemaValidation || defaults.SkipSchemaValidation, "--skip-schema-validation"),
	}
}

// firstGiven returns the first switch that is not nil, or false.
func firstGiven(switches ...*bool) bool {
	first := cmp.Or(switches...)
	return first != nil && *first
}

// layerOfArguments returns a layer without values that stands at a list of helmDefaults. It is every entry's, so no draft edits it.
func (d *document) layerOfArguments(list string) Layer {
	layer := Layer{file: d.file, document: d.index, path: field.Keys("helmDefaults", list), Layer: desired.Layer{IsGenerated: true}, isSetItem: true}
	for _, part := range d.siblings {
		if !d.isBuilt() && yamltext.Find(d.file.parsed().Documents[part.index], layer.path).Depth == len(layer.path) {
			layer.document = part.index
		}
	}
	return layer
}

// readArgumentFiles returns the layers of the --values in a list. Helm reads those files itself.
func (r *reader) readArgumentFiles(e *entry, list string) ([]Layer, error) {
	var layers []Layer
	for _, a := range e.arguments.in(list) {
		if a.flag != "--values" {
			continue
		}
		for path := range strings.SplitSeq(a.value, ",") {
			if isRemote(path) {
				layers = append(layers, Layer{Layer: desired.Layer{Reason: reasonRemote}})
				continue
			}
			ofFile, err := r.readValuesFile(e.document.resolvePath(path))
			if err != nil {
				return nil, err
			}
			layers = append(layers, ofFile...)
		}
	}
	return layers, nil
}
