package argocd

import (
	"bytes"
	"encoding/base64"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	corev1 "k8s.io/api/core/v1"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/kube/object"
	"github.com/driftscan/driftscan/scanner/internal/release/declared"
)

// This file reads what an object should be from the live object itself, since Argo CD stores no manifest.

const (
	syncOptionsAnnotation    = "argocd.argoproj.io/sync-options"
	compareOptionsAnnotation = "argocd.argoproj.io/compare-options"
)

// synced is a live object of an Application.
type synced struct {
	object.Object
	// method is that of the last sync.
	method report.SyncMethod
	// at is when the last sync that is known to have written it began. It can be zero.
	at time.Time
	// entries holds its managedFields, and own those that are Argo CD's.
	entries, own object.ManagedFields
}

// declareAll completes the Application's objects from their live ones, which live returns as JSON, or as nil.
func (a *Application) declareAll(objects []declared.Object, live func(*declared.Object) []byte) {
	var hasRandomSecret bool
	for i := range objects {
		o := &objects[i]
		decoded, err := object.Decode(live(o))
		if err != nil {
			if o.Presence == declared.Unconfirmed && a.earlier.hasSeen(keyOf(o)) {
				o.Presence = declared.Required
			}
			continue // the comparison reports an object that is absent or cannot be read
		}

		s := a.synced(o, decoded)
		s.declare(o)
		if o.Presence == declared.Unconfirmed {
			// It may differ from the source only because the partial sync left it out.
			o.Presence, o.Verdict = declared.Planned, min(o.Verdict, declared.Differs)
			if a.hasDeployed(decoded) {
				o.Presence = declared.Required
			}
		}

		o.Synced.Method, o.Synced.WrittenAt = s.methodUnder(a.Spec.SyncPolicy.Options), s.writtenAt()
		o.Synced.Unverified = o.Synced.Unverified && o.Known != declared.Whole
		hasStrayWrite := o.Verdict != declared.NoVerdict && s.hasStrayWrite(a.revision())
		o.HasLostField = a.earlier.hadLostField(keyOf(o), o.Synced) ||
			(hasStrayWrite && a.countsSyncsOf(s) && (o.Verdict == declared.OutOfSync || a.isAhead()))

		// Argo CD's server-side diff does not expect the defaults in a StatefulSet's claim templates.
		hasClaimTemplates := field.Get[any](s.Fields, "spec", "volumeClaimTemplates") != nil
		if o.Verdict == declared.OutOfSync && ((hasClaimTemplates && !hasStrayWrite) || (o.IsSecret() && s.hasRandomData())) {
			o.Verdict = declared.DoubtfullyOutOfSync
			hasRandomSecret = hasRandomSecret || o.IsSecret()
		}
	}

	// Argo CD renders a chart without the cluster, so a random password or certificate differs each time, and with it every
	// checksum and CA bundle that is made of it.
	for i, o := range objects {
		if hasRandomSecret && o.Verdict == declared.OutOfSync && derived.Match(o.JSON) {
			objects[i].Verdict = declared.DoubtfullyOutOfSync
			objects[i].HasLostField = a.earlier.hadLostField(keyOf(&o), o.Synced)
		}
	}
}

func keyOf(o *declared.Object) report.ObjectKey { return o.Resource(o.Namespace != "").Key() }

// countsSyncsOf reports whether the history may hold every sync that wrote an object. It has no partial ones, such as self-heal's,
// and nothing from before the Application was made.
func (a *Application) countsSyncsOf(s *synced) bool {
	history := a.Status.History
	created, _ := time.Parse(time.RFC3339, field.Get[string](s.Fields, "metadata", "creationTimestamp"))
	return len(history) > 0 && !s.writtenAt().After(history[len(history)-1].DeployedAt) &&
		!created.Before(a.Metadata.CreationTimestamp.Time) && !a.Spec.SyncPolicy.Automated.SelfHeal
}

