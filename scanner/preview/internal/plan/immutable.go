package plan

import (
	"context"
	"encoding/json"
	"errors"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/diff"
	"github.com/driftscan/driftscan/scanner/internal/immutable"
	"github.com/driftscan/driftscan/scanner/internal/present"
	"github.com/driftscan/driftscan/scanner/internal/shape"
	"github.com/driftscan/driftscan/scanner/internal/source"
	"github.com/driftscan/driftscan/scanner/preview/internal/objectdiff"
	"github.com/driftscan/driftscan/scanner/preview/result"
)

// checkImmutable refuses a write that changes an immutable field of a live object.
func (p *Plan) checkImmutable(ctx context.Context, it *item, written map[string]any) error {
	kind := it.kind().GroupKind()
	if !immutable.Knows(kind) {
		return nil
	}
	s := shape.Of(it.kind())
	live, errLive := objectdiff.Prepare(it.live, it.resource, s, false)
	after, errAfter := objectdiff.Prepare(present.JSON(written), it.resource, s, false)
	var observed struct{ Status map[string]any }
	if err := errors.Join(errLive, errAfter, json.Unmarshal(it.live, &observed)); err != nil {
		return err
	}

	before := withStatusOf(live, map[string]any{"status": observed.Status})
	fields := map[immutable.Verdict][]string{}
	for _, change := range p.writes(it, s, live, after) {
		update := immutable.Update{Before: before, After: after, Path: change.Path, From: change.Actual, To: change.Expected}
		verdict := immutable.Judge(kind, update)
		if verdict != immutable.Allowed {
			fields[verdict] = append(fields[verdict], p.showPath(it, change.Path))
		} else if kind.Kind == "PersistentVolumeClaim" && change.Path.Pointer() == "/spec/resources/requests/storage" {
			p.checkExpansion(ctx, it, live)
		}
	}

	if refused := fields[immutable.Refused]; len(refused) > 0 {
		refusal := p.refuse(result.ReasonImmutable, &it.resource,
			"%s: the server does not allow this change to %s. Keep the live value in the chart, or delete the object so that Helm creates it anew.",
			it.resource, enumerate(refused))
		refusal.Field = refused[0]
	}
	if uncertain := fields[immutable.Uncertain]; len(uncertain) > 0 {
		p.Warn("%s: whether the server allows this change to %s depends on its version and feature gates.", it.resource, enumerate(uncertain))
	}
	return nil
}

// writes returns the single fields in which the stored object will differ from the live one. Each change leads from
// after to live, since it is live that has the defaults which the server will put back.
func (p *Plan) writes(it *item, s *shape.Shape, live, after map[string]any) []diff.Change {
	differ := p.differ(it, s, after, live)
	isDefault := differ.IsDefault
	differ.IsDefault = func(u diff.Undeclared) bool {
		return !immutable.IsDefaultedOnce(it.kind().GroupKind(), u.Path) && isDefault(u)
	}

	changes := slices.Concat(leaves(differ, differ.Compare(after, live)), reorderings(it.kind().Kind, live, after))
	// A webhook that changed Helm's last write will change the next one.
	return slices.DeleteFunc(changes, func(c diff.Change) bool {
		return slices.ContainsFunc(it.findings, func(f report.Finding) bool {
			return f.Cause == report.CauseAdmission && holds(f.Path, c.Path.Pointer()) && !it.isRedeclared()
		})
	})
}

// leaves splits each map or list that is added or removed as a whole into its parts.
func leaves(differ diff.Differ, changes []diff.Change) (parts []diff.Change) {
	for _, change := range changes {
		if inner := differ.Split(change); len(inner) > 0 {
			parts = append(parts, leaves(differ, inner)...)
		} else {
			parts = append(parts, change)
		}
	}
	return parts
}

// orderFree holds the lists under an immutable field that the server compares as sets.
var orderFree = map[string]field.Patterns{
	"Pod":           field.MustParse("spec.{tolerations,schedulingGates}"),
	"ResourceQuota": field.MustParse("spec.scopes"),
}

// reorderings returns the lists whose items change places. A comparison takes that for no change where the order means
// nothing, but the server holds an immutable field to its very order.
func reorderings(kind string, live, after map[string]any) (changes []diff.Change) {
	field.Path{}.Walk(after, func(path field.Path, value any) {
		items, _ := value.([]any)
		counterpart, _ := path.Lookup(live)
		old, _ := counterpart.([]any)
		if len(items) < 2 || len(items) != len(old) || orderFree[kind].Match(path) {
			return
		}
		for i, item := range items {
			if !isPartOf(item, old[i]) && slices.ContainsFunc(old, func(other any) bool { return isPartOf(item, other) }) {
				changes = append(changes, diff.Change{Type: report.TypeChanged, Path: byPlace(path), Expected: items, Actual: old})
				return
			}
		}
	})
	return changes
}

// byPlace returns a copy of a walk's path that is fit to be shown.
func byPlace(path field.Path) field.Path {
	path = slices.Clone(path)
	for i := range path {
		path[i].Selector = nil
	}
	return path
}

// isPartOf reports whether whole has all that part has, and so at most adds defaults.
func isPartOf(part, whole any) bool {
	switch typed := part.(type) {
	case map[string]any:
		for key, inner := range typed {
			if !isPartOf(inner, field.Get[any](whole, key)) {
				return false
			}
		}
		return true
	case []any:
		return slices.EqualFunc(typed, field.Get[[]any](whole), isPartOf)
	default:
		return reflect.DeepEqual(part, whole)
	}
}

var storageClasses = source.Resource{Kind: schema.GroupVersionKind{Group: "storage.k8s.io", Version: "v1", Kind: "StorageClass"}, Plural: "storageclasses"}

// checkExpansion refuses a larger claim unless its class allows that, as the admission plugin PersistentVolumeClaimResize does.
func (p *Plan) checkExpansion(ctx context.Context, it *item, claim map[string]any) {
	var class struct{ AllowVolumeExpansion bool }
	if name := field.Get[string](claim, "spec", "storageClassName"); name != "" {
		encoded, err := p.storageClass(ctx, name)
		if err == nil {
			err = json.Unmarshal(encoded, &class)
		}
		if err != nil && !errors.Is(err, source.ErrNotFound) {
			p.Warn("%s grows, and whether its StorageClass allows that was not checked: %v.", it.resource, err)
			return
		}
	}
	if !class.AllowVolumeExpansion {
		refusal := p.refuse(result.ReasonImmutable, &it.resource, "%s cannot grow, since it has no StorageClass with allowVolumeExpansion.", it.resource)
		refusal.Field = "spec.resources.requests.storage"
	}
}

// storageClass returns a class as this operation has left it. Helm writes classes before claims.
func (p *Plan) storageClass(ctx context.Context, name string) ([]byte, error) {
	for _, it := range p.items {
		if it.kind() == storageClasses.Kind && it.resource.Name == name && it.after != nil {
			return it.after, nil
		}
	}
	return p.Client.Get(ctx, storageClasses, "", name)
}
