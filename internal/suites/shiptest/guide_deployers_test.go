package shiptest

import (
	"path/filepath"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/driftscan/driftscan/internal/suites/expect"
	"github.com/driftscan/driftscan/internal/suites/testcluster"
)

// setTag is a hotfix that only a desired state shows.
const setTag = "helm upgrade cart ./chart -n shop --reuse-values --set-string image.tag=1.5"

func followHelm(r *reader) {
	r.writeBlock()
	r.wantOutputBlock(r.runBlock(2))
	r.wantDrift()

	expect.Contains(r.t, r.runBlock(0), "3 releases in sync")
	expect.Contains(r.t, r.run("git show HEAD:values/cart.yaml", 0), `tag: "1.5"`)
}

func followHelmfile(r *reader) {
	r.install("helmfile", "helmfile")
	r.set("HELMFILE_UPGRADE_NOTICE_DISABLED=1")
	r.add("helmfile.yaml.gotmpl")
	r.run(`mkdir values/{staging,prod}
		echo 'image: {tag: next}' >values/staging/cart.yaml
		echo 'image: {tag: "1.4.1"}' >values/prod/cart.yaml
		`+commitAll+"helmfile -e prod sync\n"+setTag, 0)

	scan := r.nextBlock("sh")
	expect.Contains(r.t, r.run(scan, 2), "values.image.tag", "values/prod/cart.yaml:1")

	r.runBlock(0)
	expect.Contains(r.t, r.file("values/prod/cart.yaml"), `tag: "1.5"`)
	r.run(scan, 0)
}

func followTerraform(r *reader) {
	r.install("terraform", "tofu")
	r.set(r.cluster.TofuModule(r.t, r.dir, 3)...)
	r.add("main.tf")
	r.run("terraform init && terraform apply -auto-approve\n"+setTag, 0)

	r.wantOutputBlock(r.runBlock(2))
	expect.Contains(r.t, r.runBlock(0), "helm_release.cart", "image.tag", "1.5")

	r.t.Log("An apply for another reason would wipe out the hotfix.")
	r.run(`sed -i.old 's/}]/}, { name = "logLevel", value = "warn" }]/' main.tf`, 0)
	expect.Contains(r.t, r.runBlock(0), "LOG_LEVEL: warn", "overwritten")
}

func followFlux(r *reader) {
	r.deployWith("flux")
	defer r.cluster.Kubectl(r.t, "-n", "shop", "delete", "helmrelease", "cart")
	r.wantDrift()

	r.run(setTag, 0)
	r.wantOutputBlock(r.runBlock(2))
	fixes := r.run("driftscan scan --show-commands", 2)
	expect.Contains(r.t, fixes, "reconcile.fluxcd.io/forceAt")
	expect.Lacks(r.t, fixes, "helm rollback")
}

func followArgoCD(r *reader) {
	t := r.t
	r.deployWith("argocd")
	defer r.cluster.Shell(t, "kubectl -n argocd delete application cart; kubectl -n shop delete deployment,configmap cart")
	r.wantDrift()

	const addHostNetwork = `kubectl -n shop patch deployment cart -p '{"spec": {"template": {"spec": {"hostNetwork": true}}}}'`
	r.run(addHostNetwork, 0)
	r.wantOutputBlock(r.runBlock(2))
	r.runPrintedPatch(r.run("driftscan scan --show-commands", 2))
	r.wantDrift()

	t.Log("One server plays both clusters: only the hub's user sees Applications, and only prod's sees Deployments.")
	r.run(addHostNetwork+`
		kubectl -n argocd patch application cart --type merge --field-manager argocd-controller -p '{"spec": {"destination": {"server": null, "name": "prod"}}}'`, 0)
	readerOf := func(name string, groups ...string) string {
		rule := rbacv1.PolicyRule{Verbs: []string{"get", "list"}, APIGroups: groups, Resources: []string{"*"}}
		return r.cluster.User(t, name, testcluster.Grant{Rules: []rbacv1.PolicyRule{rule}})
	}
	r.set("KUBECONFIG=" + kubeconfigOf(t, map[string]string{"prod": readerOf("prod", "", "apps"), "hub": readerOf("hub", "", "argoproj.io")}))
	expect.Lacks(t, r.run("driftscan scan --kube-context prod", 3), "hostNetwork")
	expect.Contains(t, r.runBlock(2), "spec.template.spec.hostNetwork")
}

// add copies a file of testdata/deployers into the repository.
func (r *reader) add(name string) {
	write(r.t, filepath.Join(r.dir, name), read(r.t, "testdata/deployers/"+name))
}

// deployWith gives the cluster the definition of flux or argocd, and deploys cart as that would.
func (r *reader) deployWith(deployer string) {
	r.cluster.Kubectl(r.t, "apply", "-l", "deployer="+deployer, "-f", "../fleettest/testdata/definitions.yaml")
	r.cluster.Kubectl(r.t, "wait", "--for", "condition=Established", "crd", "-l", "deployer="+deployer)
	r.run(read(r.t, "testdata/deployers/"+deployer+".sh"), 0)
}
