package object_test

import (
	"strings"
	"testing"

	"github.com/driftscan/driftscan/scanner/internal/fixture"
	"github.com/driftscan/driftscan/scanner/internal/kube/object"
)

func FuzzParse(f *testing.F) {
	f.Add(object.SampleManifest)
	f.Add(fixture.Deployment)
	f.Add("a: &a [1]\nb: *a\n")
	f.Fuzz(func(t *testing.T, text string) {
		objects, _ := object.ParseManifest(text)
		for _, o := range objects {
			if o.Name == "" || o.Kind.Kind == "" || o.Kind.Version == "" {
				t.Errorf("got an object without an identity: %+v", o)
			}
		}
	})
}

func BenchmarkParse(b *testing.B) {
	text := strings.Repeat("---\n# Source: app/templates/api.yaml\n"+fixture.Deployment, 10)
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		if _, err := object.ParseManifest(text); err != nil {
			b.Fatal(err)
		}
	}
}
