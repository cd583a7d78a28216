package policy_test

import (
	"fmt"
	"slices"
	"testing"
)

func TestReferences(t *testing.T) {
	set := load(t, "attachments: {apiVersion: example.test/v1, kind: Door, field: spec.to, to: Service}")

	for _, c := range []struct {
		kind, object string
		want         []string
	}{
		{"Door", "spec: {to: web}", []string{"Service shop/web"}},
		{"Door", "spec: {to: {name: web, kind: Other, namespace: far}}", []string{"Other far/web"}},
		{"Door", "spec: {to: {kind: Service}}", nil},
		{
			"RoleBinding", "{subjects: [{kind: User, name: 'system:serviceaccount:ci:builder'}], roleRef: {name: view}}",
			[]string{"ServiceAccount ci/builder", "Role shop/view"},
		},
		{"Service", "spec: {selector: {app: web}}", []string{"Pod shop/map[app:web]"}},
		{"Service", "spec: {selector: {}}", nil},
		{"NetworkPolicy", "spec: {podSelector: {a: b}, ingress: [{}]}", []string{"Pod shop/map[a:b]"}},
		{"NetworkPolicy", "spec: {podSelector: {a: b}, ingress: []}", nil}, // it allows nothing
		{"NetworkPolicy", "spec: {podSelector: {a: b}, ingress: [{}], policyTypes: [Egress]}", nil},
		{
			"RoleBinding", "subjects: [{kind: Group, name: 'system:serviceaccounts:ci'}]",
			[]string{"Group shop/system:serviceaccounts:ci", "ServiceAccount ci/"},
		},
	} {
		var got []string
		for _, relation := range set.Relations() {
			if relation.Kind.Kind != c.kind {
				continue
			}
			for _, reference := range relation.References(decodeMap(t, c.object), "shop") {
				target := reference.Name
				if reference.Selector != nil {
					target = fmt.Sprint(reference.Selector)
				}
				got = append(got, reference.Kind+" "+reference.Namespace+"/"+target)
			}
		}

		if !slices.Equal(got, c.want) {
			t.Errorf("%s %s: got %q, want %q", c.kind, c.object, got, c.want)
		}
	}
}
