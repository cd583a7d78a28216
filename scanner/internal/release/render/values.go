package render

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/cli"
	helmvalues "helm.sh/helm/v3/pkg/cli/values"
	"helm.sh/helm/v3/pkg/getter"
	"helm.sh/helm/v3/pkg/strvals"

	"github.com/driftscan/driftscan/internal/textfile"
	"github.com/driftscan/driftscan/internal/yamltext"
	"github.com/driftscan/driftscan/scanner/internal/release/values"
)

// ReadValues merges values files and --set flags in Helm's order. Helm 3 reads only the first document of a file. Helm 4
// reads them all, and takes a whole object for --set-json.
//
// Each SDK's MergeValues does the same, but reads a file of any size:
// https://github.com/helm/helm/blob/v3.22.1/pkg/cli/values/options.go
func ReadValues(options helmvalues.Options, asHelm4 bool) (values.Table, error) {
	if !asHelm4 && slices.ContainsFunc(options.JSONValues, isJSONObject) {
		return nil, errors.New(
			"only Helm 4 takes a whole object for --set-json; give key=json, or preview with --helm-version 4")
	}

	merged := values.Table{}
	for _, name := range options.ValueFiles {
		content, err := readValuesFile(name)
		if err != nil {
			return nil, err
		}
		table, err := sdkOf(asHelm4).parseValues(content)
		if err != nil {
			return nil, fmt.Errorf("failed to parse %s: %w", name, err)
		}
		merged = values.Merge(merged, table)
	}

	if err := applySetFlags(options, merged); err != nil {
		return nil, err
	}
	return merged, nil
}

// applySetFlags writes the values of the --set family into a table.
func applySetFlags(options helmvalues.Options, into values.Table) error {
	readFile := func(name []rune) (any, error) {
		content, err := readValuesFile(string(name))
		return string(content), err
	}

	for _, flag := range []struct {
		name  string
		given []string
		parse func(string, values.Table) error
	}{
		{"--set-json", options.JSONValues, parseJSON},
		{"--set", options.Values, strvals.ParseInto},
		{"--set-string", options.StringValues, strvals.ParseIntoString},
		{"--set-file", options.FileValues, func(text string, into values.Table) error {
			return strvals.ParseIntoFile(text, into, readFile)
		}},
		{"--set-literal", options.LiteralValues, strvals.ParseLiteralInto},
	} {
		for _, text := range flag.given {
			if err := flag.parse(text, into); err != nil {
				return fmt.Errorf("failed parsing %s data: %w", flag.name, err)
			}
		}
	}
	return nil
}

// isJSONObject reports whether a value of --set-json is a whole object, as opposed to key=json.
func isJSONObject(flag string) bool { return strings.HasPrefix(strings.TrimSpace(flag), "{") }

// parseJSON writes one value of --set-json into a table. Its error quotes nothing of the value.
func parseJSON(text string, into values.Table) error {
	var object values.Table
	var err error
	if isJSONObject(text) {
		err = json.Unmarshal([]byte(text), &object)
	} else {
		err = strvals.ParseJSON(text, into)
	}
	if err != nil {
		return errors.New("it is neither key=json nor a JSON object")
	}

	maps.Copy(into, values.Merge(into, object))
	return nil
}

// readValuesFile returns the content of standard input, of a URL or of a path.
func readValuesFile(name string) ([]byte, error) {
	source, err := openValuesFile(name)
	if err != nil {
		return nil, err
	}
	defer source.Close()

	content, err := io.ReadAll(textfile.Limit(source, yamltext.MaxBytes))
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", name, err)
	}
	return content, nil
}

func openValuesFile(name string) (io.ReadCloser, error) {
	if strings.TrimSpace(name) == "-" {
		return io.NopCloser(os.Stdin), nil
	}

	settings := cli.New()
	getters := slices.Concat(getter.All(settings, getter.WithMaxResponseBodySize(yamltext.MaxBytes)), pluginProviders(settings))
	scheme, _, hasScheme := strings.Cut(name, ":")
	remote, err := getters.ByScheme(strings.ToLower(scheme))
	if !hasScheme || err != nil {
		return os.Open(name)
	}

	content, err := remote.Get(name, getter.WithURL(name))
	return io.NopCloser(content), err
}
