package report

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/driftscan/driftscan/internal/digest"
	"github.com/driftscan/driftscan/internal/display"
)

// This file lets one finding stand for an object that acts on several releases. Rules, baselines and merges judge each
// release by itself, so they split such a finding into a part for each, and join again the parts that have fared alike.

// Attachment is one of the releases that a finding's object acts on. It holds what can differ between them.
type Attachment struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	// Object is the release's object that is acted on, as in "apps/v1 Deployment shop/web".
	Object string `json:"object"`
	// Baseline and FirstSeen are set where they are not the finding's.
	Baseline  Novelty   `json:"baseline,omitempty"`
	FirstSeen time.Time `json:"firstSeen,omitzero"`
	// The rest are as in a [Finding], but Checksum is set only if masking hides a part of the attached object.
	Checksum string       `json:"checksum,omitempty"`
	Real     *digest.Real `json:"-"`
	Chart    string       `json:"chart,omitempty"`
	Labels   Labels       `json:"labels,omitempty"`
	Storage  Storage      `json:"storage,omitempty"`
}

// Ref returns the release.
func (a Attachment) Ref() ReleaseRef { return ReleaseRef{Namespace: a.Namespace, Name: a.Name} }

// AttachedMessage returns the message of a finding about an object that acts on one release.
func AttachedMessage(attached, target Resource, release ReleaseRef) string {
	return attached.String() + " acts on " + target.String() + " of release " + release.Name + ", and no release declares it."
}

// ReleaseKeys returns the key of each release that a finding is about. Only an attached object can have more than one.
func (f *Finding) ReleaseKeys() []ReleaseKey {
	keys := []ReleaseKey{f.ReleaseKey()}
	for _, a := range f.Releases {
		if a.Ref() != f.Release {
			keys = append(keys, ReleaseKey{Cluster: f.Cluster, Release: a.Ref()})
		}
	}
	return keys
}

// Parts returns the finding as each of its releases alone has it. The parts keep its ID.
func (f *Finding) Parts() iter.Seq[Finding] {
	return func(yield func(Finding) bool) {
		if len(f.Releases) == 0 {
			yield(*f)
		}
		for _, a := range f.Releases {
			part := *f
			part.Releases = nil
			part.Baseline, part.FirstSeen = cmp.Or(a.Baseline, f.Baseline), cmp.Or(a.FirstSeen, f.FirstSeen)
			part.Release, part.AttachedTo = a.Ref(), a.target()
			part.Checksum, part.Real, part.Chart, part.Labels, part.Storage = a.Checksum, a.Real, a.Chart, a.Labels, a.Storage
			part.setMessage(AttachedMessage(orZero(f.Resource), *part.AttachedTo, a.Ref()))
			if !yield(part) {
				return
			}
		}
	}
}

// Only returns the finding, under the same ID, for those of its releases that keep accepts. It reports false if there is none.
func (f *Finding) Only(keep func(ReleaseKey, Labels) bool) (Finding, bool) {
	if len(f.Releases) == 0 {
		return *f, keep(f.ReleaseKey(), f.Labels)
	}

	rest := *f
	rest.Releases = slices.DeleteFunc(slices.Clone(f.Releases), func(a Attachment) bool {
		return !keep(ReleaseKey{Cluster: f.Cluster, Release: a.Ref()}, a.Labels)
	})
	switch len(rest.Releases) {
	case 0:
		return Finding{}, false
	case len(f.Releases):
		return *f, true
	}

	var parts []*Finding
	for part := range rest.Parts() {
		parts = append(parts, &part)
	}
	return joinParts(parts), true
}

func (a Attachment) target() *Resource {
	var r Resource
	r.APIVersion, r.Name, _ = strings.Cut(a.Object, " ")
	r.Kind, r.Name, _ = strings.Cut(r.Name, " ")
	if namespace, name, isNamespaced := strings.Cut(r.Name, "/"); isNamespaced {
		r.Namespace, r.Name = namespace, name
	}
	return &r
}

func (f *Finding) setMessage(message string) {
	f.Message = message
	if f.RevokedExcuse != nil {
		f.Message += " " + f.RevokedExcuse.String()
	}
}

