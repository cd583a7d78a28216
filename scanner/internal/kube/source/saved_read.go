package source

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/driftscan/driftscan/internal/textfile"
	"github.com/driftscan/driftscan/scanner/internal/kube/object"
)

// The files saved*.go read a cluster from what `kubectl get -o yaml` or `-o json` printed.
//
// Files show less than a server does. A kind or a namespace of which they hold nothing is reported as not saved, but an
// object that was filtered out from among others of its kind looks deleted. Objects are not converted between API versions.

const (
	// MaxFileBytes bounds one file or stream, once unpacked, since its objects are held in memory.
	MaxFileBytes = 1 << 30
	// smallDocumentBytes is how much of a document is looked at to tell JSON from YAML.
	smallDocumentBytes = 64 << 10
)

// howToSave is the advice that ends an error about the input.
const howToSave = "save it with `kubectl get KINDS -A -o yaml --show-managed-fields`"

// OpenSaved reads a file, or every YAML and JSON file in and below a folder, hidden ones excepted. Each may be gzipped.
// It fails if they hold no object.
func OpenSaved(ctx context.Context, path string) (*Saved, error) {
	c := newCluster()
	if err := c.readPath(ctx, path); err != nil {
		return c, err
	}
	return c, c.checkNotEmpty(path)
}

// ReadSaved reads one stream, such as standard input, which its errors call by the given name. It fails if the stream holds no
// object.
func ReadSaved(ctx context.Context, name string, from io.Reader) (*Saved, error) {
	c := newCluster()
	if err := c.readStream(ctx, name, from); err != nil {
		return c, err
	}
	return c, c.checkNotEmpty(name)
}

func (c *Saved) checkNotEmpty(name string) error {
	if len(c.objects) == 0 {
		return fmt.Errorf("%s holds no Kubernetes object; %s", name, howToSave)
	}
	return nil
}

func (c *Saved) readPath(ctx context.Context, path string) error {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("%s does not exist; %s", path, howToSave)
	case err != nil:
		return err
	case info.IsDir():
		return c.readFolder(ctx, path)
	default:
		return c.readFile(ctx, path)
	}
}

func (c *Saved) readFolder(ctx context.Context, folder string) error {
	return fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return fmt.Errorf("%s: %w", folder, err)
		case entry.IsDir() && textfile.IsHidden(name):
			return fs.SkipDir
		case !entry.IsDir() && textfile.IsSavedOutput(name):
			return c.readFile(ctx, filepath.Join(folder, name))
		default:
			return nil
		}
	})
}

func (c *Saved) readFile(ctx context.Context, name string) error {
	file, err := os.Open(name)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	return c.readStream(ctx, name, file)
}

// readStream adds the objects of one stream, which may be gzipped.
func (c *Saved) readStream(ctx context.Context, name string, from io.Reader) error {
	text, err := textfile.Open(from, MaxFileBytes)
	if err == nil {
		err = c.readDocuments(ctx, text)
	}

	// An ended context and the size limit cut a document short, and so explain any other error.
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(err, textfile.ErrTooLarge):
		return fmt.Errorf("%s is larger than %d GiB as text; save each kind or namespace to a file of its own", name, MaxFileBytes>>30)
	case err != nil:
		return fmt.Errorf("%s: %w", name, err)
	default:
		return nil
	}
}

// readDocuments adds the objects of a text, document by document and item by item.
func (c *Saved) readDocuments(ctx context.Context, text io.Reader) error {
	documents := &documentReader{ctx: ctx, from: bufio.NewReader(text)}
	document := bufio.NewReaderSize(documents, smallDocumentBytes)
	add := func(o object.Encoded) error {
		if err := c.add(o); err != nil {
			return err
		}
		return ctx.Err()
	}

	for number := 1; ; number++ {
		document.Reset(documents)
		if err := splitDocument(document, add); err != nil {
			return fmt.Errorf("document %d %w; %s", number, err, howToSave)
		}
		if !documents.next() {
			return nil
		}
	}
}