// hasDeployed reports whether a live object has a tracking id, or was there when the last sync of all objects ended.
func (a *Application) hasDeployed(live object.Object) bool {
	created, err := time.Parse(time.RFC3339, field.Get[string](live.Fields, "metadata", "creationTimestamp"))
	history := a.Status.History
	return live.Annotation(trackingAnnotation) != "" || (err == nil && !created.After(history[len(history)-1].DeployedAt))
}

// synced reads how an object was written.
func (a *Application) synced(o *declared.Object, live object.Object) *synced {
	s := &synced{Object: live, at: a.syncedAt(o)}
	s.method = s.methodUnder(a.lastOptions())
	s.entries, _ = object.ParseManagedFields(live.ManagedFields) // unreadable ones count as none
	for _, e := range s.entries {
		// A write that changes no value takes no field from its owner. But a replace leaves nothing that it does not declare.
		isArgos := e.Manager == applyManager || e.Manager == controllerManager || (s.method.Replaces() && s.isBeforeSync(e))
		if isArgos && e.Subresource == "" {
			s.own = append(s.own, e)
		}
	}
	return s
}

// methodUnder returns how a sync with some options writes the object. Its own options beat those.
func (s *synced) methodUnder(options []string) report.SyncMethod {
	has := func(option string) bool {
		return s.isAnnotated(option+"=true") || (slices.Contains(options, option+"=true") && !s.isAnnotated(option+"=false"))
	}
	switch {
	case has("Replace") && has("Force"):
		return report.Recreate
	case has("Replace"):
		return report.Replace
	case has("ServerSideApply"):
		return report.ServerSideApply
	default:
		return report.ClientSideApply
	}
}

// writtenAt returns when Argo CD last changed the object, or the zero time.
func (s *synced) writtenAt() (last time.Time) {
	for _, e := range s.own {
		if e.WrittenAt().After(last) {
			last = e.WrittenAt().UTC()
		}
	}
	return last
}

func (s *synced) isAnnotated(option string) bool {
	return strings.Contains(s.Annotation(syncOptionsAnnotation)+","+s.Annotation(compareOptionsAnnotation), option)
}

func (s *synced) isBeforeSync(e *object.FieldsEntry) bool {
	return !e.WrittenAt().IsZero() && e.WrittenAt().Before(s.at)
}

// declare completes an object's declaration.
func (s *synced) declare(o *declared.Object) {
	switch annotation := s.lastApplied(); {
	case annotation != nil:
		o.JSON, o.Known = annotation, declared.Whole
	case len(s.own) > 0:
		o.JSON, o.Known = encode(o, s.ownedFields(o.IsSecret())), declared.OwnedFields
		if s.method == report.ServerSideApply {
			o.AppliedAt = s.at
		}
	default:
		return
	}

	if o.Presence == declared.LeftOver && (s.isAnnotated("Prune=false") || s.isAnnotated("IgnoreExtraneous")) {
		o.Presence = declared.Kept
	}
}

// lastApplied returns the manifest in the last-applied annotation, or nil unless that is what Argo CD last applied.
func (s *synced) lastApplied() []byte {
	key := []byte(`"f:` + corev1.LastAppliedConfigAnnotation + `"`)
	writers := slices.DeleteFunc(slices.Clone(s.entries), func(e *object.FieldsEntry) bool { return !bytes.Contains(e.FieldsV1.GetRawBytes(), key) })
	if len(writers) == 0 {
		return nil
	}

	// A client-side sync sets the annotation, and so vouches for a copy of it that it had no need to change.
	writer := writers[0]
	isVouchedFor := s.method == report.ClientSideApply && s.isBeforeSync(writer)
	isArgos := slices.ContainsFunc(writers, func(e *object.FieldsEntry) bool { return !e.IsApply() && slices.Contains(s.own, e) })
	// A server-side apply leaves the annotation as it was.
	isStale := slices.ContainsFunc(s.own, func(e *object.FieldsEntry) bool {
		order := e.WrittenAt().Compare(writer.WrittenAt())
		return e.IsApply() && (order > 0 || (order == 0 && s.method == report.ServerSideApply))
	})

	annotation := []byte(s.Annotation(corev1.LastAppliedConfigAnnotation))
	if manifest, err := object.Decode(annotation); err != nil || manifest.Name() != s.Name() || isStale || (!isArgos && !isVouchedFor) {
		return nil
	}
	return annotation
}

