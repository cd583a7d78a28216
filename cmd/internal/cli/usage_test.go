package cli

import (
	"io"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/pflag"
)

func TestHelpLeadsWithAFewFlagsAndLeavesNoneOut(t *testing.T) {
	listed := func(help string) []string {
		var names []string
		for _, match := range regexp.MustCompile(`(?m)^  (?:-., |    )--([\w-]+)`).FindAllStringSubmatch(help, -1) {
			names = append(names, match[1])
		}
		return names
	}

	for _, cmd := range documentedCommands(newRoot(io.Discard)) {
		cmd.Flags().Bool("brand-new", false, "a flag that no group knows")
		var all []string
		cmd.Flags().VisitAll(func(flag *pflag.Flag) {
			if !flag.Hidden {
				all = append(all, flag.Name)
			}
		})

		help := cmd.UsageString()
		if got := slices.Sorted(slices.Values(listed(help))); !slices.Equal(got, slices.Sorted(slices.Values(all))) {
			t.Errorf("%s lists %q, and has %q", cmd.Name(), got, all)
		}

		const few = 8
		blocks := strings.Split(help, "\n\n")
		first := listed(blocks[slices.IndexFunc(blocks, func(block string) bool { return len(listed(block)) > 0 })])
		common := strings.Fields(commonFlags[cmd.Name()])
		if len(first) > few || (len(common) > 0 && !slices.Equal(first, common)) {
			t.Errorf("%s leads with %q; want at most %d, and those of commonFlags", cmd.Name(), first, few)
		}
	}
}
