package e2e

import (
	"regexp"
	"strings"
	"testing"

	"github.com/driftscan/driftscan/internal/suites/testcluster"
	"github.com/driftscan/driftscan/report"
)

const advisedManifest = `
apiVersion: v1
kind: ConfigMap
metadata: {name: settings}
data: {colour: blue}
---
{apiVersion: v1, kind: Secret, metadata: {name: login}, data: {password: b3JpZ2luYWw=}, stringData: {token: declared}}
---
{apiVersion: v1, kind: Secret, metadata: {name: tls}, data: {tls.key: ""}}
---
{apiVersion: example.test/v1, kind: Login, metadata: {name: db}, spec: {password: declared-password}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec: {containers: [{name: web, image: "images.test/web:1"}]}
`

const defineLogins = `kubectl create -f - <<EOF
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: logins.example.test}
spec:
  group: example.test
  scope: Namespaced
  names: {kind: Login, plural: logins}
  versions:
  - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
EOF
eventually kubectl get logins`

const (
	deleteObject = "k delete configmap settings\n"
	editImage    = "k set image deployment/web web=images.test/web:2\n"
	editSecret   = `k patch secret login -p '{"data": {"password": "b3RoZXI=", "token": null}}'` + "\n"
	editCustom   = `k patch login db --type merge -p '{"spec": {"password": "another"}}'` + "\n"
	fillSecret   = `k patch secret tls --field-manager cert-controller -p '{"stringData": {"tls.key": "filled"}}'` + "\n"
	freezeSecret = `k patch secret login -p '{"immutable": true}'` + "\n"
)

// testPrintedCommands pastes the commands of the text output into a shell.
func testPrintedCommands(t *testing.T, cluster *testcluster.Cluster) {
	cluster.Shell(t, defineLogins)
	for _, helm := range []testcluster.Helm{testcluster.Helm3, testcluster.Helm4} {
		play := func(name, edits string, then func(*testing.T, editedRelease)) {
			t.Run(string(helm)+"/"+name, func(t *testing.T) {
				t.Parallel()
				a := editedRelease{Cluster: cluster, helm: helm, namespace: string(helm) + "-" + name}
				cluster.Install(t, helm, a.namespace, "app", advisedManifest)
				must(t, a.paste(t, edits))
				then(t, a)
			})
		}
		play("rollback-alone", deleteObject+editSecret+editImage, testRollbackAlone)
		play("patch-then-rollback", editSecret+editImage, func(t *testing.T, a editedRelease) {
			rollbacks := a.printed(t, "helm")
			must(t, a.paste(t, a.printed(t, "kubectl")...))
			a.wantState(t, report.Drifted)
			must(t, a.paste(t, rollbacks...))
			a.wantState(t, report.InSync)
		})
		play("patch-then-upgrade", editImage, testUpgradeAfterPatch)
		play("cut-short", deleteObject+editImage, testShortCommandsDoNothing)
		play("moved-on", deleteObject, testRollbackRefuses)
		play("filled", deleteObject+fillSecret, func(t *testing.T, a editedRelease) {
			if text := a.text(t); strings.Contains(text, "helm rollback") || !strings.Contains(text, "would reset them") {
				t.Errorf("want no rollback, which would wipe the key:\n%s", text)
			}
		})
		play("failed", "", testWhyItFailed)
		if helm == testcluster.Helm4 {
			play("rollback-then-upgrade", editImage, testUpgradeAfterRollback)
			play("custom", editCustom, testRollbackAlone)
		} else {
			play("custom", editCustom, testNoRollback)
		}
		play("immutable", editSecret+freezeSecret, testNoRollback)
	}
}

// testRollbackAlone checks that the printed rollback brings the release into sync.
func testRollbackAlone(t *testing.T, a editedRelease) {
	must(t, a.paste(t, a.printed(t, "helm")...))
	a.wantState(t, report.InSync)
}

// testShortCommandsDoNothing pastes the commands that the text only names, and that so lack their checks.
func testShortCommandsDoNothing(t *testing.T, a editedRelease) {
	text := testcluster.Run(t, testcluster.Driftscan(t, a.Reader, "scan", a.namespace+"/app")).Stdout
	commands := regexp.MustCompile(`(helm rollback|kubectl patch) .*…`).FindAllString(text, -1)
	if len(commands) != 2 {
		t.Fatalf("want one rollback and one patch:\n%s", text)
	}
	for _, command := range commands {
		if err := a.paste(t, command); err == nil || !strings.Contains(err.Error(), "unknown flag") {
			t.Errorf("%s gives: %v", command, err)
		}
	}
}

// testUpgradeAfterPatch checks that the next upgrade has a conflict just when the printed patch warned of one.
func testUpgradeAfterPatch(t *testing.T, a editedRelease) {
	warned := strings.Contains(a.text(t), "needs --force-conflicts")
	must(t, a.paste(t, a.printed(t, "kubectl")...))
	a.wantState(t, report.InSync)
	upgrade := a.upgradeCommand(t, "web:1", "web:3")
	if err := a.paste(t, upgrade); (err != nil) != warned {
		t.Fatalf("warned of a conflict: %t, but the upgrade gives: %v", warned, err)
	}
	if warned {
		must(t, a.paste(t, upgrade+" --force-conflicts"))
	}
}

// testUpgradeAfterRollback takes the revert that is offered beside a patch that would leave a conflict.
func testUpgradeAfterRollback(t *testing.T, a editedRelease) {
	testRollbackAlone(t, a)
	must(t, a.paste(t, a.upgradeCommand(t, "web:1", "web:3")))
}

