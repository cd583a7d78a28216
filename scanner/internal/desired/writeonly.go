package desired

import (
	"context"
	"fmt"
	"reflect"
	"slices"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/scanner/internal/drift/compare"
	"github.com/driftscan/driftscan/scanner/internal/drift/mask"
	"github.com/driftscan/driftscan/scanner/internal/kube/diff"
	"github.com/driftscan/driftscan/scanner/internal/release/declared"
	"github.com/driftscan/driftscan/scanner/internal/release/helmstore"
	"github.com/driftscan/driftscan/scanner/internal/release/values"
)

// This file is about the values of Terraform's set_wo. No file holds them, and the provider leaves them out of every upgrade in which
// set_wo_revision does not rise. Only Terraform's revisions show them: they are what those hold beyond the values that it stores.

// appliedWriteOnly reports whether the entry was last applied with a layer of write-only values.
func (e *Entry) appliedWriteOnly() bool {
	return e.Applied != nil && slices.ContainsFunc(e.Applied.Layers, isWriteOnly)
}

func isWriteOnly(l Layer) bool { return l.IsWriteOnly }

// ownValues returns the values of the deployer's last revision, as well as they are known.
func (d Deployed) ownValues() values.Table {
	if d.Own != nil {
		return d.Own
	}
	return d.Values
}

// sentKeys returns the keys in which the deployer's last revision differs from the values that it stored, and those values. Applied
// must be set.
func (e *Entry) sentKeys(deployed Deployed) (sent []field.Path, stored values.Table) {
	merged, _ := (&Entry{Layers: slices.DeleteFunc(slices.Clone(e.Applied.Layers), isWriteOnly)}).merge(deployed)
	stored = values.Plain(merged.Values)
	return values.KeysOf((values.Differ{}).Compare(stored, deployed.ownValues())), stored
}

// addDropping notes the write-only values that the next upgrade drops, which are secret however short.
func (r *Resolved) addDropping(e *Entry, deployed Deployed) {
	if !e.DropsWriteOnly || !e.appliedWriteOnly() {
		return
	}
	r.dropping, _ = e.sentKeys(deployed)
	r.SecretPaths = append(r.SecretPaths, r.dropping...)
	for _, key := range r.dropping {
		if value, isSet := key.Lookup(deployed.ownValues()); isSet {
			r.Secrets = append(r.Secrets, fmt.Sprint(value))
		}
	}
}

// resolveWriteOnly corrects the desired values by the write-only ones that the deployer's last revision has, or has lost.
func (r *Release) resolveWriteOnly(ctx context.Context, c *Cluster, installed *declared.Contents) error {
	if !r.Entry.appliedWriteOnly() {
		return nil
	}
	sent, stored := r.Entry.sentKeys(r.Deployed)
	if len(sent) == 0 {
		return r.restoreLost(ctx, c, installed)
	}
	r.takeOverPlaceholders(sent, stored, installed.Revision.Record)
	return nil
}

// takeOverPlaceholders takes for unread each secret that the deployer's last revision has in place of the one that it stores. Only a
// write-only value can have put it there.
func (r *Release) takeOverPlaceholders(sent []field.Path, stored values.Table, current helmstore.Record) {
	e, own := r.Entry, r.Deployed.ownValues()
	i := slices.IndexFunc(e.Layers, isWriteOnly)
	if i < 0 || (r.Deployed.Own == nil && !madeBy(e.Deployer, current.Creator)) {
		return
	}

	view := r.Comparer.Masker.Values().In(mask.Hide)
	for _, key := range sent {
		isPlaceholder := !isBlankAt(key, own) && view.IsSecret(stored, key)
		if isPlaceholder && isSameAt(key, stored, r.resolved.Values) && isSameAt(key, own, r.Deployed.Values) {
			r.resolved.copyDeployed(key, r.Deployed.Values, e.Layers[i].Reason)
		}
	}
}

