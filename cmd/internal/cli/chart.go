package cli

import (
	"github.com/spf13/cobra"

	"github.com/driftscan/driftscan/scanner/preview"
)

// registerChartFlags adds Helm's flags for finding and downloading a chart, which preview and adopt share.
func registerChartFlags(cmd *cobra.Command, c *preview.Chart) {
	flags := cmd.Flags()
	flags.StringVar(&c.Version, "version", "", "the chart's `version`, or a range (default: the latest)")
	flags.BoolVar(&c.Devel, "devel", false, "count pre-releases as versions")
	flags.StringVar(&c.Repository, "repo", "", "`URL` of the repository that holds the chart")

	flags.StringVar(&c.Username, "username", "", "`name` for the repository or registry")
	flags.StringVar(&c.Password, "password", "", "`password` for the repository or registry")
	flags.BoolVar(&c.PassCredentials, "pass-credentials", false, "send them to other hosts that the repository points to")

	flags.StringVar(&c.CAFile, "ca-file", "", "`file` of certificates to verify the repository or registry with")
	flags.StringVar(&c.CertFile, "cert-file", "", "`file` of the client certificate for it")
	flags.StringVar(&c.KeyFile, "key-file", "", "`file` of that certificate's key")
	flags.BoolVar(&c.InsecureSkipTLSVerify, "insecure-skip-tls-verify", false, "do not verify its certificate")
	flags.BoolVar(&c.PlainHTTP, "plain-http", false, "reach the registry without TLS")
}
