//go:build unix

package cli

import (
	"bytes"
	"io"
	"strings"
	"testing"

	"github.com/creack/pty"
	"github.com/spf13/cobra"
)

// onScreen returns what some work writes to a terminal of 20 columns, with | for each erasure of the line.
func onScreen(t *testing.T, work func(*cobra.Command)) string {
	t.Setenv("TERM", "xterm")
	screen, terminal, err := pty.Open()
	if err != nil {
		t.Fatal(err)
	}
	defer screen.Close()
	if err := pty.Setsize(terminal, &pty.Winsize{Rows: 10, Cols: 20}); err != nil {
		t.Fatal(err)
	}

	cmd := &cobra.Command{}
	cmd.SetErr(terminal)
	go func() {
		defer terminal.Close()
		work(cmd)
	}()
	written, _ := io.ReadAll(screen) // it ends with an error once the terminal is closed
	return strings.NewReplacer(eraseLine, "|", "\r\n", "\n").Replace(string(written))
}

func TestProgressLeavesNothingBehind(t *testing.T) {
	for want, work := range map[string]func(*cobra.Command){
		"|a|driftscan: note\n|a|driftscan: after\n": func(cmd *cobra.Command) {
			line := showProgress(cmd, "a")
			say(cmd, "note")
			line.end()
			line.end()
			line.set("late")
			say(cmd, "after")
		},
		"|outer|inner||outer|": func(cmd *cobra.Command) {
			defer showProgress(cmd, "outer").end()
			showProgress(cmd, "inner").end()
		},
		"|a|Read 1 MiB of it|": func(cmd *cobra.Command) {
			line := showProgress(cmd, "a")
			defer line.end()
			_, _ = io.Copy(io.Discard, line.reading("it", bytes.NewReader(make([]byte, 3<<19))))
		},
		`|a\nbbbbbbbbbbbbbbbb|`: func(cmd *cobra.Command) { showProgress(cmd, "a\n%s", strings.Repeat("b", 30)).end() },
		"|日日日日日日日日日|":           func(cmd *cobra.Command) { showProgress(cmd, "%s", strings.Repeat("日", 15)).end() },
		"": func(cmd *cobra.Command) {
			cmd.Flags().Bool("verbose", true, "")
			showProgress(cmd, "a").end()
		},
	} {
		if got := onScreen(t, work); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
