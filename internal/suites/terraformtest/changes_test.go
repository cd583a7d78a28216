package terraformtest

import (
	"fmt"
	"testing"

	"github.com/driftscan/driftscan/internal/suites/expect"
)

// testChanges has a release without values, one with a short secret, and a chart that is an archive which the scan lacks.
func testChanges(t *testing.T, s *stack) {
	s.write(t, "main.tf", `
resource "helm_release" "bare" {
  name      = "bare"
  namespace = var.namespace
  chart     = "./app-1.0.0.tgz"
  wait      = false
}
resource "helm_release" "pin" {
  name          = "pin"
  namespace     = var.namespace
  chart         = "./chart"
  wait          = false
  set_sensitive = [{ name = "pin", value = "7391" }, { name = "motto", value = "purple elephant" }]
}`)
	s.run(t, `
		helm3 package chart
		helm3 package chart --version 2.0.0
		terraform apply -auto-approve
		helm4 upgrade bare app-2.0.0.tgz --set replicas=4
		helm3 upgrade pin ./chart --reuse-values --set pin=8264
		terraform plan -out tfplan -replace helm_release.pin
		terraform show -json tfplan >plan.json
		terraform plan -out tfplan -destroy
		terraform show -json tfplan >destroy.json`)

	// The provider is Helm 3, and without values its upgrade keeps the release's.
	expect.Contains(t, s.run(t, `driftscan preview --desired plan.json --target helm_release.bare -o json |
		jq -c '[.releases[] | .helm, .to.chartVersion, .values]'`), `[3,"1.0.0",[]]`)

	pin := s.run(t, `
		driftscan scan --desired plan.json --target helm_release.pin --fail-on none --show-commands
		driftscan adopt --desired plan.json --target helm_release.pin
		driftscan preview --desired plan.json --target helm_release.pin
		driftscan preview --desired destroy.json`)
	expect.Contains(t, pin, "values.pin", "--desired plan.json --target helm_release.pin", "The plan replaces the release", "Uninstall")
	expect.Lacks(t, pin, "7391", "8264", "elephant")

	s.run(t, `
		cp terraform.tfstate before.json
		terraform apply -refresh-only -auto-approve
		rm app-1.0.0.tgz`)
	lacking := s.scan(t, "before.json")
	if len(lacking.Errors) != 1 {
		t.Fatalf("want one error without the archive, got %v", lacking.Errors)
	}
	expect.Contains(t, lacking.Errors[0].Message, "there is no chart at app-1.0.0.tgz", "root module's folder")
	expect.SameItems(t, "findings before the refresh", placesOf(lacking),
		"helm_release.bare chart.version", "helm_release.bare values.replicas", "helm_release.pin values.pin")
	if errors := s.scan(t, "terraform.tfstate").Errors; len(errors) != 1 {
		t.Errorf("want one error after the refresh, got %v", errors)
	} else {
		expect.Contains(t, errors[0].Message, "Terraform last deployed 1.0.0")
	}
}

// testGate plans changes whose apply wipes out, or keeps, what Helm and kubectl have done.
func testGate(t *testing.T, s *stack) {
	s.write(t, "main.tf", `
resource "helm_release" "pinned" {
  name      = "pinned"
  namespace = var.namespace
  chart     = "./chart"
  wait      = false
}
resource "helm_release" "edited" {
  name      = "edited"
  namespace = var.namespace
  chart     = "./chart"
  wait      = false
}
resource "helm_release" "unstored" {
  name            = "unstored"
  namespace       = var.namespace
  chart           = "./chart"
  wait            = false
  set             = [{ name = "replicas", value = "2" }]
  set_wo          = [{ name = "motto", value = "hidden walrus song" }]
  set_wo_revision = 1
}`)
	s.run(t, `
		helm3 package chart --version 2.0.0
		terraform apply -auto-approve
		helm3 upgrade pinned app-2.0.0.tgz --set replicas=4
		helm3 upgrade unstored ./chart --reuse-values --set debugging=true
		kubectl --namespace "$HELM_NAMESPACE" set env deployment/edited HOT=1
		terraform apply -refresh-only -auto-approve
		terraform plan -out tfplan -replace helm_release.edited
		terraform show -json tfplan >plan.json`)

	var got []string
	for _, f := range s.scan(t, "plan.json").Findings {
		if f.IsAgainstDesired() {
			got = append(got, fmt.Sprint(f.Release.Name, " ", f.Field, " ", f.Moved, " ", f.Reused))
		}
	}
	expect.SameItems(t, "findings", got,
		"pinned chart.version release false", "pinned values.replicas release true", "unstored values.debugging release false")

	expect.Contains(t, s.run(t, `driftscan preview --desired plan.json -o json |
		jq -c '[.releases[] | select(.leftAlone | not) | .drift[] | select(.fate == "overwritten") | .field]'`),
		`["spec.template.spec.containers[name=app].env[name=HOT]","chart.version"]`)
}
