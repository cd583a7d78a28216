package adopt

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/driftscan/driftscan/scanner/internal/desired/helmfile"
)

// TestGitAppliesEveryPatch edits random files, from a folder below the top of a repository.
func TestGitAppliesEveryPatch(t *testing.T) {
	top := t.TempDir()
	must(t, exec.CommandContext(t.Context(), "git", "init", "-q", top).Run())
	must(t, os.Mkdir(filepath.Join(top, "deploy"), 0o700))
	t.Chdir(filepath.Join(top, "deploy"))

	random := rand.New(rand.NewPCG(13, 1))
	var refused, applied int
	for round := range 200 {
		change, want := randomChange(random)
		must(t, os.WriteFile(change.Path, change.Raw, 0o600))
		patch, err := change.Patch()
		if err != nil {
			if !errors.Is(err, errQuotesSecret) || !strings.Contains(change.Before, "secret") || patch != nil {
				t.Fatalf("round %d: %v for %q, with the patch %q", round, err, change.Before, patch)
			}
			refused++
		}
		if patch == nil {
			continue
		}
		if bytes.Contains(patch, []byte("secret")) {
			t.Fatalf("round %d: the patch quotes a secret:\n%s", round, patch)
		}
		applied++

		apply := exec.CommandContext(t.Context(), "git", "apply")
		apply.Stdin = bytes.NewReader(patch)
		output, err := apply.CombinedOutput()
		got, _ := os.ReadFile(change.Path)
		if err != nil || !bytes.Equal(got, want) {
			t.Fatalf("round %d: %v %s\nfrom %q\ngot  %q\nwant %q\n%s", round, err, output, change.Raw, got, want, patch)
		}
	}

	if refused < 20 || applied < 20 {
		t.Errorf("want many changes of both sorts, got %d refused and %d applied", refused, applied)
	}
}

func TestContextStopsShortOfASecret(t *testing.T) {
	const before = "a: 1\npassword: x\nb: 1\nc: 1\ntoken: y\n"
	change := wholeChange{Path: "values.yaml", Raw: []byte(before), Before: before, Secret: map[int]bool{1: true, 4: true}}

	change.After = strings.Replace(before, "b: 1", "b: 2", 1)
	patch, err := change.Patch()
	must(t, err)
	if _, hunks, _ := strings.Cut(string(patch), "@@"); hunks != " -3,2 +3,2 @@\n-b: 1\n+b: 2\n c: 1\n" {
		t.Errorf("got:\n%s", patch)
	}

	for _, after := range []string{strings.Replace(before, "c: 1", "c: 2", 1), before + "d: 1\n"} {
		change.After = after
		if _, err := change.Patch(); !errors.Is(err, errQuotesSecret) {
			t.Errorf("%q: got %v", after, err)
		}
	}
}

func TestUTF16HasNoPatch(t *testing.T) {
	change := wholeChange{Path: "values.yaml", Raw: []byte("\xff\xfea\x00"), Before: "a", After: "b"}
	if _, err := change.Patch(); !errors.Is(err, errNotUTF8) {
		t.Errorf("got %v", err)
	}
}

// randomChange returns an edit to a file with any line ends, and the bytes that the file should have after it.
func randomChange(random *rand.Rand) (change wholeChange, want []byte) {
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	change = wholeChange{Path: pick("values.yaml", "my values.yaml", "größe.yaml"), Secret: map[int]bool{}}

	var before []string
	for i := range random.IntN(14) {
		before = append(before, fmt.Sprintf("%s%d: é", pick("key", "key", "key", "key", "secret"), i))
		change.Secret[i] = strings.HasPrefix(before[i], "secret")
	}

	// Each edit replaces no line or one with no line or one.
	after := slices.Clone(before)
	for i := range 1 + random.IntN(3) {
		at := random.IntN(len(after) + 1)
		end := min(len(after), at+random.IntN(2))
		inserted := slices.Repeat([]string{fmt.Sprint("new", i)}, random.IntN(2))
		after = slices.Replace(after, at, end, inserted...)
	}

	newline := pick("\n", "\r\n")
	end := pick(newline, "")
	if len(before) > 0 {
		change.Before = strings.Join(before, newline) + end
	}
	change.After = strings.Join(after, newline) + end

	byteOrderMark := pick("", "\ufeff")
	change.Raw = []byte(byteOrderMark + change.Before)
	return change, []byte(byteOrderMark + change.After)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// wholeChange is a change to a file in one piece.
type wholeChange struct {
	Path, Before, After string
	Raw                 []byte
	Secret              map[int]bool
}

func (c wholeChange) Patch() ([]byte, error) {
	file := &helmfile.File{Path: c.Path, Raw: c.Raw, Content: c.Before}
	return fileChange{Change: helmfile.Change{File: file, Pieces: []helmfile.Piece{{Before: c.Before, After: c.After}}}, Secret: c.Secret}.Patch()
}
