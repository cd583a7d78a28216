package desired

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"time"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chart/loader"
	"k8s.io/utils/lru"

	"github.com/driftscan/driftscan/internal/parallel"
	"github.com/driftscan/driftscan/internal/textfile"
	"github.com/driftscan/driftscan/internal/yamltext"
)

// Git reads what files held in earlier commits, with the user's own git. It runs only commands that read, and fetches nothing. All
// releases share one log and two long-running processes, so git is run a few times for each repository.
// The zero value is ready, and it is safe for concurrent use.
type Git struct {
	// repositories holds each by the nearest folder, up from a file, that has a .git.
	repositories parallel.Memo[string, *repository]
	// realPaths holds the results of realPath.
	realPaths parallel.Memo[string, string]
}

// repositoryOf returns the repository that a file lies in. It is nil if there is none, and fails if git cannot read it.
func (g *Git) repositoryOf(ctx context.Context, file string) (*repository, error) {
	folder := filepath.Dir(g.realPath(file))
	for above := folder; ; above = filepath.Dir(above) {
		if _, err := os.Lstat(filepath.Join(above, ".git")); err == nil {
			folder = above
			break
		}
		if above == filepath.Dir(above) {
			if os.Getenv("GIT_DIR") == "" {
				return nil, nil //nolint:nilnil // there is none
			}
			break
		}
	}

	return g.repositories.Get(folder, func() (*repository, error) {
		output, err := runGit(ctx, folder, "rev-parse", "--is-shallow-repository", "--show-toplevel")
		if err != nil {
			return nil, err
		}
		isShallow, root, _ := strings.Cut(strings.TrimSuffix(string(output), "\n"), "\n")
		root = g.realPath(root)
		return &repository{
			git: g, root: root, isShallow: isShallow == "true", archives: lru.New(maxArchives),
			names: catFile{root: root, option: "--batch-check"}, contents: catFile{root: root, option: "--batch"},
		}, nil
	})
}

// maxArchives is the most versions of charts that are kept for other releases.
const maxArchives = 32

// repository is a work tree with its history.
type repository struct {
	git  *Git
	root string
	// isShallow says that the oldest commits at hand are not the first.
	isShallow bool

	// logs holds the log of each folder, and stateFolders the one that has a state's files.
	logs         parallel.Memo[string, *gitLog]
	stateFolders parallel.Memo[*State, string]
	// names tells the id of what a commit has at a path, and contents the bytes of an id. ids and blobs remember their answers.
	names, contents catFile
	ids             parallel.Memo[string, string]
	blobs           parallel.Memo[string, []byte]
	archives        *lru.Cache
	// lostLines is for editsBetween.
	lostLines lostLines
}

// commit is one that the checked-out branch has pointed at.
type commit struct {
	id      string
	time    time.Time
	isMerge bool
	// position is its place in a log, from the newest.
	log      *gitLog
	position int
}

// parentOf names what came before a commit. The zero commit comes after HEAD.
func parentOf(c commit) string {
	if c.id == "" {
		return "HEAD"
	}
	return c.id + "^"
}

// lastChange returns the newest commit before another that changed any of some files or folders of a state, and reports whether there
// is one. It follows only first parents, so that a change counts from its merge.
func (r *repository) lastChange(ctx context.Context, state *State, before commit, paths []string) (commit, bool, error) {
	inside := r.pathsOf(paths)
	if len(inside) == 0 {
		inside = []string{"."}
	}

	// The rest of a large repository is left out, unless an entry once had a file there.
	folder, _ := r.stateFolders.Get(state, func() (string, error) { return commonFolder(r.pathsOf(state.paths())...), nil })
	if commonFolder(append(inside, folder+"/.")...) != folder || (before.log != nil && before.log.folder != folder) {
		folder = "."
	}
	log, _ := r.logs.Get(folder, func() (*gitLog, error) { return &gitLog{root: r.root, folder: folder}, nil })
	return log.lastChange(ctx, before, inside)
}

// isSameBefore reports whether the log shows that the parents of a commit and of an older one have the same at a path.
func (r *repository) isSameBefore(later, older commit, path string) bool {
	inside, err := r.pathOf(path)
	return err == nil && older.log.isUnchanged(later, older, inside)
}

// commonFolder returns the deepest folder that holds all of some paths.
func commonFolder(paths ...string) string {
	if len(paths) == 0 {
		return "."
	}
	folder := path.Dir(paths[0])
	for _, each := range paths {
		for folder != "." && !strings.HasPrefix(each, folder+"/") {
			folder = path.Dir(folder)
		}
	}
	return folder
}