// upgradeCommand returns the command that upgrades to the manifest with one text replaced.
func (a editedRelease) upgradeCommand(t *testing.T, old, replacement string) string {
	return "helm upgrade app -n " + a.namespace + " '" +
		testcluster.Chart(t, strings.Replace(advisedManifest, old, replacement, 1)) + "'"
}

// testRollbackRefuses pastes last night's command after an upgrade, and after a new install that has the same revision.
func testRollbackRefuses(t *testing.T, a editedRelease) {
	rollback := a.printed(t, "helm")
	upgrade := a.upgradeCommand(t, "web:1", "web:3")
	for _, morning := range []string{upgrade, "helm uninstall app -n $NS; sleep 1; " + upgrade + " --install"} {
		must(t, a.paste(t, morning))
		if err := a.paste(t, rollback...); err == nil || !strings.Contains(err.Error(), "Refused: this is not revision 1") {
			t.Errorf("after %s the rollback gives: %v", morning, err)
		}
		must(t, a.paste(t, "k get deployment web -o yaml | grep web:3"))
	}
}

// testWhyItFailed has an upgrade fail on a field, and then on secrets that the server quotes.
func testWhyItFailed(t *testing.T, a editedRelease) {
	for _, c := range []struct{ old, replacement, says string }{
		{"spec:\n  selector", "spec:\n  replicas: -3\n  selector", "spec.replicas: Invalid value: -3"},
		{"data: {password: b3JpZ2luYWw=}", "data: {password: b3JpZ2luYWw=, pin: 7654321}", "login"},
		{`web:1"}`, `web:1", env: [{name: DB_PASSWORD, value: 7654321}]}`, "web"},
	} {
		if a.paste(t, a.upgradeCommand(t, c.old, c.replacement)) == nil {
			t.Fatal("the upgrade did not fail")
		}
		_, why, _ := strings.Cut(a.text(t), "Helm says: ")
		why, _, _ = strings.Cut(why, "\n")
		if !strings.Contains(why, c.says) || strings.Contains(why, "7654321") || strings.Contains(why, "b3JpZ2luYWw") {
			t.Errorf("want %q and no secret, got %q", c.says, why)
		}
	}
	strict := testcluster.Scan(t, a.Reader, "-n", a.namespace, "--redact", "strict")
	if strings.Contains(strict.Stdout, "Helm says") {
		t.Errorf("a strict report quotes Helm:\n%s", strict.Stdout)
	}
}

// testNoRollback checks that no rollback is offered, and that none would have helped.
func testNoRollback(t *testing.T, a editedRelease) {
	if text := a.text(t); !strings.Contains(text, "by hand") || strings.Contains(text, "helm rollback") {
		t.Errorf("want a field to restore by hand, and no rollback:\n%s", text)
	}

	rollback := "helm rollback app 1 -n " + a.namespace
	if a.helm == testcluster.Helm4 {
		rollback += " --force-conflicts"
	}

	err := a.paste(t, rollback)
	switch {
	case err == nil:
		a.wantState(t, report.Drifted)
	case !strings.Contains(err.Error(), "field is immutable"):
		t.Fatal(err)
	}
}

// editedRelease is the release "app" in a namespace of its own.
type editedRelease struct {
	*testcluster.Cluster
	helm      testcluster.Helm
	namespace string
}

// text returns the text output of a scan, with the commands of its fixes.
func (a editedRelease) text(t *testing.T) string {
	return testcluster.Run(t, testcluster.Driftscan(t, a.Reader, "scan", "-n", a.namespace, "--show-commands")).Stdout
}

// printed returns the fixes' commands for one program, of which there must be some.
func (a editedRelease) printed(t *testing.T, program string) []string {
	t.Helper()
	text := a.text(t)
	commands := regexp.MustCompile(`(?m)^ +(if test "\$\()?`+program+` .*`).FindAllString(text, -1)
	if len(commands) == 0 {
		t.Fatalf("no %s command in\n%s", program, text)
	}
	return commands
}

// paste runs commands as a user's shell would. In them, k is kubectl in the release's namespace.
func (a editedRelease) paste(t *testing.T, commands ...string) error {
	_, err := a.TryShell(t, `helm() { "$HELM" "$@"; }; k() { kubectl -n "$NS" "$@"; }; `+strings.Join(commands, "\n"),
		"HELM="+string(a.helm), "NS="+a.namespace)
	return err
}

func (a editedRelease) wantState(t *testing.T, want report.State) {
	t.Helper()
	scanned := testcluster.Scan(t, a.Reader, "-n", a.namespace).Report(t)
	if release := scanned.Releases[0]; release.State != want || release.Status != "deployed" {
		t.Fatalf("the release is %s and %s, want deployed and %s:\n%s", release.Status, release.State, want, a.text(t))
	}
}

// testSharedDefinitionGetsNoCommand has two releases ship one definition, each with a field that the other lacks.
func testSharedDefinitionGetsNoCommand(t *testing.T, cluster *testcluster.Cluster) {
	c := driftCase{Name: "shared-definition", Helm: testcluster.Helm3, Install: []string{"own-queue"}, Before: `
		ship_queues '' "${WITH_COLOUR/colour/shape}"
		cp -r "$CHART" other && rm other/templates/* && helm install other ./other
		ship_queues '' "$WITH_COLOUR"
		echo '  colour: red' >>"$TEMPLATE"`}
	c.play(t, cluster)

	text := editedRelease{Cluster: cluster, helm: c.Helm, namespace: c.namespace()}.text(t)
	if !strings.Contains(text, "/other ships") || strings.Contains(text, "kubectl") || strings.Contains(text, "rollback") {
		t.Errorf("want the other release named, and no command:\n%s", text)
	}
}
