package render

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"slices"
	"strings"

	helmvalues "helm.sh/helm/v3/pkg/cli/values"
	"helm.sh/helm/v3/pkg/getter"
	"helm.sh/helm/v3/pkg/strvals"
	kyaml "k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/yaml"

	"github.com/driftscan/driftscan/internal/textfile"
	"github.com/driftscan/driftscan/scanner/internal/values"
)

// Helm 4 merges every document of a values file, and takes a whole object for --set-json. Helm 3 does neither. Compare
// MergeValues in the two:
// https://github.com/helm/helm/blob/v4.3.2/pkg/cli/values/options.go
// https://github.com/helm/helm/blob/v3.22.1/pkg/cli/values/options.go

// translateHelm4Values changes the options so that Helm 3's SDK reads from them what Helm 4 would have. It puts the new
// files that they name into files, whose provider must be among the getters.
func translateHelm4Values(options *helmvalues.Options, files memoryFiles, getters getter.Providers) error {
	var names []string
	for _, name := range options.ValueFiles {
		content, err := readValuesFile(name, getters)
		if err != nil {
			return err
		}
		documents, err := splitValues(name, content)
		if err != nil {
			return err
		}
		for _, document := range documents {
			names = append(names, files.add(document.text))
		}
	}
	options.ValueFiles = names

	if !slices.ContainsFunc(options.JSONValues, isJSONObject) {
		return nil
	}

	// The files and --set-json come before all other flags, so one file with their result can stand for them.
	merged, err := mergeFilesAndJSON(options, getters)
	if err != nil {
		return err
	}
	options.ValueFiles = []string{files.add(merged)}
	options.JSONValues = nil
	return nil
}

// isJSONObject reports whether a value of --set-json is a whole object, as opposed to key=json.
func isJSONObject(flag string) bool { return strings.HasPrefix(strings.TrimSpace(flag), "{") }

// mergeFilesAndJSON returns, as JSON, the values that the options' files and their --set-json give.
func mergeFilesAndJSON(options *helmvalues.Options, getters getter.Providers) ([]byte, error) {
	onlyFiles := helmvalues.Options{ValueFiles: options.ValueFiles}
	merged, err := onlyFiles.MergeValues(getters)
	if err != nil {
		return nil, err
	}

	for _, flag := range options.JSONValues {
		var object map[string]any
		if isJSONObject(flag) {
			err = json.Unmarshal([]byte(flag), &object)
		} else {
			err = strvals.ParseJSON(flag, merged)
		}
		if err != nil {
			return nil, errors.New("a value of --set-json is neither key=json nor a JSON object")
		}
		merged = values.Merge(merged, object)
	}
	return json.Marshal(merged)
}

// readValuesFile reads standard input, a URL or a path, as the SDK's readFile does, which is not exported.
func readValuesFile(name string, getters getter.Providers) ([]byte, error) {
	if name == "-" {
		return io.ReadAll(os.Stdin)
	}

	address, err := url.Parse(name)
	if err != nil {
		return os.ReadFile(name)
	}
	remote, err := getters.ByScheme(address.Scheme)
	if err != nil {
		return os.ReadFile(name)
	}

	content, err := remote.Get(name, getter.WithURL(name))
	if err != nil {
		return nil, err
	}
	return content.Bytes(), nil
}

// valuesDocument is one document of a values file.
type valuesDocument struct {
	text  []byte
	table map[string]any
}

// splitValues returns the documents of a values file, split as Helm 4's LoadValues does:
// https://github.com/helm/helm/blob/v4.3.2/pkg/chart/v2/loader/load.go
func splitValues(name string, content []byte) ([]valuesDocument, error) {
	text, _ := io.ReadAll(textfile.NewReader(bytes.NewReader(content))) // it is in memory

	// The reader can lose a last line that has no line break: https://github.com/helm/helm/issues/32506
	if !bytes.HasSuffix(text, []byte("\n")) {
		text = append(text, '\n')
	}
	reader := kyaml.NewYAMLReader(bufio.NewReader(bytes.NewReader(text)))

	var documents []valuesDocument
	for {
		document, err := readDocument(reader)
		switch {
		case errors.Is(err, io.EOF):
			return documents, nil
		case err != nil && len(documents) > 0:
			return nil, fmt.Errorf("failed to parse document %d of %s: %w", len(documents)+1, name, err)
		case err != nil:
			return nil, fmt.Errorf("failed to parse %s: %w", name, err)
		}
		documents = append(documents, document)
	}
}

func readDocument(reader *kyaml.YAMLReader) (valuesDocument, error) {
	text, err := reader.Read()
	if err != nil {
		return valuesDocument{}, err
	}

	document := valuesDocument{text: text}
	err = yaml.Unmarshal(text, &document.table)
	return document, err
}

// memoryFiles holds values files that exist only in memory, by their URLs. It is a getter.Getter, through which the SDK
// reads them.
type memoryFiles map[string][]byte

const memoryScheme = "document"

// add stores a file, and returns its URL.
func (m memoryFiles) add(content []byte) string {
	name := fmt.Sprintf("%s:%d", memoryScheme, len(m))
	m[name] = content
	return name
}

// Get returns the file that add stored under a URL.
func (m memoryFiles) Get(name string, _ ...getter.Option) (*bytes.Buffer, error) {
	return bytes.NewBuffer(m[name]), nil
}

func (m memoryFiles) provider() getter.Provider {
	return getter.Provider{
		Schemes: []string{memoryScheme},
		New:     func(...getter.Option) (getter.Getter, error) { return m, nil },
	}
}
