package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/driftscan/driftscan/internal/version"
)

// newVersion returns the command version, and gives root a --version that prints the same.
func newVersion(root *cobra.Command) *cobra.Command {
	line := "driftscan " + version.String() + "\n"
	root.Version = version.String()
	root.SetVersionTemplate(line)

	return &cobra.Command{
		Use:   "version",
		Short: "Print the version",
		Args:  withUsage(cobra.NoArgs),
		RunE: func(cmd *cobra.Command, _ []string) error {
			_, err := fmt.Fprint(cmd.OutOrStdout(), line)
			return err
		},
	}
}
