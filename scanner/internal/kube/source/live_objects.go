package source

import (
	"bytes"
	"context"
	"fmt"
	"net/url"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"

	"github.com/driftscan/driftscan/scanner/internal/kube/object"
)

// Objects come as JSON, not protobuf, so that fields newer than our types survive.
const acceptJSON = "application/json"

// apiPath returns the steps of the URL path under which a group and version is served.
func apiPath(version schema.GroupVersion) []string {
	if version.Group == "" {
		return []string{"api", version.Version}
	}
	return []string{"apis", version.Group, version.Version}
}

// resourceRequest returns the request for a kind's objects in a namespace, or in all. verb is RBAC's, for the messages.
func resourceRequest(verb string, resource Resource, namespace string) request {
	r := request{path: apiPath(resource.Kind.GroupVersion()), accept: acceptJSON, query: url.Values{}}
	where := ""
	switch {
	case resource.Namespaced && namespace != "":
		r.path = append(r.path, "namespaces", namespace)
		where = " in namespace " + namespace
	case resource.Namespaced:
		where = " in all namespaces"
	}

	r.path = append(r.path, resource.Plural)
	r.action = fmt.Sprintf("%s %s%s", verb, resource, where)
	r.grant = fmt.Sprintf("%s on %s", verb, resource)
	return r
}

// Get implements Source.
func (c *Live) Get(ctx context.Context, resource Resource, namespace, name string) (found []byte, err error) {
	// A manifest could otherwise steer the request to a subresource, or to another path altogether.
	if len(rest.IsValidPathSegmentName(name))+len(rest.IsValidPathSegmentName(namespace)) > 0 {
		return nil, ErrNotFound
	}

	r := resourceRequest("get", resource, namespace)
	r.path = append(r.path, name)

	err = c.get(ctx, r, func(body []byte) error {
		if !hasMember(body, "metadata") {
			return errGarbled
		}
		found = body
		return nil
	})
	return found, err
}

// hasMember reports whether body is a whole JSON object with a member of that name.
func hasMember(body []byte, name string) bool {
	var members map[string]inPlace
	err := json.Unmarshal(body, &members, object.Lenient...)
	_, found := members[name]
	return err == nil && found
}

// List implements Source.
func (c *Live) List(ctx context.Context, resource Resource, query Query, page func([][]byte)) error {
	return listPages(ctx, c, resourceRequest("list", resource, query.Namespace), query, splitList, page)
}

// isListKind reports whether a reply's kind can be that of a list. A gateway's own JSON has none, and would otherwise
// read as an empty list.
func isListKind(kind string) bool { return kind != "" && kind != "Status" }

// inPlace is where a JSON value stands in a reply. It takes the place of a jsontext.Value, which would be a copy.
type inPlace struct{ start, end int64 }

func (p *inPlace) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	value, err := decoder.ReadValue()
	p.end = decoder.InputOffset()
	p.start = p.end - int64(len(value))
	return err
}

// splitList returns the items of a page, and the token for the next one.
func splitList(body []byte) (items [][]byte, next string, err error) {
	var list struct {
		Kind     string `json:"kind"`
		Metadata struct {
			Continue string `json:"continue"`
		} `json:"metadata"`
		Items []inPlace `json:"items"`
	}
	if err := json.Unmarshal(body, &list, object.Lenient...); err != nil || !isListKind(list.Kind) {
		return nil, "", errGarbled
	}

	for _, item := range list.Items {
		items = append(items, bytes.TrimSpace(body[item.start:item.end]))
	}
	return items, list.Metadata.Continue, nil
}
