package declared

import (
	"strings"
	"testing"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/helmstore"
	"github.com/driftscan/driftscan/scanner/internal/manifest"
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
	objects, err := Manifest(revision, new(manifest.Parser))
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
		if got.DeployID+" "+got.ManifestDigest != "1798135200-1f 89771a3c67fba87e48d5d5c682b013a9-4886" {
			t.Errorf("got %s %s", got.DeployID, got.ManifestDigest)
		}
	}
}

func TestOnlyTheShortPartOfADigestCoversWhatCanBeSecret(t *testing.T) {
	original := recordFor(t, recordedManifest, deployedAt).ManifestDigest
	outline, _, _ := strings.Cut(original, "-")
	for old, isInOutline := range map[string]bool{
		"first": false, "alice": false, "1234": false, "--a": false, "note": false,
		"web:1": true, "1000": true, "false": true, "password": true, "PIN": true,
	} {
		replacement := "7"
		if old == "false" {
			replacement = "true"
		}

		edited := recordFor(t, strings.Replace(recordedManifest, old, replacement, 1), deployedAt).ManifestDigest
		if edited == original || strings.HasPrefix(edited, outline) == isInOutline {
			t.Errorf("another %s gives %s for %s", old, edited, original)
		}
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