// joinParts returns the one finding for some parts. What they share, such as the author, is taken from the oldest. A release
// that is new among known ones makes the finding [Changed].
func joinParts(parts []*Finding) Finding {
	f := *slices.MinFunc(parts, compareAge)
	if len(parts) == 1 {
		return f
	}
	if slices.ContainsFunc(parts, func(part *Finding) bool { return part.Baseline != f.Baseline }) {
		f.Baseline = Changed
	}
	// If the object has let go of a release that nobody deployed, it was the object that changed.
	if slices.ContainsFunc(parts, func(part *Finding) bool { return part.Resolution == ResolvedByRestore }) {
		f.Resolution = ResolvedByRestore
	}

	slices.SortFunc(parts, func(a, b *Finding) int { return compareReleases(a.ReleaseKey(), b.ReleaseKey()) })
	names := make([]string, len(parts))
	f.Releases = make([]Attachment, len(parts))
	for i, part := range parts {
		names[i] = part.Release.String()
		f.Releases[i] = part.attachmentIn(&f)
	}

	first := parts[0]
	f.Release, f.AttachedTo = first.Release, first.AttachedTo
	f.Checksum, f.Real, f.Chart, f.Labels, f.Storage = f.Releases[0].Checksum, first.Real, first.Chart, first.Labels, first.Storage

	const maxNamed = 3
	f.setMessage(fmt.Sprintf("%s acts on %d releases (%s), and no release declares it.", f.Resource, len(parts), display.JoinFirst(names, maxNamed)))
	return f
}

// attachmentIn returns a part as an entry of the finding that it is joined into.
func (f *Finding) attachmentIn(whole *Finding) Attachment {
	target := orZero(f.AttachedTo)
	a := Attachment{
		Namespace: f.Release.Namespace, Name: f.Release.Name, Object: target.APIVersion + " " + target.String(),
		Real: f.Real, Chart: f.Chart, Labels: f.Labels, Storage: f.Storage,
	}
	if isWhollyShown := f.Real != nil && len(f.Real.Keys) > 0 && f.Real.Digests[0] == f.Digest; !isWhollyShown {
		a.Checksum = f.Checksum
	}
	if f.Baseline != whole.Baseline {
		a.Baseline = f.Baseline
	}
	if !f.FirstSeen.Equal(whole.FirstSeen) {
		a.FirstSeen = f.FirstSeen
	}
	return a
}

// compareAge orders parts by when they were first seen, and then by release.
func compareAge(a, b *Finding) int {
	if isNew := a.Baseline == New; isNew != (b.Baseline == New) {
		if isNew {
			return 1
		}
		return -1
	}
	return cmp.Or(a.FirstSeen.Compare(b.FirstSeen), compareReleases(a.ReleaseKey(), b.ReleaseKey()))
}

// ByRelease calls change while each open or ignored finding of the report is about one release, and has its
// [Finding.Identity] as its ID if it is about an attached object. Then it joins the findings about such an object that are
// alike but for their release, including any that change has added. Call [Report.Settle] afterwards.
func (r *Report) ByRelease(change func()) {
	ids := r.split()
	change()
	r.join(ids)
}

// wholeIDs maps the ID of a part to that of the finding which it was split from.
type wholeIDs map[string]string

// split replaces each open or ignored finding about an attached object with its parts. It leaves the old lists as they were.
func (r *Report) split() wholeIDs {
	ids := wholeIDs{}
	accepted := r.acceptedIDs()
	r.Rules.Accepted = slices.Clone(r.Rules.Accepted)
	wasSplit := map[string]bool{}
	var acceptedParts []string

	r.Summary.Ignored -= len(r.Ignored)
	for _, list := range []*[]Finding{&r.Findings, &r.Ignored} {
		count := 0
		for i := range *list {
			count += max(1, len((*list)[i].Releases))
		}

		parts := make([]Finding, 0, count)
		for i := range *list {
			for part := range (*list)[i].Parts() {
				if whole := part.ID; part.Type == TypeAttached {
					part.ID = part.Identity()
					if ids[part.ID] == "" || part.Baseline != Stale {
						ids[part.ID] = whole
					}
					if list == &r.Ignored && accepted[whole] {
						wasSplit[whole] = true
						acceptedParts = append(acceptedParts, part.ID)
					}
				}
				parts = append(parts, part)
			}
		}
		*list = parts
	}
	r.Summary.Ignored += len(r.Ignored)
	r.Rules.Accepted = append(slices.DeleteFunc(r.Rules.Accepted, func(id string) bool { return wasSplit[id] }), acceptedParts...)
	return ids
}