// idOf returns git's id for what the parent of a commit has at a path, or "" if it has nothing there that is at hand.
func (r *repository) idOf(before commit, inside string) (string, error) {
	name := parentOf(before) + ":./" + inside
	return r.ids.Get(name, func() (string, error) {
		id, _, err := r.names.ask(name)
		return id, err
	})
}

// filesBefore returns the reader of the files of a commit's parent.
func (r *repository) filesBefore(ctx context.Context, state *State, before commit) ReadFile {
	return func(path string) ([]byte, error) {
		inside, err := r.pathOf(path)
		if err != nil {
			return nil, err
		}
		switch id, err := r.idOf(before, inside); {
		case err != nil:
			return nil, err
		case id != "":
			return r.blobs.Get(id, func() ([]byte, error) {
				_, content, err := r.contents.ask(id)
				return content, err
			})
		}

		// A partial clone has files whose content it has not fetched.
		last, isFound, err := r.lastChange(ctx, state, before, []string{path})
		if err == nil && (!isFound || last.log.removes(last, inside)) {
			return nil, fs.ErrNotExist
		}
		return nil, fmt.Errorf("git cannot read %s", path)
	}
}

// openChart reads a local chart.
type openChart func(path string) (*chart.Chart, error)

// chartsBefore returns the reader of the charts of a commit's parent, each of which is a folder or an archive. It keeps the last one
// in a cache, since most commits leave the chart as it is.
func (r *repository) chartsBefore(ctx context.Context, before commit, cache *lastChart) openChart {
	return func(path string) (*chart.Chart, error) {
		inside, err := r.pathOf(path)
		if err != nil {
			return nil, err
		}
		switch id, err := r.idOf(before, inside); {
		case err != nil || id == "":
			return nil, fmt.Errorf("git cannot read %s", path)
		case id != cache.id:
			loaded, err := r.loadChart(ctx, id)
			if err != nil {
				return nil, err
			}
			*cache = lastChart{id, loaded}
		}
		return cache.chart, nil
	}
}

// loadChart returns the chart that has an id, for the caller alone.
func (r *repository) loadChart(ctx context.Context, id string) (*chart.Chart, error) {
	archive, isKept := r.archives.Get(id)
	if !isKept {
		var err error
		if archive, err = runGit(ctx, r.root, "archive", "--format=tar.gz", "-0", "--prefix=chart/", id); err != nil {
			_, archive, err = r.contents.ask(id)
		}
		if err != nil {
			return nil, err
		}
		r.archives.Add(id, archive)
	}
	return loader.LoadArchive(bytes.NewReader(archive.([]byte)))
}

// lastChart is a chart, with git's id for its content.
type lastChart struct {
	id    string
	chart *chart.Chart
}

// pathOf returns a path from the top of the work tree.
func (r *repository) pathOf(path string) (string, error) {
	inside, err := filepath.Rel(r.root, r.git.realPath(path))
	if err != nil || !filepath.IsLocal(inside) {
		return "", fmt.Errorf("%s is outside the repository", path)
	}
	return filepath.ToSlash(inside), nil
}

// pathsOf is pathOf for those of some paths that are inside the repository.
func (r *repository) pathsOf(paths []string) (inside []string) {
	for _, path := range paths {
		if own, err := r.pathOf(path); err == nil {
			inside = append(inside, own)
		}
	}
	return inside
}

func gitCommand(ctx context.Context, folder string, args ...string) *exec.Cmd {
	git := exec.CommandContext(ctx, "git", args...)
	git.Dir = folder
	git.Env = append(os.Environ(), "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=none", "GIT_LITERAL_PATHSPECS=1")
	return git
}

// runGit returns what git prints in a folder. It fails if that is more than a desired state may hold.
func runGit(ctx context.Context, folder string, args ...string) ([]byte, error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()

	git := gitCommand(ctx, folder, args...)
	stdout, err := git.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := git.Start(); err != nil {
		return nil, err
	}

	output, err := io.ReadAll(textfile.Limit(stdout, yamltext.MaxBytes))
	if err != nil {
		stop()
	}
	return output, errors.Join(err, git.Wait())
}

// realPath returns an absolute path without symbolic links, as far as the file exists.
func (g *Git) realPath(path string) string {
	found, _ := g.realPaths.Get(path, func() (string, error) {
		path, _ := filepath.Abs(path)
		if resolved, err := filepath.EvalSymlinks(path); err == nil {
			return resolved, nil
		}
		if folder := filepath.Dir(path); folder != path {
			return filepath.Join(g.realPath(folder), filepath.Base(path)), nil
		}
		return path, nil
	})
	return found
}
