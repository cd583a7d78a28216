package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/driftscan/driftscan/internal/textfile"
	"github.com/driftscan/driftscan/report"
)

var errInputUnfinished = errors.New("it had not ended when driftscan was interrupted or ran out of time; check what feeds it")

// standardInput returns the command's standard input as a reader that fails once the command's context ends. That lets
// a signal or --timeout end the wait for a pipe.
func standardInput(cmd *cobra.Command) io.Reader {
	stdin := cmd.InOrStdin()
	reader, writer := io.Pipe()

	context.AfterFunc(cmd.Context(), func() { writer.CloseWithError(errInputUnfinished) })
	go func() {
		_, err := io.Copy(writer, stdin)
		writer.CloseWithError(err)
	}()
	return reader
}

// readReport reads a saved JSON report from a file, or for the path - from standard input. It copies the bytes that it
// reads to seen.
func readReport(cmd *cobra.Command, path string, seen io.Writer) (*report.Report, error) {
	var from io.Reader
	if path == "-" {
		from = standardInput(cmd)
	} else {
		file, err := os.Open(path)
		if err != nil {
			return nil, fmt.Errorf("cannot read the report: %w", err)
		}
		defer file.Close()
		from = textfile.Limit(file, report.MaxBytes) // which refuses a large file unread
	}

	line := showProgress(cmd, "Reading %s", path)
	defer line.end()
	r, err := report.Read(io.TeeReader(line.reading(path, from), seen))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return r, nil
}
