package helmfile

import (
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/driftscan/driftscan/internal/yamltext"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/kube/diff"
	"github.com/driftscan/driftscan/scanner/internal/release/values"
)

// This file turns a draft into text.

// Writing is a value that a draft puts into a document.
type Writing struct {
	// Change gives the value as added, at its path in Document.
	Change diff.Change
	// Document is the document's new content.
	Document values.Table
}

// Written returns the values that a draft writes and an earlier draft does not.
func (d Draft) Written(earlier Draft) []Writing {
	var written []Writing
	for _, p := range d.partsSince(earlier) {
		for _, change := range (values.Differ{}).Compare(earlier.content(p), d.content(p)) {
			if change.Actual != nil {
				added := diff.Change{Type: report.TypeAdded, Path: change.Path, Actual: change.Actual}
				written = append(written, Writing{Change: added, Document: d.content(p)})
			}
		}
	}
	return written
}

// Document is one document of a file, with what it holds without a draft and with it. That of a helmfile can lack all but one entry.
type Document struct {
	File *File
	// Text is the file's YAML, and Index the document's place in it. An empty file has no document at that place.
	Text         *yamltext.Text
	Index        int
	IsValuesFile bool
	// IsConfined says that it is one entry, which lends nothing to another.
	IsConfined    bool
	Before, After values.Table
}

// Documents returns the documents that the draft changes, by file and place.
func (d Draft) Documents() []Document {
	var documents []Document
	for _, path := range d.paths() {
		for _, p := range d.partsIn(path) {
			text, index := d.textOf(p)
			documents = append(documents, Document{
				File: d.origin.files[path], Text: text, Index: index, IsValuesFile: p.isValuesFile, IsConfined: d.isConfined(p),
				Before: d.savedContent(p), After: d.content(p),
			})
		}
	}
	return documents
}

func (d Draft) editsOf(p part) []udiff.Edit {
	text, index := d.textOf(p)
	if d.IsWithheld != nil && p.entry == wholeDocument {
		text = text.Avoiding(func(offset int) bool { return d.IsWithheld(d.origin.files[p.path], offset) })
	}
	return text.Rewrite(index, d.savedContent(p), d.content(p))
}

// Change is a file's Content, or a run of its lines, cut into pieces of whole lines.
type Change struct {
	File *File
	// Start is the offset of the first piece.
	Start  int
	Pieces []Piece
}

// Piece is some lines without a draft and with it.
type Piece struct{ Before, After string }

// Changes returns the whole of each file that the draft changes, by path.
func (d Draft) Changes() ([]Change, error) {
	var changes []Change
	for _, path := range d.paths() {
		file := d.origin.files[path]
		change, err := d.changeOf(file, 0, len(file.Content), d.partsIn(path))
		if err != nil {
			return nil, err
		}
		changes = append(changes, change)
	}
	return changes, nil
}

// ChangesSince returns what Changes has for the parts that have changed since an earlier draft. An entry comes with the next line.
func (d Draft) ChangesSince(earlier Draft) ([]Change, error) {
	var changes []Change
	for _, p := range d.partsSince(earlier) {
		file := d.origin.files[p.path]
		start, end, parts := 0, len(file.Content), []part{p}
		if p.entry == wholeDocument {
			parts = d.partsIn(p.path)
		} else {
			start, end = d.item(p).Start, d.item(p).End
			for line := range strings.Lines(file.Content[end:]) {
				end += len(line)
				break
			}
		}

		change, err := d.changeOf(file, start, end, parts)
		if err != nil {
			return nil, err
		}
		changes = append(changes, change)
	}
	return changes, nil
}

// changeOf returns a range of a file with the edits of some parts in it. Each entry is a piece of its own.
func (d Draft) changeOf(file *File, start, end int, parts []part) (Change, error) {
	change := Change{File: file, Start: start}
	if slices.ContainsFunc(parts, func(p part) bool { return p.entry == wholeDocument }) {
		var edits []udiff.Edit
		for _, p := range parts {
			edits = append(edits, d.editsOf(p)...)
		}
		edited, err := udiff.Apply(file.Content, edits)
		change.Pieces = []Piece{{file.Content, edited}}
		return change, err
	}

	for _, p := range parts {
		item := d.item(p)
		edited, err := item.Edited(d.editsOf(p))
		if err != nil {
			return change, err
		}
		between := file.Content[start:item.Start]
		change.Pieces = append(change.Pieces, Piece{between, between}, Piece{file.Content[item.Start:item.End], edited})
		start = item.End
	}
	change.Pieces = append(change.Pieces, Piece{file.Content[start:end], file.Content[start:end]})
	return change, nil
}

// file returns a file with the draft's edits, or nil if the state has none at that path.
func (d Draft) file(path string) (*File, error) {
	return d.edited.Get(path, func() (*File, error) {
		file, parts := d.origin.files[path], d.partsIn(path)
		if len(parts) == 0 {
			return file, nil
		}
		change, err := d.changeOf(file, 0, len(file.Content), parts)
		var content strings.Builder
		for _, piece := range change.Pieces {
			content.WriteString(piece.After)
		}
		return newFile(path, file.Raw, content.String()), err
	})
}
