package sweep

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/compare"
	"github.com/driftscan/driftscan/scanner/internal/fetch"
	"github.com/driftscan/driftscan/scanner/internal/helmstore"
	"github.com/driftscan/driftscan/scanner/internal/object"
	"github.com/driftscan/driftscan/scanner/internal/source"
)

// outcome is what one pass found about one release. It outlives the release's manifest, and holds none of it.
type outcome struct {
	compare.Release

	// These are set if the release's record could be read. A Ref is zero where its kind could not be resolved.
	record   helmstore.Record
	declared map[object.Key]fetch.Ref
	kinds    places
	// isCopy says that the record is a copy of another namespace's, and so no release.
	isCopy bool

	// The mutex guards the rest while objects are compared.
	mutex    sync.Mutex
	result   compare.Result
	errors   []report.Error
	cutShort bool
	// cached holds the Secrets that were compared as the server's cache had them.
	cached []object.Identity
}

// wasRead reports whether the release's manifest is known.
func (o *outcome) wasRead() bool { return o.declared != nil }

// declaresIn reports whether the release has an object in a namespace.
func (o *outcome) declaresIn(namespace string) bool {
	for key := range o.declared {
		if key.Namespace == namespace {
			return true
		}
	}
	return false
}

func (o *outcome) add(result compare.Result) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	o.result.Add(result)
}

func (o *outcome) usedCached(secret object.Identity) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	o.cached = append(o.cached, secret)
}

// Note implements evidence.Gaps.
func (o *outcome) Note(note report.Note) { o.add(compare.Result{Notes: []report.Note{note}}) }

// Fail records an error about the release, or about one of its objects. The end of the scan is the cluster's error, and
// only leaves the release incomplete.
func (o *outcome) Fail(resource *report.Resource, err error) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	if source.IsCutShort(err) {
		o.cutShort = true
		return
	}

	subject := "release " + o.Entry.Ref().String()
	if resource != nil {
		subject = resource.String()
	}
	failure := report.Error{
		Code:     source.CodeOf(err),
		Cluster:  o.Entry.Cluster,
		Release:  new(o.Entry.Ref()),
		Resource: resource,
		Message:  source.Sentence(fmt.Errorf("%s was not checked: %w", subject, err)),
	}
	// A look-up that failed does so for each field that asks.
	if !slices.ContainsFunc(o.errors, func(e report.Error) bool { return e.Message == failure.Message }) {
		o.errors = append(o.errors, failure)
	}
}

// skipGenerated counts an object that leaves its name to the server, and says that it was not compared.
func (o *outcome) skipGenerated(resource report.Resource) {
	o.Entry.Resources++
	o.Note(report.Note{
		Topic:     report.TopicGeneratedNames,
		Kinds:     []string{resource.Kind},
		Namespace: resource.Namespace,
		Message: fmt.Sprintf("A %s of release %s was not compared: it has the generateName %q, and Helm does not record the name that it got.",
			resource.Kind, o.Entry.Ref(), resource.Name),
	})
}

// noteRenderedTwice warns of an object that the manifest holds more than once.
func (o *outcome) noteRenderedTwice(resource report.Resource) {
	o.Note(report.Note{
		Topic:     report.TopicRenderedTwice,
		Kinds:     []string{resource.Kind},
		Namespace: resource.Namespace,
		Message: fmt.Sprintf("Release %s renders %s more than once, so what Helm applies depends on its history. The last copy was compared; correct the chart.",
			o.Entry.Ref(), resource),
	})
}

// declaresNamesake reports whether an object's name is that of one of the release's, or is made from one.
func (o *outcome) declaresNamesake(name string) bool {
	for key := range o.declared {
		if strings.Contains("-"+name+"-", "-"+key.Name+"-") {
			return true
		}
	}
	return false
}

// isClean reports whether the release has neither an error nor a finding above info.
func (o *outcome) isClean() bool {
	return len(o.errors) == 0 && !slices.ContainsFunc(o.result.Findings, func(f report.Finding) bool { return f.Severity != report.Info })
}

// outcomes is keyed by the namespace of a release's records and its name.
type outcomes map[report.ReleaseRef]*outcome

// replace puts the fresh outcomes in place of those of the given releases, and returns the ones that it took out.
func (all outcomes) replace(releases []report.ReleaseRef, fresh outcomes) (replaced outcomes) {
	replaced = outcomes{}
	for _, ref := range releases {
		if all[ref] != nil {
			replaced[ref] = all[ref]
			delete(all, ref)
		}
	}
	maps.Copy(all, fresh)
	return replaced
}
