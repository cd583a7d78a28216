package declared

import (
	"strconv"
	"strings"
	"testing"

	"github.com/driftscan/driftscan/internal/digest"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/kube/object"
	"github.com/driftscan/driftscan/scanner/internal/release/helmstore"
)

const recordedManifest = `
{apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {name: alice, password: first}}
---
apiVersion: v1
kind: Pod
metadata: {name: web, annotations: {name: note}}
spec:
  hostPID: false
  containers:
  - {name: web, image: "web:1", args: ["--a=<b>"], env: [{name: PIN, value: "1234"}], securityContext: {runAsUser: 1000}}
`

// recordFor returns what a report keeps of a revision with this manifest and time of deploy.
func recordFor(t *testing.T, text, deployedAt string) *report.Record {
	t.Helper()
	revision := &helmstore.Revision{Manifest: text}
	revision.Info.LastDeployed = deployedAt
	objects, err := Manifest(revision, new(object.ManifestParser))
	if err != nil {
		t.Fatal(err)
	}
	return recordOf(revision, objects)
}

const deployedAt = "2026-12-24T18:00:00.123456789Z"

// A stored baseline holds a digest. If this one moves, every user gets a critical finding for every release.
func TestTheDigestNeverMoves(t *testing.T) {
	for _, at := range []string{deployedAt, "2026-12-24T19:00:00.123456789+01:00"} {
		got := recordFor(t, recordedManifest, at)
		if got.ManifestDigest != digest.Sealed("89771a3c67fba87e48d5d5c682b013a9-4886") || strings.Contains(got.ManifestDigest, "-") {
			t.Errorf("got %s", got.ManifestDigest)
		}
	}
}

// A digest that some wrong guesses fit too confirms none of them.
func TestADigestIsCoarseOnlyForWhatCanBeSecret(t *testing.T) {
	const guesses = 1000 // among which 16 bits give about eight equal pairs
	original := recordFor(t, recordedManifest, deployedAt).ManifestDigest
	for old, canBeSecret := range map[string]bool{
		"first": true, "alice": true, "1234": true, "--a": true, "note": true,
		"web:1": false, "1000": false, "password": false, "PIN": false,
	} {
		digests := map[string]bool{}
		for guess := range guesses {
			edited := strings.Replace(recordedManifest, old, strconv.Itoa(2000+guess), 1)
			digests[recordFor(t, edited, deployedAt).ManifestDigest] = true
		}
		if len(digests) < guesses*9/10 || (len(digests) < guesses) != canBeSecret {
			t.Errorf("%d values for %s give %d digests", guesses, old, len(digests))
		}
	}

	if recordFor(t, strings.Replace(recordedManifest, "false", "true", 1), deployedAt).ManifestDigest == original {
		t.Error("a boolean does not count")
	}
}

func TestWithoutAKeyNoSecretIsHashed(t *testing.T) {
	const wholeSecond = "2026-12-24T18:00:00Z"
	original := recordFor(t, recordedManifest, wholeSecond)
	edited := recordFor(t, strings.Replace(recordedManifest, "first", "other", 1), wholeSecond)
	if original.ManifestDigest != edited.ManifestDigest {
		t.Error("the digest would confirm a guess")
	}
}
