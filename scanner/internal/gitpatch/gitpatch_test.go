package gitpatch

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// TestGitAppliesEveryPatch edits random files, from a folder below the top of a repository.
func TestGitAppliesEveryPatch(t *testing.T) {
	top := t.TempDir()
	must(t, exec.CommandContext(t.Context(), "git", "init", "-q", top).Run())
	must(t, os.Mkdir(filepath.Join(top, "deploy"), 0o700))
	t.Chdir(filepath.Join(top, "deploy"))

	random := rand.New(rand.NewPCG(13, 1))
	var binaryPatches, unifiedPatches int
	for round := range 200 {
		change, want := randomChange(random)
		must(t, os.WriteFile(change.Path, change.Raw, 0o600))
		patch := change.Patch()
		if patch == nil {
			continue
		}
		if bytes.Contains(patch, []byte("secret")) {
			t.Fatalf("round %d: the patch quotes a secret:\n%s", round, patch)
		}
		if bytes.Contains(patch, []byte("GIT binary patch")) {
			binaryPatches++
		} else {
			unifiedPatches++
		}

		apply := exec.CommandContext(t.Context(), "git", "apply")
		apply.Stdin = bytes.NewReader(patch)
		output, err := apply.CombinedOutput()
		got, _ := os.ReadFile(change.Path)
		if err != nil || !bytes.Equal(got, want) {
			t.Fatalf("round %d: %v %s\nfrom %q\ngot  %q\nwant %q\n%s", round, err, output, change.Raw, got, want, patch)
		}
	}

	if binaryPatches < 20 || unifiedPatches < 20 {
		t.Errorf("want many patches of both forms, got %d binary and %d unified", binaryPatches, unifiedPatches)
	}
}

// randomChange returns an edit to a file of any encoding and line ends, and the bytes that the file should have after it.
func randomChange(random *rand.Rand) (change Change, want []byte) {
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	change = Change{Path: pick("values.yaml", "my values.yaml", "größe.yaml"), Secret: map[int]bool{}}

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

	byteOrderMark := []byte(pick("", "", "\ufeff", "\xff\xfe", "\xfe\xff"))
	change.Raw = slices.Concat(byteOrderMark, encoderFor(byteOrderMark)(change.Before))
	return change, slices.Concat(byteOrderMark, encoderFor(byteOrderMark)(change.After))
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
