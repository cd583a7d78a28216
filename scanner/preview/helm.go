package preview

import (
	"context"
	"errors"
	"fmt"

	"github.com/driftscan/driftscan/scanner/internal/release/helmstore"
	"github.com/driftscan/driftscan/scanner/preview/result"
)

// needsHelm4 reports whether the options ask for something that Helm 3 cannot do.
func (o *Options) needsHelm4() bool {
	return o.Apply == result.ServerSide || o.ForceConflicts
}

// checkHelm returns an error if the version of Helm is unknown, or cannot do what the other options ask for.
func (o *Options) checkHelm() error {
	switch {
	case o.HelmVersion != 0 && o.HelmVersion != 3 && o.HelmVersion != 4:
		return fmt.Errorf("there is no preview for Helm %d; give 3 or 4", o.HelmVersion)
	case o.Force && o.ForceConflicts:
		return errors.New("replacing objects and forcing conflicts exclude each other in Helm; give one")
	case o.HelmVersion == 3 && o.needsHelm4():
		return errors.New("only Helm 4 applies server-side and forces conflicts; leave that out, or the version of Helm")
	default:
		return nil
	}
}

// chooseHelm decides which version of Helm the preview follows, and how that writes objects. What the options leave open
// is taken from the newest revision, even a failed one, as by Helm 4's --server-side=auto:
// https://github.com/helm/helm/blob/v4.3.2/pkg/action/upgrade.go#L311
func (u *upgrade) chooseHelm(ctx context.Context) {
	newest := u.newestRevision(ctx)

	switch {
	case u.HelmVersion != 0:
		u.op.Helm = u.HelmVersion
	case newest.IsHelm4() || u.needsHelm4():
		u.op.Helm = 4
	default:
		u.op.Helm = 3
	}

	switch {
	case u.Apply != "":
		u.op.Apply = u.Apply
	case u.isHelm4() && (u.op.IsInstall() || newest.IsServerSide()):
		u.op.Apply = result.ServerSide
	default:
		u.op.Apply = result.ClientSide
	}

	u.out.Helm = u.op.Helm
	u.out.Apply = u.op.Apply
	u.out.Force = u.Force
}

// newestRevision returns the release's newest revision, or nil if it has none. If that cannot be read, it warns and
// returns the revision that Helm starts from.
func (u *upgrade) newestRevision(ctx context.Context) *helmstore.Revision {
	current := u.op.Current
	history := u.records.history
	if len(history) == 0 {
		return current
	}

	record := history.Newest()
	if current != nil && current.Record.Revision == record.Revision {
		return current
	}

	newest, err := u.records.Store.Load(ctx, record)
	if err != nil {
		u.recorder.Warn("Revision %d cannot be read, so it is not known which Helm wrote last, and how.", record.Revision)
		return current
	}
	return newest
}

func (u *upgrade) isHelm4() bool {
	return u.op.Helm == 4
}
