package textfile

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
)

// ErrTooLarge is wrapped by the error for input past its limit.
var ErrTooLarge = errors.New("it is larger")

// Limit returns a reader that fails once r turns out to hold more than limit bytes, which is a whole number of MiB. For a
// regular file that is at the first read.
func Limit(r io.Reader, limit int64) io.Reader {
	limited := &limitedReader{from: r, limit: limit}
	if file, isFile := r.(fs.File); isFile {
		if info, err := file.Stat(); err == nil && info.Size() > limit {
			limited.seen = info.Size()
		}
	}
	return limited
}

type limitedReader struct {
	from        io.Reader
	seen, limit int64
}

func (l *limitedReader) Read(into []byte) (n int, err error) {
	if l.seen <= l.limit {
		n, err = l.from.Read(into)
		l.seen += int64(n)
	}
	if l.seen > l.limit {
		return 0, fmt.Errorf("%w than %d MiB", ErrTooLarge, l.limit>>20)
	}
	return n, err
}
