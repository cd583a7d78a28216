package desired

import (
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// The shared log and processes must answer as one git command for each question does.
func TestGitAnswersAsItsPlainCommands(t *testing.T) {
	root, random := t.TempDir(), rand.New(rand.NewPCG(1, 2))
	plain := func(stdin string, args ...string) (string, error) {
		git := exec.CommandContext(t.Context(), "git", args...)
		git.Dir, git.Stdin = root, strings.NewReader(stdin)
		output, err := git.Output()
		return strings.TrimSpace(string(output)), err
	}
	paths := []string{"deploy/a.yaml", "deploy/my values.yaml", "deploy/chart/b.yaml", "deploy/rare.yaml", "src/c.go", "top.yaml"}

	var history strings.Builder
	for i := 1; i <= 3*firstPage; i++ {
		fmt.Fprintf(&history, "commit refs/heads/main\nmark :%d\ncommitter a <a@b> %d +0000\ndata 0\n", i, 1e9+int64(i))
		if i > 3 && random.IntN(8) == 0 {
			fmt.Fprintf(&history, "from :%d\nmerge :%d\n", i-3, i-1)
		}
		switch path := paths[random.IntN(len(paths))]; {
		case i == 1:
			history.WriteString("M 644 inline deploy/rare.yaml\ndata 1\n1\n")
		case path == "deploy/rare.yaml":
		case random.IntN(4) == 0:
			fmt.Fprintf(&history, "D %s\n", path)
		default:
			fmt.Fprintf(&history, "M 644 inline %s\ndata 3\n%03d\n", path, i)
		}
	}
	_, initErr := plain("", "init", "--initial-branch=main")
	if _, err := plain(history.String(), "fast-import"); errors.Join(initErr, err, os.Mkdir(filepath.Join(root, "deploy"), 0o700)) != nil {
		t.Fatal(initErr, err)
	}

	t.Chdir(root)
	state := &State{Names: paths[:2]}
	repository, _ := new(Git).repositoryOf(t.Context(), paths[0])
	paths = append(paths, "deploy/chart", "deploy/never.yaml")
	var before commit
	for range 60 {
		path := paths[random.IntN(len(paths))]
		got, isFound, err := repository.lastChange(t.Context(), state, before, []string{path})
		want, _ := plain("", "rev-list", "--max-count=1", "--first-parent", parentOf(before), "--", path)
		_, noMerge := plain("", "rev-parse", "--verify", want+"^2")
		if err != nil || got.id != want || isFound != (want != "") || (isFound && got.isMerge != (noMerge == nil)) {
			t.Fatalf("the last change of %s before %q is %+v with the error %v, want %q", path, before.id, got, err, want)
		}

		content, err := repository.filesBefore(t.Context(), state, before)(path)
		wantContent, wantErr := plain("", "cat-file", "blob", parentOf(before)+":"+path)
		if string(content) != wantContent || (err == nil) != (wantErr == nil) || (err != nil && path != "deploy/chart" && !errors.Is(err, fs.ErrNotExist)) {
			t.Fatalf("%s before %q holds %q with the error %v, want %q", path, before.id, content, err, wantContent)
		}
		if other := paths[random.IntN(len(paths))]; isFound {
			changes, _ := plain("", "rev-list", "--first-parent", parentOf(before), "--", other)
			older, _ := plain("", "rev-list", "--first-parent", "--ignore-missing", parentOf(got), "--", other)
			isLogged := got.log.folder == "." || strings.HasPrefix(other, "deploy/")
			if isSame := repository.isSameBefore(before, got, other); isSame != (changes == older && isLogged) {
				t.Fatalf("%s is the same before %q and before %q: %t", other, before.id, got.id, isSame)
			}
		}
		before = got
	}
}