// ownedFields returns the live fields that Argo CD owns.
func (s *synced) ownedFields(isSecret bool) map[string]any {
	// Beside a server-side apply, Argo CD's other entries are those of earlier syncs, and hold what those left behind.
	own := s.own
	if i := slices.IndexFunc(own, (*object.FieldsEntry).IsApply); i >= 0 && s.method == report.ServerSideApply {
		own = own[i : i+1]
	}

	fields := s.entries.Extract(s.Fields, func(e *object.FieldsEntry) bool { return slices.Contains(own, e) })
	if isSecret {
		s.addStringData(fields, own)
	}
	return fields
}

// addStringData adds the keys that Argo CD applied as a Secret's stringData. It owns them under that name, which the server does
// not store, so nobody owns them in data until someone changes them. A key that is gone is declared with no value.
func (s *synced) addStringData(fields map[string]any, own []*object.FieldsEntry) {
	for _, applied := range own {
		// A later sync restores the value, and leaves the key with whoever had changed it.
		hasOverwritten := func(e *object.FieldsEntry) bool {
			return !slices.Contains(own, e) && !e.WrittenAt().Before(applied.WrittenAt()) && !s.isBeforeSync(e)
		}

		for _, key := range applied.KeysUnder("stringData") {
			path := field.Keys("data", key)
			value, exists := path.Lookup(s.Fields)
			writers, depth := s.entries.Of(path, s.Fields)
			switch {
			case !exists:
				object.Child(fields, "data")[key] = ""
			case depth < len(path) || !slices.ContainsFunc(writers, hasOverwritten):
				object.Child(fields, "data")[key] = value
			}
		}
	}
}

var (
	// random matches a run of letters and digits that nobody would type, and derived an object that may hold a digest of one.
	random  = regexp.MustCompile(`[a-z0-9][A-Z][A-Za-z0-9]{3}|[A-Za-z0-9]{3}[a-z0-9][A-Z]|[A-Za-z0-9]{4}[0-9][A-Za-z]|[0-9][A-Za-z][A-Za-z0-9]{4}|[A-Z]{2}[a-z]|[A-Za-z]{16}`)
	derived = regexp.MustCompile(`(?i)checksum|hash|"caBundle"`)
)

// hasRandomData reports whether a Secret has a value that its chart may have made up.
func (s *synced) hasRandomData() bool {
	for _, encoded := range field.Get[map[string]any](s.Fields, "data") {
		if value, _ := base64.StdEncoding.DecodeString(field.Get[string](encoded)); random.Match(value) || !utf8.Valid(value) {
			return true
		}
	}
	return false
}

// hasStrayWrite reports whether the object has more generations than some syncs can have made, and no entry that accounts for them.
// A label makes no generation, but a Deployment's annotation does.
func (s *synced) hasStrayWrite(syncs int) bool {
	isOthers := func(e *object.FieldsEntry) bool {
		if e.Subresource == "status" || slices.Contains(s.own, e) {
			return false
		}
		owned := s.entries.Extract(s.Fields, func(other *object.FieldsEntry) bool { return other == e })
		hasOnlyLabels := len(owned) == 1 && len(field.Get[map[string]any](owned, "metadata")) == 1 && field.Get[any](owned, "metadata", "labels") != nil
		return !hasOnlyLabels
	}
	return field.Get[int64](s.Fields, "metadata", "generation") > int64(max(syncs, 1)) && !slices.ContainsFunc(s.entries, isOthers)
}
