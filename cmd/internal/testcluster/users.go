package testcluster

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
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

// User adds a user, and returns the path of its kubeconfig once the grants are in force.
func (c *Cluster) User(t testing.TB, name string, grants ...Grant) string {
	t.Helper()
	for i, grant := range grants {
		c.grant(t, name, fmt.Sprintf("test-%s-%d", name, i), grant)
	}
	c.signing.Lock()
	defer c.signing.Unlock()
	user, err := c.plane.AddUser(envtest.User{Name: name}, nil)
	must(t, err)
	return c.writeKubeconfig(t, name, user.Config())
}

func (c *Cluster) grant(t testing.TB, user, role string, grant Grant) {
	t.Helper()
	// The authorizer learns of roles a moment later. This made-up resource shows when it has.
	probe := rbacv1.PolicyRule{Verbs: []string{"get"}, APIGroups: []string{"probe.test"}, Resources: []string{role}}
	rbac, meta, create := c.Client.RbacV1(), metav1.ObjectMeta{Name: role}, metav1.CreateOptions{}
	rules := append([]rbacv1.PolicyRule{probe}, grant.Rules...)
	_, err := rbac.ClusterRoles().Create(t.Context(), &rbacv1.ClusterRole{ObjectMeta: meta, Rules: rules}, create)
	must(t, err)

	subjects := []rbacv1.Subject{{Kind: rbacv1.UserKind, Name: user}}
	ref := rbacv1.RoleRef{Kind: "ClusterRole", Name: role}
	if grant.Namespace == "" {
		binding := &rbacv1.ClusterRoleBinding{ObjectMeta: meta, Subjects: subjects, RoleRef: ref}
		_, err = rbac.ClusterRoleBindings().Create(t.Context(), binding, create)
	} else {
		binding := &rbacv1.RoleBinding{ObjectMeta: meta, Subjects: subjects, RoleRef: ref}
		_, err = rbac.RoleBindings(grant.Namespace).Create(t.Context(), binding, create)
	}
	must(t, err)

	question := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
		User: user,
		ResourceAttributes: &authorizationv1.ResourceAttributes{
			Namespace: grant.Namespace, Verb: "get", Group: "probe.test", Resource: role,
		},
	}}
	must(t, wait.PollUntilContextTimeout(t.Context(), 20*time.Millisecond, time.Minute, true, func(ctx context.Context) (bool, error) {
		answer, err := c.Client.AuthorizationV1().SubjectAccessReviews().Create(ctx, question, create)
		return err == nil && answer.Status.Allowed, err
	}))
}

func (c *Cluster) writeKubeconfig(t testing.TB, user string, config *rest.Config) string {
	path := c.path(user + ".kubeconfig")
	must(t, clientcmd.WriteToFile(clientcmdapi.Config{
		CurrentContext: Context,
		Contexts:       map[string]*clientcmdapi.Context{Context: {Cluster: Context, AuthInfo: user}},
		Clusters:       map[string]*clientcmdapi.Cluster{Context: {Server: config.Host, CertificateAuthorityData: config.CAData}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{user: {ClientCertificateData: config.CertData, ClientKeyData: config.KeyData}},
	}, path))
	return path
}

// auditPolicy logs a request before it is served, so the log is whole as soon as a client has its answer. Some people's
// are logged as a production cluster would: at every stage, and for carol and dave with their bodies.
const auditPolicy = `apiVersion: audit.k8s.io/v1
kind: Policy
rules:
- {level: None, userGroups: ["system:masters"]}
- {level: Metadata, users: [alice, bob, ops]}
- {level: Request, users: [carol, dave]}
- {level: Metadata, omitStages: [ResponseStarted, ResponseComplete, Panic]}
`

// AuditLog returns the path of the API server's audit log.
func (c *Cluster) AuditLog() string { return c.path("audit.log") }

// People adds users who may do everything, and returns a variable for each one's kubeconfig: NAME=PATH, in capitals.
func (c *Cluster) People(t testing.TB, names ...string) (env []string) {
	t.Helper()
	everything := Grant{Rules: []rbacv1.PolicyRule{{Verbs: []string{"*"}, APIGroups: []string{"*"}, Resources: []string{"*"}}}}
	for _, name := range names {
		env = append(env, strings.ToUpper(name)+"="+c.User(t, name, everything))
	}
	return env
}

// Request is one request as the API server saw it. Verb is that of RBAC: get, list, watch, create and so on.
type Request struct {
	Verb string `json:"verb"`
	URI  string `json:"requestURI"`
}

// Requests returns from the audit log everything that a user other than the admin has sent so far.
func (c *Cluster) Requests(t testing.TB, user string) []Request {
	t.Helper()
	log, err := os.ReadFile(c.AuditLog())
	must(t, err)
	var requests []Request
	for line := range bytes.Lines(log) {
		if !bytes.HasSuffix(line, []byte("\n")) {
			break // another user's request is being written
		}
		var event struct {
			Request
			User struct{ Username string }
		}
		must(t, json.Unmarshal(line, &event))
		if event.User.Username == user {
			requests = append(requests, event.Request)
		}
	}
	return requests
}
