package terraformtest

import (
	"fmt"
	"testing"

	"github.com/driftscan/driftscan/internal/suites/expect"
)

// testWriteOnly follows a value of set_wo through an upgrade that drops it, and one that sends it again. It then undoes a hotfix
// with the printed rollback.
func testWriteOnly(t *testing.T, s *stack) {
	const config = `
resource "helm_release" "app" {
  name            = "app"
  namespace       = var.namespace
  chart           = "./chart"
  wait            = false
  values          = ["hasLogin: true", "%s"]
  set_wo          = [{ name = "phrase", value = "hidden walrus song" }]
  set_wo_revision = %d
}`
	const (
		plan = `
		terraform plan -out tfplan >/dev/null
		terraform show -json tfplan >plan.json
		driftscan preview --desired plan.json --fail-on overwritten || echo "exit $?"`
		scan   = `driftscan scan --fail-on none --desired terraform.tfstate`
		phrase = "helm_release.app values.phrase"
	)
	s.write(t, "main.tf", fmt.Sprintf(config, "replicas: 2", 1))
	s.run(t, "terraform apply -auto-approve")
	expect.SameItems(t, "findings at first", findings(t, s.scan(t, "terraform.tfstate")))

	s.write(t, "main.tf", fmt.Sprintf(config, "tag: '1.1'", 1))
	dropping := s.run(t, plan)
	expect.Contains(t, dropping, "Secret "+s.namespace+"/app is changed", "values.phrase", "Raise set_wo_revision", "exit 2")

	lost := s.run(t, "terraform apply tfplan >/dev/null\n"+scan)
	expect.Contains(t, lost, "Raise set_wo_revision")
	expect.Lacks(t, dropping+lost, "walrus")
	expect.SameItems(t, "findings after the loss", findings(t, s.scan(t, "terraform.tfstate")), phrase)

	s.write(t, "main.tf", fmt.Sprintf(config, "tag: '1.1'", 2))
	expect.Lacks(t, s.run(t, plan), "exit 2")
	s.run(t, "terraform apply tfplan")
	expect.SameItems(t, "findings once it is sent again", findings(t, s.scan(t, "terraform.tfstate")))

	s.run(t, `
		helm3 upgrade app ./chart --reuse-values --set replicas=3
		helm3 upgrade app ./chart --reuse-values --set debugging=true`)
	expect.Contains(t, s.run(t, scan), "roll back to revision 3")
	s.run(t, `
		helm() { helm3 "$@"; }
		eval "$(`+scan+` --show-commands | grep -o 'if test .*; fi' | sed 's/ --kube-context [^ ;)]*//g')"`)
	expect.SameItems(t, "findings after the rollback", findings(t, s.scan(t, "terraform.tfstate")))
}
