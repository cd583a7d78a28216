package compare

import (
	"reflect"
	"slices"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/declared"
	"github.com/driftscan/driftscan/scanner/internal/diff"
)

// revisions is an object as some other revisions declare it.
type revisions struct {
	versions []version
	// lacking says that some revision does not declare the object, and declaring that some does.
	lacking, declaring bool
	// complete says that all could be fetched.
	complete bool
}

type version struct {
	declared map[string]any
	changes  []diff.Change
	// differing holds where the live object differs: true for such a place, and false for one that only holds some.
	differing map[string]bool
}

func (c *comparison) compareWith(fetch func(report.Resource) ([]*declared.Object, bool)) *revisions {
	if fetch == nil {
		return &revisions{complete: true}
	}
	objects, complete := fetch(c.object.Resource)
	r := &revisions{complete: complete, lacking: slices.Contains(objects, nil)}
	for _, o := range objects {
		r.declaring = r.declaring || o != nil
		if o == nil || c.source.JSON == nil {
			continue
		}
		prepared, err := c.prepare(*o)
		if err != nil {
			continue
		}
		v := version{declared: prepared.Fields, differing: map[string]bool{}}
		v.changes = c.diff(v.declared)
		for _, change := range v.changes {
			around, own := places(change)
			for _, place := range around {
				if !v.differing[place] {
					v.differing[place] = false
				}
			}
			v.differing[own] = change.Moved == nil
		}
		r.versions = append(r.versions, v)
	}
	return r
}

// places goes by positions in the live object, which are the same against every revision. A removed item has none.
func places(change diff.Change) (around []string, own string) {
	for depth := 1; depth < len(change.Path); depth++ {
		around = append(around, change.Path[:depth].Pointer())
	}
	if last := change.Path.Last(); last.IsItem && change.Type == report.TypeRemoved {
		return around, change.Path.Parent().Pointer() + "/-" + field.Path{last}.String()
	}
	return around, change.Path.Pointer()
}

// explain reports whether, at the changed field, the live object is just as one of the revisions declares it.
func (r *revisions) explain(change diff.Change) bool {
	around, own := places(change)
	return slices.ContainsFunc(r.versions, func(v version) bool {
		_, differs := v.differing[own]
		return !differs && !slices.ContainsFunc(around, func(place string) bool { return v.differing[place] })
	})
}

// declareOtherwise reports whether any of the revisions has another value at a path than the given object has.
func (r *revisions) declareOtherwise(path field.Path, declared map[string]any) bool {
	value, _ := path.Lookup(declared)
	return slices.ContainsFunc(r.versions, func(v version) bool {
		other, _ := path.Lookup(v.declared)
		return !reflect.DeepEqual(value, other)
	})
}
