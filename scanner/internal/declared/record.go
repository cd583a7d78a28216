package declared

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"hash"
	"slices"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/helmstore"
)

// recordOf returns what a later scan needs in order to tell a new revision from one that was rewritten.
func recordOf(base *helmstore.Revision, objects []Object) *report.Record {
	// Helm notes the nanosecond of a deploy. It stays through `helm test` and a restore, and no report holds it.
	deployedAt, _ := time.Parse(time.RFC3339, base.Info.LastDeployed) // what does not parse is the zero time
	key := []byte(deployedAt.UTC().Format(time.RFC3339Nano))

	whole := hmac.New(sha256.New, key)
	outline := sha256.New()
	for _, o := range objects {
		writeOutline(outline, o.JSON)
		// A record that another program wrote may know only the second, and then has no key.
		if deployedAt.Nanosecond() != 0 || !o.IsSecret() {
			whole.Write(o.JSON)
		}
	}

	record := &report.Record{
		InstalledAt:    base.InstalledAt(),
		DeployID:       fmt.Sprintf("%d-%02x", deployedAt.Unix(), sha256.Sum256(key)[0]),
		ManifestDigest: fmt.Sprintf("%x-%x", outline.Sum(nil)[:outlineBytes], whole.Sum(nil)[:wholeBytes]),
	}
	if operation, hasSucceeded := base.Operation(); hasSucceeded {
		record.Deploys = []report.Deploy{{Type: operation, Revision: base.Record.Revision, Time: base.DeployedAt()}}
	}
	return record
}

// A digest has two parts. The outline's cannot be forged, and covers nothing that could be secret. The other covers all,
// and is so short that it confirms no guess: with the 8 bits of the DeployID, it has fewer than its key's 30, so any guess
// at a secret fits some key.
//
// Stored baselines hold these digests. A change to how they are made must come with another DeployID.
const (
	outlineBytes = 16
	wholeBytes   = 2
)

// outlineKeys are those under which values belong to the outline. It is no rule, so that no rule can move a digest.
var outlineKeys = []string{
	"apiVersion", "kind", "name", "namespace", "image", "replicas", "serviceAccountName", "securityContext", "hostPath",
	"resources", "ports", "verbs", "apiGroups", "resourceNames", "roleRef", "subjects", "podSelector", "cidr",
}

// writeOutline hashes an object's keys, its booleans, and its values under outlineKeys. Of data it hashes only the keys.
func writeOutline(to hash.Hash, encoded []byte) {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(encoded), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	// shownFrom and hiddenFrom are the depths of the keys that decide, or 0.
	var shownFrom, hiddenFrom int
	for {
		depth := decoder.StackDepth()
		holder, read := decoder.StackIndex(depth)
		kind := decoder.PeekKind()
		if kind != '"' && kind != '0' {
			if _, err := decoder.ReadToken(); err != nil {
				return
			}
			to.Write([]byte{byte(kind)})
			continue
		}

		value, err := decoder.ReadValue()
		if err != nil {
			return
		}
		isKey := holder == '{' && read%2 == 0
		if isKey {
			name := string(value[1 : len(value)-1])
			shownFrom = decide(shownFrom, depth, slices.Contains(outlineKeys, name))
			hiddenFrom = decide(hiddenFrom, depth, name == "data" || name == "stringData" || name == "annotations")
		}
		if isKey || (shownFrom > 0 && hiddenFrom == 0) {
			to.Write(value)
		}
	}
}

// decide returns the depth of the key that decides after one at depth has been read. An outer key goes on deciding.
func decide(from, depth int, matches bool) int {
	switch {
	case from > 0 && from < depth:
		return from
	case matches:
		return depth
	default:
		return 0
	}
}

// ReadDeploysAfter adds the operations between a revision and the compared one to the release's record. It follows Read.
func (r *Release) ReadDeploysAfter(ctx context.Context, store *helmstore.Store, seen int) error {
	unseen := slices.DeleteFunc(slices.Clone(r.Older), func(record helmstore.Record) bool { return record.Revision <= seen })
	deploys := &r.Entry.Record.Deploys
	err := store.LoadHistory(ctx, unseen, func(revision *helmstore.Revision) {
		if operation, hasSucceeded := revision.Operation(); hasSucceeded {
			*deploys = append(*deploys, report.Deploy{Type: operation, Revision: revision.Record.Revision, Time: revision.DeployedAt()})
		}
	})
	slices.SortFunc(*deploys, func(a, b report.Deploy) int { return a.Revision - b.Revision })
	return err
}
