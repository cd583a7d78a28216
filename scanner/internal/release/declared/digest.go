package declared

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"hash"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/driftscan/driftscan/internal/digest"
	"github.com/driftscan/driftscan/scanner/internal/kube/object"
)

// How much of each hash goes into a manifest's digest.
const (
	outlineBytes  = 16
	checksumBytes = 2
)

// manifestDigest returns a digest by which a later scan can tell that a revision's manifest was rewritten.
//
// It must not help a reader of the report to guess a secret. So only the outline, which holds nothing that could be
// secret, counts in full. All else counts through a checksum under the key. That has fewer bits than the key, so any guess
// at a secret fits some key. If the key is not secret, the checksum leaves out the Secrets.
//
// It covers neither hooks, the crds folder nor other revisions.
//
// Stored baselines hold these digests, so any change to how they are made calls every record rewritten.
func manifestDigest(objects []Object, key []byte, isKeySecret bool) string {
	outline := sha256.New()
	whole := hmac.New(sha256.New, key)
	for _, o := range objects {
		writeOutline(outline, o.JSON)
		if isKeySecret || !o.IsSecret() {
			whole.Write(o.JSON)
		}
	}
	return digest.Sealed(fmt.Sprintf("%x-%x", outline.Sum(nil)[:outlineBytes], whole.Sum(nil)[:checksumBytes]))
}

// outlineKeys are the keys under which values belong to the outline. They are not among the rules, so that no user's rule
// can change a digest.
var outlineKeys = []string{
	"apiVersion", "kind", "name", "namespace", "image", "replicas", "serviceAccountName", "securityContext", "hostPath",
	"resources", "ports", "verbs", "apiGroups", "resourceNames", "roleRef", "subjects", "podSelector", "cidr",
}

// writeOutline hashes an object's keys, its booleans, and its values under outlineKeys. Of data and annotations it hashes
// only the keys.
func writeOutline(to hash.Hash, encoded []byte) {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(encoded), object.Lenient...)
	var included, excluded subtree
	for {
		depth := decoder.StackDepth()
		container, tokensRead := decoder.StackIndex(depth)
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
		isKey := container == '{' && tokensRead%2 == 0
		if isKey {
			name := string(value[1 : len(value)-1])
			included.atKey(depth, slices.Contains(outlineKeys, name))
			excluded.atKey(depth, name == "data" || name == "stringData" || name == "annotations")
		}
		if isKey || (included.isInside() && !excluded.isInside()) {
			to.Write(value)
		}
	}
}

// subtree tracks whether a stream of JSON is somewhere below a key of interest.
type subtree struct {
	// depth is that of the outermost such key, or 0 outside of any.
	depth int
}

// atKey moves on to the next key of the stream.
func (s *subtree) atKey(depth int, isOfInterest bool) {
	switch {
	case s.isInside() && s.depth < depth:
		// The key lies inside the subtree.
	case isOfInterest:
		s.depth = depth
	default:
		s.depth = 0
	}
}

func (s *subtree) isInside() bool { return s.depth > 0 }
