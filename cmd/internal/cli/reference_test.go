package cli

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/driftscan/driftscan/internal/suites/manualtest"
)

// TestReference fails if the page that is generated from the commands' help is out of date.
func TestReference(t *testing.T) {
	manualtest.Page(t, "commands.md", writeCommandsPage)
}

func writeCommandsPage(_ *testing.T, w io.Writer) {
	root := newRoot(io.Discard)
	root.InitDefaultCompletionCmd()
	commands := documentedCommands(root)

	fmt.Fprintf(w, "# Commands\n\n%s\n", root.Long)
	manualtest.Table(w, "Command", "Does")
	for _, cmd := range commands {
		anchor := strings.ReplaceAll(cmd.CommandPath(), " ", "-")
		manualtest.Row(w, fmt.Sprintf("[`%s`](#%s)", cmd.CommandPath(), anchor), cmd.Short)
	}
	for _, cmd := range commands {
		writeCommand(w, cmd)
	}
}

// documentedCommands returns the commands that get a section of their own: those that do not merely group others.
func documentedCommands(parent *cobra.Command) []*cobra.Command {
	var found []*cobra.Command
	for _, cmd := range parent.Commands() {
		switch {
		case !cmd.IsAvailableCommand():
		case cmd.HasAvailableSubCommands() && cmd.Name() != "completion": // its shells differ only in name
			found = append(found, documentedCommands(cmd)...)
		default:
			found = append(found, cmd)
		}
	}
	return found
}

func writeCommand(w io.Writer, cmd *cobra.Command) {
	usage := cmd.UseLine()
	if cmd.HasAvailableSubCommands() {
		var names []string
		for _, sub := range cmd.Commands() {
			names = append(names, sub.Name())
		}
		usage += " " + strings.Join(names, "|")
	}
	fmt.Fprintf(w, "\n## %s\n\n```\n%s\n```\n", cmd.CommandPath(), usage)

	for paragraph := range strings.SplitSeq(strings.TrimSpace(cmp.Or(cmd.Long, cmd.Short+".")), "\n\n") {
		if strings.Contains(paragraph, "\n  ") { // laid out in columns
			fmt.Fprintf(w, "\n```\n%s\n```\n", paragraph)
		} else {
			fmt.Fprintf(w, "\n%s\n", manualtest.Prose(paragraph))
		}
	}

	if cmd.Example != "" {
		fmt.Fprintf(w, "\n```sh%s\n```\n", strings.ReplaceAll("\n"+cmd.Example, "\n  ", "\n"))
	}
	if cmd.HasAvailableFlags() {
		manualtest.Table(w, "Flag", "Meaning", "Default")
		cmd.Flags().VisitAll(func(f *pflag.Flag) { writeFlag(w, f) })
	}
}

func writeFlag(w io.Writer, f *pflag.Flag) {
	if f.Hidden {
		return
	}

	value, usage := pflag.UnquoteUsage(f)
	name := strings.TrimSpace("--" + f.Name + " " + value)
	if f.Shorthand != "" {
		name = "-" + f.Shorthand + ", " + name
	}

	// A zero stands for a flag that is not set, and 10m0s is how Go prints 10m.
	preset := strings.Replace(strings.Trim(f.DefValue, "[]"), "m0s", "m", 1)
	if slices.Contains([]string{"", "false", "0", "0s"}, preset) {
		manualtest.Row(w, "`"+name+"`", usage, "")
	} else {
		manualtest.Row(w, "`"+name+"`", usage, "`"+preset+"`")
	}
}
