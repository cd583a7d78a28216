package textfile

import (
	"io"
	"strings"
	"testing"
)

func TestNewReader(t *testing.T) {
	for name, c := range map[string]struct{ saved, want string }{
		"empty":                {"", ""},
		"UTF-8":                {"é\r\n", "é\r\n"},
		"UTF-8 with a mark":    {"\ufeffé", "é"},
		"UTF-16 little-endian": {"\xff\xfe\xe9\x00", "é"},
		"UTF-16 big-endian":    {"\xfe\xff\x00\xe9", "é"},
		"not text":             {"\x1f\x8b\xff", "\x1f\x8b\xff"},
	} {
		got, err := io.ReadAll(NewReader(strings.NewReader(c.saved)))
		if err != nil || string(got) != c.want {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}