// join undoes split. It returns the joiner, which knows the IDs that are now in use.
func (r *Report) join(ids wholeIDs) *joiner {
	accepted := r.acceptedIDs()
	isPart := map[string]bool{}
	for i := range r.Ignored {
		if f := &r.Ignored[i]; f.Type == TypeAttached {
			isPart[f.ID] = true
		}
	}
	r.Rules.Accepted = slices.DeleteFunc(r.Rules.Accepted, func(id string) bool { return isPart[id] })

	j := &joiner{ids: ids, taken: map[string]bool{}}
	r.Findings = j.join(r.Findings, nil)
	r.Summary.Ignored -= len(r.Ignored)
	r.Ignored = j.join(r.Ignored, func(partID, wholeID string) {
		if accepted[partID] {
			r.Rules.Accepted = append(r.Rules.Accepted, wholeID)
		}
	})
	r.Summary.Ignored += len(r.Ignored)
	return j
}

// joiner joins parts, and gives each of the findings that result another ID.
type joiner struct {
	ids   wholeIDs
	taken map[string]bool
}

func (j *joiner) clone() *joiner { return &joiner{ids: j.ids, taken: maps.Clone(j.taken)} }

// fate is what the parts of one finding have in common, besides their object.
type fate struct {
	check, digest, ignoredBy, excusedBy string
	severity                            Severity
	cause                               Cause
	isRevoked, isStale                  bool
}

func fateOf(f *Finding) fate {
	return fate{
		check: f.Check, digest: f.Digest, ignoredBy: orZero(f.IgnoredBy).Rule, excusedBy: orZero(f.ExcusedBy).Rule,
		severity: f.Severity, cause: f.Cause, isRevoked: f.RevokedExcuse != nil, isStale: f.Baseline == Stale,
	}
}

// join returns a list with its parts joined. For each finding that it makes, it gives joined the ID of a part, and the
// finding's own. joined can be nil.
func (j *joiner) join(list []Finding, joined func(partID, wholeID string)) []Finding {
	type key struct {
		cluster string
		object  ObjectKey
		fate    fate
	}
	var out []Finding
	byKey := map[key][]*Finding{}
	for i := range list {
		if f := &list[i]; f.Type == TypeAttached {
			k := key{f.Cluster, f.ObjectKey(), fateOf(f)}
			byKey[k] = append(byKey[k], f)
		} else {
			out = append(out, *f)
		}
	}

	// Where a finding has fallen apart, its ID stays with the oldest part, and so returns to it when it is whole again.
	groups := slices.Collect(maps.Values(byKey))
	for _, parts := range groups {
		slices.SortFunc(parts, compareAge)
	}
	slices.SortFunc(groups, func(a, b []*Finding) int { return cmp.Or(compareAge(a[0], b[0]), cmp.Compare(a[0].ID, b[0].ID)) })
	ids := map[string]string{}
	for _, parts := range groups {
		if id := j.formerID(parts); id != "" && j.take(id) {
			ids[parts[0].ID] = id
		}
	}

	slices.SortStableFunc(groups, func(a, b []*Finding) int { return cmp.Compare(b[0].Severity.Rank(), a[0].Severity.Rank()) })
	for _, parts := range groups {
		partID := parts[0].ID
		f := joinParts(parts)
		if f.ID = ids[partID]; f.ID == "" {
			f.ID = j.freeID(&f)
		}
		if joined != nil {
			joined(partID, f.ID)
		}
		out = append(out, f)
	}
	return out
}

// formerID returns the ID that some parts, oldest first, have had: that of them all, or else the one in the baseline.
func (j *joiner) formerID(parts []*Finding) string {
	id := j.ids[parts[0].ID]
	isFromBaseline := (parts[0].Baseline != "" && parts[0].Baseline != New) || !parts[0].ResolvedAt.IsZero()
	if !isFromBaseline && slices.ContainsFunc(parts, func(part *Finding) bool { return j.ids[part.ID] != id }) {
		return ""
	}
	return id
}

// freeID returns a finding's Identity, or a substitute if another finding about its object has that.
func (j *joiner) freeID(f *Finding) string {
	id := f.Identity()
	for n := 1; !j.take(id); n++ {
		id = identityAt(f, fmt.Sprint(f.Severity, f.IgnoredBy != nil, f.Baseline == Stale, n))
	}
	return id
}

// take reserves an ID, and reports whether it was free.
func (j *joiner) take(id string) bool {
	wasTaken := j.taken[id]
	j.taken[id] = true
	return !wasTaken
}