// restoreLost looks at a release whose last revision by the deployer has no write-only value, although it should. It adds to the
// desired values what that revision has probably lost.
func (r *Release) restoreLost(ctx context.Context, c *Cluster, installed *declared.Contents) error {
	installed.Entry.DeployerRevision = 0 // a rollback to it would not bring them, and could take them away again

	lost, err := r.lostSecrets(ctx, c.Store, installed)
	if err != nil {
		return err
	}
	for _, secret := range lost {
		r.lost, r.resolved.SecretPaths = append(r.lost, secret.Path), append(r.resolved.SecretPaths, secret.Path)
		r.Comparer.Masker.Learn(func(known *mask.Known) { known.AddSecretValues([]any{secret.Expected}) })
		if isSameAt(secret.Path, r.resolved.Values, r.Deployed.Values) { // otherwise there is a difference already
			r.resolved.Values = values.Set(r.resolved.Values, secret.Path, secret.Expected)
		}
	}
	r.missed = c.Baseline.writeOnlyFields(installed.Entry.Key())
	if len(lost) == 0 && len(r.missed) > 0 {
		skip(installed.Release, describeKeys(r.missed), "set_wo has not been sent again, and no revision that had it is left", r.missed...)
	}
	return nil
}

// lostSecrets returns the secrets of earlier revisions by the deployer that its last one lacks. Any other key was probably removed on
// purpose. If there are none, the write-only values must have stood over placeholders, so it returns the secrets that have changed.
func (r *Release) lostSecrets(ctx context.Context, store *helmstore.Store, installed *declared.Contents) ([]diff.Change, error) {
	var older []*helmstore.Revision
	err := store.LoadHistory(ctx, installed.Older, func(revision *helmstore.Revision) {
		if _, hasSucceeded := revision.Operation(); hasSucceeded && madeBy(r.Entry.Deployer, revision.Record.Creator) {
			older = append(older, revision.WithOnlySecrets())
		}
	})
	if err != nil {
		return nil, fmt.Errorf("the revisions that show its write-only values could not be read: %w", err)
	}
	slices.SortFunc(older, func(a, b *helmstore.Revision) int { return b.Record.Revision - a.Record.Revision })

	var lacked, changed []diff.Change
	isSeen := map[string]bool{}
	own, view, readBySecrets := r.Deployed.ownValues(), r.Comparer.Masker.Values().In(mask.Hide), mask.ReadBySecrets(installed.Revision)
	for _, revision := range older {
		earlier := revision.Exact()
		field.Path{}.Walk(earlier, func(path field.Path, value any) {
			_, isFlag := value.(bool)
			if isFlag || field.IsComposite(value) || values.LeadsIntoList(path) || isBlankAt(path, earlier) || isSameAt(path, earlier, own) {
				return
			}
			if isSeen[path.String()] || (!view.IsSecret(earlier, path) && !slices.ContainsFunc(readBySecrets, path.Overlaps)) {
				return
			}
			isSeen[path.String()] = true
			switch secret := (diff.Change{Path: slices.Clone(path), Expected: value}); {
			case isBlankAt(path, own):
				lacked = append(lacked, secret)
			case !slices.ContainsFunc(r.resolved.SecretPaths, path.Overlaps): // nobody marks a placeholder as sensitive
				changed = append(changed, secret)
			}
		})
	}
	if len(lacked) > 0 {
		return lacked, nil
	}
	return changed, nil
}

func isBlankAt(path field.Path, table values.Table) bool {
	value, _ := path.Lookup(table)
	return value == nil || value == ""
}

// isSameAt reports whether two tables have the same value at a path, or are both blank there.
func isSameAt(path field.Path, a, b values.Table) bool {
	inA, _ := path.Lookup(a)
	inB, _ := path.Lookup(b)
	return reflect.DeepEqual(values.Plain(inA), values.Plain(inB)) || (isBlankAt(path, a) && isBlankAt(path, b))
}

// explainWriteOnly reports whether a difference is about a write-only value, and then says so in its message. Neither side has moved.
func (r *Release) explainWriteOnly(d *compare.Difference) bool {
	isAbout := func(key field.Path) bool { return valuesField(key).Overlaps(d.Change.Path) }
	var sentence string
	switch {
	case slices.ContainsFunc(r.resolved.dropping, isAbout):
		sentence = "It comes from set_wo, which the planned upgrade drops, since set_wo_revision does not rise."
	case slices.ContainsFunc(r.lost, isAbout) || slices.Contains(r.missed, d.Change.Path.String()):
		sentence = "An earlier revision had it, probably from set_wo, which an upgrade drops unless set_wo_revision rises."
	default:
		return false
	}

	describe := d.Describe
	d.Describe = func(at string) string { return describe(at) + " " + sentence }
	return true
}

// IsDropping reports whether a finding is about a write-only value that the next upgrade drops. Findings must have run.
func (r *Release) IsDropping(id string) bool {
	path, isOfValue := r.ValuePaths[id]
	return isOfValue && slices.ContainsFunc(r.resolved.dropping, path.Overlaps)
}
