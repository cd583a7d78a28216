package preview

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/driftscan/driftscan/scanner/preview/result"
)

// needsHelm4 reports whether the options ask for something that Helm 3 cannot do.
func (o *Options) needsHelm4() bool { return o.Apply == result.ServerSide || o.ForceConflicts }

func (o *Options) checkHelm() error {
	switch {
	case o.HelmVersion != 0 && o.HelmVersion != 3 && o.HelmVersion != 4:
		return fmt.Errorf("there is no preview for Helm %d; give 3 or 4", o.HelmVersion)
	case o.HelmVersion == 3 && o.needsHelm4():
		return errors.New("only Helm 4 applies server-side and forces conflicts; leave that out, or the version of Helm")
	default:
		return nil
	}
}

// chooseHelm settles which Helm the preview follows, and how that writes. What the options leave open is as in the newest
// revision, even a failed one: that is what Helm 4's --server-side=auto goes by.
func (u *upgrade) chooseHelm(ctx context.Context) (err error) {
	p := u.plan
	newest := p.Current
	if history := u.stored.history; len(history) > 0 && (newest == nil || newest.Record.Revision != history.Newest().Revision) {
		newest, err = u.stored.store.Load(ctx, history.Newest())
		if err != nil {
			p.Warn("Revision %d cannot be read, so it is not known which Helm wrote last, and how.", history.Newest().Revision)
			newest = p.Current
		}
	}

	p.Out.Helm = cmp.Or(u.HelmVersion, 3)
	if u.HelmVersion == 0 && (newest.IsHelm4() || u.needsHelm4()) {
		p.Out.Helm = 4
	}
	p.Out.Apply = cmp.Or(u.Apply, result.ClientSide)
	if u.Apply == "" && u.isHelm4() && (p.Current == nil || newest.IsServerSide()) {
		p.Out.Apply = result.ServerSide
	}
	return ctx.Err()
}

func (u *upgrade) isHelm4() bool { return u.plan.Out.Helm == 4 }
