// Package saved reads a cluster from what `kubectl get -o yaml` or `-o json` printed.
package saved

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/driftscan/driftscan/internal/dump"
	"github.com/driftscan/driftscan/internal/textfile"
	"github.com/driftscan/driftscan/scanner/internal/manifest"
)

const (
	// MaxFileBytes bounds one file, whose objects are held in memory.
	MaxFileBytes = 1 << 30
	// smallDocumentBytes is how much of a document is looked at to tell its form.
	smallDocumentBytes = 64 << 10
)

const howToSave = "save it with `kubectl get KINDS -A -o yaml --show-managed-fields`"

// Open reads a file, or every YAML and JSON file in and below a folder.
func Open(ctx context.Context, path string) (*Cluster, error) {
	c := newCluster()
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		err = fmt.Errorf("%s does not exist; %s", path, howToSave)
	case err != nil:
	case info.IsDir():
		err = c.readFolder(ctx, path)
	default:
		err = c.readFile(ctx, path)
	}
	return c.checked(path, err)
}

// Read reads one stream, such as standard input.
func Read(ctx context.Context, name string, from io.Reader) (*Cluster, error) {
	c := newCluster()
	return c.checked(name, c.read(ctx, name, from))
}

func (c *Cluster) checked(name string, err error) (*Cluster, error) {
	if err == nil && len(c.objects) == 0 {
		err = fmt.Errorf("%s holds no Kubernetes object; %s", name, howToSave)
	}
	return c, err
}

func (c *Cluster) readFolder(ctx context.Context, folder string) error {
	return fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return fmt.Errorf("%s: %w", folder, err)
		case entry.IsDir() && dump.IsHidden(name):
			return fs.SkipDir
		case !entry.IsDir() && dump.Includes(name):
			return c.readFile(ctx, filepath.Join(folder, name))
		default:
			return nil
		}
	})
}

func (c *Cluster) readFile(ctx context.Context, name string) error {
	file, err := os.Open(name)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	if info, err := file.Stat(); err == nil && info.Size() > MaxFileBytes {
		return tooLarge(name)
	}
	return c.read(ctx, name, file)
}

func tooLarge(name string) error {
	return fmt.Errorf("%s is larger than %d GiB; save each kind or namespace to a file of its own", name, MaxFileBytes>>30)
}

// read adds the objects of one stream, document by document and item by item.
func (c *Cluster) read(ctx context.Context, name string, from io.Reader) error {
	limited := &io.LimitedReader{R: textfile.NewReader(from), N: MaxFileBytes + 1}
	stream := &documents{ctx: ctx, from: bufio.NewReader(limited)}
	document := bufio.NewReaderSize(stream, smallDocumentBytes)
	add := func(o manifest.Object) error { return cmp.Or(ctx.Err(), c.add(o)) }

	for number := 1; ; number++ {
		document.Reset(stream)
		err := splitDocument(document, add)
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case limited.N == 0:
			return tooLarge(name)
		case err != nil:
			return fmt.Errorf("%s: document %d %w; %s", name, number, err, howToSave)
		case !stream.next():
			return nil
		}
	}
}
