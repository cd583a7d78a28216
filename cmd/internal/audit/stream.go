package audit

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

const (
	// maxValueBytes bounds what is held of one value, such as a response. That of any write has at most 3 MiB.
	maxValueBytes = 32 << 20
	// pieceBytes is the most that is held of a line, and feedBytes the most that the decoder gets at once. What it does not need of
	// that is given to it again for the next document.
	pieceBytes, feedBytes = 64 << 10, 8 << 10
)

var errTooLong = errors.New("a value is too long")

// lenient lets a decoder take whatever the API server has.
var lenient = json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

// stream finds the JSON documents of a log, and feeds them to a decoder. They can be indented, stand in an array, follow each other
// on one line, or come after a prefix such as a time. The decoder gets one line at a time, so that a document which is cut short
// does not take the next one with it.
type stream struct {
	ctx     context.Context
	from    *bufio.Reader
	decoder *jsontext.Decoder
	// err is what ended the input.
	err error

	// piece is the current line, or a part of a long one, and rest is what has not been used of it.
	piece, rest          []byte
	beginsLine, endsLine bool
	line                 int

	// prefix stands before the current document on its line, which is firstLine. fed counts what the decoder has got of it.
	prefix    []byte
	firstLine int
	fed       int64
	// awaitsItem says that the decoder is between two items of a batch, and isCut that another document has begun inside this one.
	awaitsItem, isCut bool
}

// advance reads the next piece, and reports whether there is one.
func (s *stream) advance() bool {
	if s.err == nil {
		s.err = s.ctx.Err()
	}
	if s.err != nil {
		return false
	}

	s.beginsLine = s.line == 0 || s.endsLine
	if s.beginsLine {
		s.line++
	}
	s.piece, s.err = s.from.ReadSlice('\n')
	s.rest, s.endsLine = s.piece, s.err == nil
	if errors.Is(s.err, bufio.ErrBufferFull) {
		s.err = nil
	}
	return len(s.piece) > 0
}

// skipLine drops the rest of the current line.
func (s *stream) skipLine() {
	for !s.endsLine && s.err == nil {
		s.advance()
	}
	s.rest = nil
}

// next points the decoder at the next document, which is an object or a string. It returns false at the end of the input, and
// the number of lines that it has passed with something else on them.
func (s *stream) next() (found bool, skipped int) {
	for len(s.rest) > 0 || s.advance() {
		start := bytes.IndexAny(s.rest, `{"`)
		if start < 0 {
			start = len(s.rest)
		}
		before := bytes.Trim(s.rest[:start], "[], \t\r\n")
		s.rest = s.rest[start:]

		switch {
		case len(s.rest) > 0 && (s.rest[0] == '{' || len(before) == 0):
			s.prefix = append(s.prefix[:0], before...)
			s.firstLine, s.fed, s.isCut = s.line, 0, false
			s.decoder.Reset(s, lenient)
			return true, skipped
		case len(before) > 0:
			// What follows a quote can be the middle of an event, where a request's body could pass for one.
			s.skipLine()
			skipped++
		}
	}
	return false, skipped
}

// Read gives the decoder more of the current document.
func (s *stream) Read(into []byte) (int, error) {
	if len(s.rest) == 0 {
		if !s.advance() {
			return 0, io.EOF
		}
		s.isCut = s.beginsLine && s.rest[0] == '{' && !s.awaitsItem
	}
	if s.isCut {
		return 0, io.EOF
	}
	if s.fed-s.decoder.InputOffset() > maxValueBytes {
		return 0, errTooLong
	}

	n := copy(into, s.rest[:min(len(s.rest), feedBytes)])
	s.rest = s.rest[n:]
	s.fed += int64(n)
	return n, nil
}

// hasItem reports whether the array that the decoder is in has one more item.
func (s *stream) hasItem() bool {
	s.awaitsItem = true
	kind := s.decoder.PeekKind()
	s.awaitsItem = false
	return kind != ']'
}

// finish takes back what the decoder got beyond the end of its document.
func (s *stream) finish() {
	s.rest = s.piece[len(s.piece)-len(s.rest)-len(s.decoder.UnreadBuffer()):]
}

// abandon gives up a document that is no JSON. If that showed only on a later line, the line may hold the next document.
func (s *stream) abandon() {
	if s.beginsLine && s.line > s.firstLine {
		s.rest = s.piece
	} else {
		s.skipLine()
	}
}
