package testcluster

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const providers = `terraform {
  required_providers {
    helm = { source = "registry.terraform.io/hashicorp/helm" }
  }
}
`

// TofuModule makes a folder a root module with a major version of the Helm provider. It returns the variables with which
// OpenTofu finds that provider, and acts as the admin.
func (c *Cluster) TofuModule(t testing.TB, folder string, provider int) []string {
	t.Helper()
	// The provider lies in a folder that is laid out as a mirror, so nothing is downloaded.
	program, err := filepath.EvalSymlinks(Program(t, fmt.Sprint("terraform-provider-helm", provider)))
	must(t, err)
	mirror, _, _ := strings.Cut(program, "/registry.terraform.io/")

	settings := filepath.Join(folder, "tofurc")
	must(t, os.WriteFile(settings, fmt.Appendf(nil, "provider_installation {\n  filesystem_mirror { path = %q }\n}\n", mirror), 0o600))
	must(t, os.WriteFile(filepath.Join(folder, "providers.tf"), []byte(providers), 0o600))
	return []string{"TF_CLI_CONFIG_FILE=" + settings, "CHECKPOINT_DISABLE=1", "TF_CLI_ARGS=-no-color", "KUBE_CONFIG_PATH=" + c.Admin}
}
