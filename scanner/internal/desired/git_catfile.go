package desired

import (
	"bufio"
	"context"
	"errors"
	"io"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/driftscan/driftscan/internal/yamltext"
)

const (
	// catFileIdleTime is how long a process waits for another question, and catFileTime how long it may take for an answer.
	catFileIdleTime = 2 * time.Second
	catFileTime     = time.Minute
)

var errNoAnswer = errors.New("git cannot read it")

// catFile is a `git cat-file` that answers many questions. It starts when it is needed, and is safe for concurrent use.
type catFile struct {
	root string
	// option is --batch, or --batch-check for no contents.
	option string

	mutex     sync.Mutex
	questions io.Writer
	answers   *bufio.Reader
	// end ends the process when it fires. It is nil if none runs.
	end *time.Timer
}

// ask returns the id of an object, or "" if git lacks it, and with --batch the content of a file.
func (c *catFile) ask(name string) (id string, content []byte, err error) {
	if strings.ContainsAny(name, "\r\n") {
		return "", nil, errNoAnswer
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.end == nil || !c.end.Stop() {
		if err := c.start(); err != nil {
			c.end = nil
			return "", nil, err
		}
	}

	c.end.Reset(catFileTime)
	id, content, err = c.exchange(name)
	switch {
	case !c.end.Stop():
		c.end = nil
	case err != nil:
		c.end.Reset(0) // it may have more to say
		c.end = nil
	default:
		c.end.Reset(catFileIdleTime)
	}
	return id, content, err
}

func (c *catFile) start() error {
	git := gitCommand(context.Background(), c.root, "cat-file", c.option) // it outlives its first question
	questions, err := git.StdinPipe()
	if err != nil {
		return err
	}
	answers, err := git.StdoutPipe()
	if err != nil {
		return err
	}
	if err := git.Start(); err != nil {
		return err
	}

	c.questions, c.answers = questions, bufio.NewReader(answers)
	c.end = time.AfterFunc(catFileTime, func() {
		_ = git.Process.Kill() // it may have ended by itself
		_ = git.Wait()
	})
	return nil
}

// exchange sends a name. The answer is "ID TYPE SIZE" and then the content, or else "NAME missing".
func (c *catFile) exchange(name string) (id string, content []byte, err error) {
	if _, err := io.WriteString(c.questions, name+"\n"); err != nil {
		return "", nil, err
	}
	line, err := c.answers.ReadString('\n')
	if err != nil {
		return "", nil, err
	}
	words := strings.Fields(line)
	size, sizeErr := strconv.Atoi(line[strings.LastIndexByte(line, ' ')+1 : len(line)-1])
	switch {
	case c.option != "--batch" && sizeErr != nil:
		return "", nil, nil //nolint:nilerr // an answer without a size says that the object is missing
	case c.option != "--batch":
		return words[0], nil, nil
	case sizeErr != nil || words[1] != "blob" || size > yamltext.MaxBytes:
		return "", nil, errNoAnswer
	}

	content = make([]byte, size+len("\n"))
	_, err = io.ReadFull(c.answers, content)
	return words[0], content[:size], err
}
