package render

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"

	"helm.sh/helm/v3/pkg/getter"
	kyaml "k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/yaml"

	"github.com/driftscan/driftscan/internal/textfile"
)

// documents hands each document of a values file to Helm 3's SDK, which reads only the first, as a file of its own.
type documents map[string][]byte

const documentScheme = "document"

func (d documents) Get(name string, _ ...getter.Option) (*bytes.Buffer, error) {
	return bytes.NewBuffer(d[name]), nil
}

func (d documents) provider() getter.Provider {
	return getter.Provider{Schemes: []string{documentScheme}, New: func(...getter.Option) (getter.Getter, error) { return d, nil }}
}

// add returns the name under which d then holds a document.
func (d documents) add(document []byte) string {
	name := fmt.Sprintf("%s:%d", documentScheme, len(d))
	d[name] = document
	return name
}

// split returns the names under which d then holds the files' documents, in order.
func (d documents) split(files []string, getters getter.Providers) (names []string, err error) {
	for _, file := range files {
		content, err := readFile(file, getters)
		if err != nil {
			return nil, err
		}
		err = eachDocument(file, content, func(document []byte, _ map[string]any) { names = append(names, d.add(document)) })
		if err != nil {
			return nil, err
		}
	}
	return names, nil
}

// eachDocument visits the documents of a values file.
func eachDocument(file string, content []byte, visit func(document []byte, table map[string]any)) error {
	// The reader can lose a last line that has no end: https://github.com/helm/helm/issues/32506
	text, _ := io.ReadAll(textfile.NewReader(bytes.NewReader(content))) // it is in memory
	if !bytes.HasSuffix(text, []byte("\n")) {
		text = append(text, '\n')
	}

	reader := kyaml.NewYAMLReader(bufio.NewReader(bytes.NewReader(text)))
	for number := 1; ; number++ {
		document, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return nil
		}
		var table map[string]any
		if err == nil {
			err = yaml.Unmarshal(document, &table)
		}
		switch {
		case err != nil && number > 1:
			return fmt.Errorf("failed to parse document %d of %s: %w", number, file, err)
		case err != nil:
			return fmt.Errorf("failed to parse %s: %w", file, err)
		}
		visit(document, table)
	}
}

func readFile(name string, getters getter.Providers) ([]byte, error) {
	if name == "-" {
		return io.ReadAll(os.Stdin)
	}
	if address, err := url.Parse(name); err == nil {
		if remote, err := getters.ByScheme(address.Scheme); err == nil {
			content, err := remote.Get(name, getter.WithURL(name))
			if err != nil {
				return nil, err
			}
			return content.Bytes(), nil
		}
	}
	return os.ReadFile(name)
}
