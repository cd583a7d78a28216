package object

import (
	"cmp"
	"errors"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

const maxListDepth = 10

// ListType is the type of a list. The items of a typed one, such as a SecretList, take theirs from it.
type ListType struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
}

// head is what identifies an object or a list.
type head struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Metadata   struct {
		Name         string `json:"name"`
		GenerateName string `json:"generateName"`
		Namespace    string `json:"namespace"`
	} `json:"metadata"`
	Items jsontext.Value `json:"items"`
}

// ErrNoObject marks a document that parses, but lacks what identifies an object.
var ErrNoObject = errors.New("holds something that is no Kubernetes object with an apiVersion, a kind and a name")

// flatten appends the object in raw, or the items of a list. As for kubectl, anything with a top-level items is a list.
func flatten(objects []Encoded, raw []byte, list ListType, depth int) ([]Encoded, error) {
	if len(raw) == 0 || string(raw) == "null" {
		return objects, nil
	}

	var h head
	if json.Unmarshal(raw, &h, Lenient...) != nil {
		return nil, ErrNoObject
	}
	h.APIVersion = cmp.Or(h.APIVersion, list.APIVersion)
	h.Kind = cmp.Or(h.Kind, strings.TrimSuffix(list.Kind, "List"))

	if h.Items == nil {
		name := cmp.Or(h.Metadata.Name, h.Metadata.GenerateName)
		version, err := schema.ParseGroupVersion(h.APIVersion)
		hasType := err == nil && version.Version != "" && h.Kind != ""
		if !hasType || name == "" {
			return nil, ErrNoObject
		}
		return append(objects, Encoded{
			Kind:        version.WithKind(h.Kind),
			Namespace:   h.Metadata.Namespace,
			Name:        name,
			IsGenerated: h.Metadata.Name == "",
			JSON:        raw,
		}), nil
	}

	if depth == maxListDepth {
		return nil, OverLimit("nests lists more than %d deep", maxListDepth)
	}
	var items []jsontext.Value
	err := json.Unmarshal(h.Items, &items, Lenient...)
	if err != nil {
		return nil, ErrNoObject
	}
	for _, item := range items {
		objects, err = flatten(objects, item, ListType{APIVersion: h.APIVersion, Kind: h.Kind}, depth+1)
		if err != nil {
			return nil, err
		}
	}
	return objects, nil
}
