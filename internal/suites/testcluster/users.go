package testcluster

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	authorizationv1 "k8s.io/api/authorization/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
)

// Context is the name of the one context in each kubeconfig, and so the cluster's name in a report.
const Context = "test"

// Grant allows what its rules name: in one namespace, which must exist, or everywhere if Namespace is empty.
type Grant struct {
	Namespace string
	Rules     []rbacv1.PolicyRule
}

// onEverything returns a grant of some verbs on every resource.
func onEverything(verbs ...string) Grant {
	return Grant{Rules: []rbacv1.PolicyRule{{Verbs: verbs, APIGroups: []string{"*"}, Resources: []string{"*"}}}}
}

// User adds a user, and returns the path of its kubeconfig once the grants are in force.
func (c *Cluster) User(t testing.TB, name string, grants ...Grant) string {
	t.Helper()
	return c.addUser(t, name, rbacv1.Subject{Kind: rbacv1.GroupKind, Name: c.groupOf(name)}, grants...)
}

// addUser is User with the subject that gets the grants: the user's group, or its name.
func (c *Cluster) addUser(t testing.TB, name string, subject rbacv1.Subject, grants ...Grant) string {
	t.Helper()
	for i, grant := range grants {
		role := fmt.Sprintf("%s-%d", c.groupOf(name), i)
		c.bindRole(t, subject, role, grant)
		c.awaitRole(t, name, role, grant.Namespace)
	}

	config, err := authority{c.plane}.AddUser(envtest.User{Name: name, Groups: []string{c.groupOf(name)}}, c.Config)
	must(t, err)
	path := c.path(name + ".kubeconfig")
	must(t, writeKubeconfig(path, name, config))
	return path
}

// groupOf returns the group whose only member is this test's user of a name. Rights and requests go by the group, since
// another test on the control plane can have a user of the same name.
func (c *Cluster) groupOf(user string) string {
	return "test-" + c.id + "-" + user
}

// People adds users who may do everything. For each it returns an environment variable with the path of that user's
// kubeconfig, such as ALICE=PATH for alice.
//
// Their rights go by their names, so that one can impersonate another. Give those names to no user with narrow rights.
func (c *Cluster) People(t testing.TB, names ...string) []string {
	t.Helper()
	var env []string
	for _, name := range names {
		kubeconfig := c.addUser(t, name, rbacv1.Subject{Kind: rbacv1.UserKind, Name: name}, onEverything("*"))
		env = append(env, strings.ToUpper(name)+"="+kubeconfig)
	}
	return env
}

// probeGroup is a made-up API group. Each role may get the resource of its own name there, so that awaitRole can ask
// about that role alone.
const probeGroup = "probe.test"

// bindRole creates a ClusterRole with the grant's rules, and binds it to the subject.
func (c *Cluster) bindRole(t testing.TB, subject rbacv1.Subject, role string, grant Grant) {
	t.Helper()
	rbac := c.Client.RbacV1()
	meta := metav1.ObjectMeta{Name: role}

	probe := rbacv1.PolicyRule{Verbs: []string{"get"}, APIGroups: []string{probeGroup}, Resources: []string{role}}
	rules := append([]rbacv1.PolicyRule{probe}, grant.Rules...)
	_, err := rbac.ClusterRoles().Create(t.Context(), &rbacv1.ClusterRole{ObjectMeta: meta, Rules: rules},
		metav1.CreateOptions{})
	must(t, err)

	subjects := []rbacv1.Subject{subject}
	ref := rbacv1.RoleRef{Kind: "ClusterRole", Name: role}
	if grant.Namespace == "" {
		binding := &rbacv1.ClusterRoleBinding{ObjectMeta: meta, Subjects: subjects, RoleRef: ref}
		_, err = rbac.ClusterRoleBindings().Create(t.Context(), binding, metav1.CreateOptions{})
	} else {
		binding := &rbacv1.RoleBinding{ObjectMeta: meta, Subjects: subjects, RoleRef: ref}
		_, err = rbac.RoleBindings(grant.Namespace).Create(t.Context(), binding, metav1.CreateOptions{})
	}
	must(t, err)
}

// awaitRole waits until the authorizer knows of a role's binding, which is a moment after it was created.
func (c *Cluster) awaitRole(t testing.TB, user, role, namespace string) {
	t.Helper()
	review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
		User:   user,
		Groups: []string{c.groupOf(user)},
		ResourceAttributes: &authorizationv1.ResourceAttributes{
			Namespace: namespace, Verb: "get", Group: probeGroup, Resource: role,
		},
	}}
	isAllowed := func(ctx context.Context) (bool, error) {
		answer, err := c.Client.AuthorizationV1().SubjectAccessReviews().Create(ctx, review, metav1.CreateOptions{})
		if err != nil {
			return false, err
		}
		return answer.Status.Allowed, nil
	}
	must(t, wait.PollUntilContextTimeout(t.Context(), 20*time.Millisecond, time.Minute, true, isAllowed))
}

// writeKubeconfig saves a user's client certificate as a kubeconfig.
func writeKubeconfig(path, user string, config *rest.Config) error {
	kubeconfig := clientcmdapi.NewConfig()
	kubeconfig.CurrentContext = Context
	kubeconfig.Contexts[Context] = &clientcmdapi.Context{Cluster: Context, AuthInfo: user}
	kubeconfig.Clusters[Context] = &clientcmdapi.Cluster{Server: config.Host, CertificateAuthorityData: config.CAData}
	kubeconfig.AuthInfos[user] = &clientcmdapi.AuthInfo{ClientCertificateData: config.CertData, ClientKeyData: config.KeyData}
	return clientcmd.WriteToFile(*kubeconfig, path)
}
