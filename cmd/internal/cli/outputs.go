package cli

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/report/html"
	"github.com/driftscan/driftscan/report/markdown"
	"github.com/driftscan/driftscan/report/prometheus"
	"github.com/driftscan/driftscan/report/sarif"
	"github.com/driftscan/driftscan/report/slack"
	"github.com/driftscan/driftscan/report/text"
)

var formatNames = []string{"text", "json", "sarif", "html", "markdown", "prometheus", "slack"}

// output is one -o. An empty path stands for standard output.
type output struct {
	format, path string
	isFolder     bool
	mode         fs.FileMode
	layout       layoutFlags
}

func parseOutputs(values []string, holdsSecrets bool) ([]output, error) {
	var outputs []output
	for _, value := range values {
		o, err := parseOutput(value)
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(outputs, func(other output) bool { return samePlace(other.path, o.path) }) {
			if o.path == "" {
				return nil, errors.New("two formats would go to standard output; send one to a file with -o FORMAT=FILE")
			}
			return nil, fmt.Errorf("two formats would go to %s; give each a file of its own", o.path)
		}
		o.mode = 0o644
		if holdsSecrets {
			o.mode = ownerOnly
		}
		outputs = append(outputs, o)
	}
	for _, o := range outputs {
		if err := o.probe(); err != nil {
			return nil, err
		}
	}
	return outputs, nil
}

func parseOutput(value string) (output, error) {
	format, path, hasPath := strings.Cut(value, "=")
	o := output{format: strings.ToLower(format), isFolder: path != "" && os.IsPathSeparator(path[len(path)-1])}
	switch {
	case strings.Contains(value, "://"):
		return o, errors.New("-o writes files; give an address to --send")
	case !slices.Contains(formatNames, o.format):
		return o, fmt.Errorf("unknown format %q; give -o FORMAT or -o FORMAT=FILE, with one of %s", format, strings.Join(formatNames, ", "))
	case hasPath && path == "":
		return o, fmt.Errorf("-o %s names no file; add one, or drop the equals sign", value)
	case o.isFolder && o.format != "sarif":
		return o, fmt.Errorf("only sarif can be written to a folder; give -o %s=FILE", o.format)
	case hasPath && path != "-":
		o.path = filepath.Clean(path)
	}
	return o, nil
}

func (o output) probe() error {
	switch {
	case o.path == "":
		return nil
	case o.isFolder:
		if err := os.MkdirAll(o.path, 0o755); err != nil {
			return cannotWrite(o.path, err)
		}
		return probeFile(filepath.Join(o.path, "driftscan.sarif"))
	default:
		return probeFile(o.path)
	}
}

// writeAll writes every output that it can. Files come before standard output, whose reader may leave or stall.
func writeAll(outputs []output, write func(output) error) error {
	var failures []error
	for _, toStdout := range []bool{false, true} {
		for _, o := range outputs {
			if (o.path == "") == toStdout {
				failures = append(failures, write(o))
			}
		}
	}
	return errors.Join(failures...)
}

func (o output) write(stdout io.Writer, r *report.Report) error {
	if r.Unmasked {
		o.mode = ownerOnly
	}
	switch {
	case o.path == "":
		return o.render(stdout, r)
	case o.isFolder:
		var failures []error
		for _, cluster := range r.Clusters {
			failures = append(failures, o.save(filepath.Join(o.path, fileName(cluster.Name)+".sarif"), func(w io.Writer) error {
				return sarif.WriteCluster(w, o.layout.forSARIF(r), cluster.Name)
			}))
		}
		return errors.Join(failures...)
	default:
		return o.save(o.path, func(w io.Writer) error { return o.render(w, r) })
	}
}

func (o output) save(path string, render func(io.Writer) error) error {
	var content bytes.Buffer
	if err := render(&content); err != nil {
		return err
	}
	return writeFile(path, content.Bytes(), o.mode)
}

func (o output) render(w io.Writer, r *report.Report) error {
	switch o.format {
	case "json":
		return r.WriteJSON(w)
	case "sarif":
		return sarif.Write(w, o.layout.forSARIF(r))
	case "html":
		return html.Write(w, r)
	case "markdown":
		return markdown.Write(w, r)
	case "prometheus":
		return prometheus.WriteWithLabels(w, r, o.layout.metricLabels...)
	case "slack":
		return slack.Write(w, r)
	default:
		return text.Write(w, r, o.layout.forText(w))
	}
}

var unsafeInFileName = regexp.MustCompile(`[^a-z0-9._-]+|^\.`)

// fileName keeps apart names that differ only in what a file system cannot hold or tell apart.
func fileName(cluster string) string {
	safe := unsafeInFileName.ReplaceAllString(strings.ToLower(cluster), "_")
	if safe = safe[:min(len(safe), 100)]; safe == cluster {
		return safe
	}
	sum := sha256.Sum256([]byte(cluster))
	return fmt.Sprintf("%s-%x", safe, sum[:4])
}
