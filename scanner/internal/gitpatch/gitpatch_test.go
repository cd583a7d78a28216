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
	forms := map[bool]int{}
	for round := range 200 {
		change, want := randomChange(random)
		must(t, os.WriteFile(change.Path, change.Raw, 0o600))
		patch := change.Patch()
		if patch == nil {
			continue
		}
		forms[bytes.Contains(patch, []byte("GIT binary patch"))]++

		apply := exec.CommandContext(t.Context(), "git", "apply")
		apply.Stdin = bytes.NewReader(patch)
		said, err := apply.CombinedOutput()
		got, _ := os.ReadFile(change.Path)
		if err != nil || !bytes.Equal(got, want) || bytes.Contains(patch, []byte("secret")) {
			t.Fatalf("round %d: %v %s\nfrom %q\ngot  %q\nwant %q\n%s", round, err, said, change.Raw, got, want, patch)
		}
	}
	if forms[true] < 20 || forms[false] < 20 {
		t.Errorf("want many patches of both forms, got %v", forms)
	}
}

func randomChange(random *rand.Rand) (change Change, want []byte) {
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	change = Change{Path: pick("values.yaml", "my values.yaml", "größe.yaml"), Secret: map[int]bool{}}

	var before []string
	for i := range random.IntN(14) {
		before = append(before, fmt.Sprintf("%s%d: é", pick("key", "key", "key", "key", "secret"), i))
		change.Secret[i] = strings.HasPrefix(before[i], "secret")
	}
	after := slices.Clone(before)
	for i := range 1 + random.IntN(3) {
		at := random.IntN(len(after) + 1)
		after = slices.Replace(after, at, min(len(after), at+random.IntN(2)), []string{fmt.Sprint("new", i)}[:random.IntN(2)]...)
	}

	newline := pick("\n", "\r\n")
	end := pick(newline, "")
	if len(before) > 0 {
		change.Before = strings.Join(before, newline) + end
	}
	change.After = strings.Join(after, newline) + end

	mark := []byte(pick("", "", "\ufeff", "\xff\xfe", "\xfe\xff"))
	change.Raw = slices.Concat(mark, encoderFor(mark)(change.Before))
	return change, slices.Concat(mark, encoderFor(mark)(change.After))
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
