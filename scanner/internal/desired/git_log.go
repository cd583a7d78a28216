package desired

import (
	"bufio"
	"bytes"
	"context"
	"io"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// firstPage is how many commits a log reads at first. Each later page is as long as all before it.
const firstPage = 256

// gitLog is the commits that changed anything in a folder, along first parents from HEAD. It reads as far back as it is asked.
type gitLog struct {
	root, folder string

	mutex   sync.Mutex
	commits []commit
	byID    map[string]int
	// changes holds the positions of the commits that changed each file, or anything in each folder.
	changes map[string][]int
	removed map[removal]bool
	isAtEnd bool
	err     error
}

type removal struct {
	position int
	path     string
}

// lastChange is that of the repository, for paths inside the log's folder. before can be of the log of a folder inside that.
func (l *gitLog) lastChange(ctx context.Context, before commit, paths []string) (commit, bool, error) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	for {
		if position, isRead := l.byID[before.id]; isRead || before.id == "" {
			if isRead {
				position++
			}
			newest := len(l.commits)
			for _, path := range paths {
				if i, _ := slices.BinarySearch(l.changes[path], position); i < len(l.changes[path]) {
					newest = min(newest, l.changes[path][i])
				}
			}
			if newest < len(l.commits) {
				return l.commits[newest], true, nil
			}
		}
		if l.isAtEnd {
			return commit{}, false, l.err
		}
		l.readPage(ctx)
	}
}

// isUnchanged reports whether a path is in the log's folder, and no commit changes it from an older one up to the parent of a later.
func (l *gitLog) isUnchanged(later, older commit, path string) bool {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	first := 0
	if position, isRead := l.byID[later.id]; isRead {
		first = position + 1
	}
	i, _ := slices.BinarySearch(l.changes[path], first)
	isInside := l.folder == "." || strings.HasPrefix(path, l.folder+"/")
	return isInside && (i == len(l.changes[path]) || l.changes[path][i] > older.position)
}

// removes reports whether one of the log's commits removes a file.
func (l *gitLog) removes(c commit, path string) bool {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return l.removed[removal{c.position, path}]
}

// readPage adds the next commits. It uses two of git's plumbing commands, whose output no configuration changes.
func (l *gitLog) readPage(ctx context.Context) {
	count, revision := max(firstPage, len(l.commits)), []string{"HEAD"}
	if len(l.commits) == 0 {
		l.byID, l.changes, l.removed = map[string]int{}, map[string][]int{}, map[removal]bool{}
	} else {
		revision = []string{"--skip=1", l.commits[len(l.commits)-1].id}
	}
	var listed []byte
	listed, l.err = runGit(ctx, l.root, slices.Concat(
		[]string{"rev-list", "--first-parent", "--format=%ct %H %P", "--max-count=" + strconv.Itoa(count)},
		revision, []string{"--", l.folder})...)

	var pairs bytes.Buffer
	first := len(l.commits)
	for line := range strings.Lines(string(listed)) {
		words := strings.Fields(line)
		if len(words) < 2 || words[0] == "commit" {
			continue // a heading
		}
		seconds, _ := strconv.ParseInt(words[0], 10, 64)
		l.byID[words[1]] = len(l.commits)
		l.commits = append(l.commits, commit{
			id: words[1], time: time.Unix(seconds, 0), isMerge: len(words) > 3, log: l, position: len(l.commits),
		})
		pairs.WriteString(strings.Join(words[1:min(3, len(words))], " ") + "\n")
	}
	if l.err == nil && len(l.commits) > first {
		l.err = l.readChanges(ctx, &pairs)
	}
	l.isAtEnd = l.err != nil || len(l.commits)-first < count
}

// readChanges notes what differs between the two commits in each line of some pairs.
func (l *gitLog) readChanges(ctx context.Context, pairs io.Reader) error {
	git := gitCommand(ctx, l.root, "diff-tree", "--stdin", "--root", "-r", "-z", "--name-status", "--no-renames",
		"--ignore-submodules=none", "--", l.folder)
	git.Stdin = pairs
	stdout, err := git.StdoutPipe()
	if err != nil {
		return err
	}
	if err := git.Start(); err != nil {
		return err
	}

	// A commit's id is followed by a letter and a path for each file.
	words := bufio.NewReader(stdout)
	next := func() string {
		word, _ := words.ReadString(0) // Wait reports a failure
		return strings.TrimSuffix(word, "\x00")
	}
	position := 0
	for word := next(); word != ""; word = next() {
		if len(word) > 1 {
			position = l.byID[word]
			continue
		}
		changed := next()
		if word == "D" {
			l.removed[removal{position, changed}] = true
		}
		for ; ; changed = path.Dir(changed) {
			if known := l.changes[changed]; len(known) > 0 && known[len(known)-1] == position {
				break // so are the folders above it, up to "."
			}
			l.changes[changed] = append(l.changes[changed], position)
		}
	}
	return git.Wait()
}
