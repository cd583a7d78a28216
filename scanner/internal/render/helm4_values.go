package render

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	kyaml "k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/yaml"

	"github.com/driftscan/driftscan/internal/textfile"
	"github.com/driftscan/driftscan/scanner/internal/values"
)

// Helm 4 merges every document of a values file, and takes a whole object for --set-json. Helm 3 does neither. Compare
// MergeValues in the two:
// https://github.com/helm/helm/blob/v4.3.2/pkg/cli/values/options.go
// https://github.com/helm/helm/blob/v3.22.1/pkg/cli/values/options.go

// isJSONObject reports whether a value of --set-json is a whole object, as opposed to key=json.
func isJSONObject(flag string) bool { return strings.HasPrefix(strings.TrimSpace(flag), "{") }

// splitValues returns the documents of a values file, split as Helm 4's LoadValues does:
// https://github.com/helm/helm/blob/v4.3.2/pkg/chart/v2/loader/load.go
func splitValues(name string, content []byte) ([]values.Table, error) {
	text, _ := io.ReadAll(textfile.NewReader(bytes.NewReader(content))) // it is in memory

	// The reader can lose a last line that has no line break: https://github.com/helm/helm/issues/32506
	if !bytes.HasSuffix(text, []byte("\n")) {
		text = append(text, '\n')
	}
	reader := kyaml.NewYAMLReader(bufio.NewReader(bytes.NewReader(text)))

	var documents []values.Table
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

func readDocument(reader *kyaml.YAMLReader) (table values.Table, err error) {
	text, err := reader.Read()
	if err == nil {
		err = yaml.Unmarshal(text, &table)
	}
	return table, err
}
