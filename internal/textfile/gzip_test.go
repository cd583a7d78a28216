package textfile

import (
	"bytes"
	"compress/gzip"
	"io"
	"strings"
	"testing"
)

func pack(text string) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = io.WriteString(w, text)
	_ = w.Close()
	return packed.String()
}

func TestOpenGivesTheSameTextPackedOrNot(t *testing.T) {
	const limit = 1 << 20
	full := strings.Repeat("a", limit)
	for name, test := range map[string]struct{ file, want string }{
		"plain":            {"ab", "ab"},
		"empty":            {"", ""},
		"one byte":         {"\x1f", "\x1f"},
		"packed":           {pack("ab"), "ab"},
		"packed UTF-16":    {pack("\xff\xfea\x00b\x00"), "ab"},
		"appended with >>": {pack("a") + pack("b"), "ab"},
		"just the limit":   {pack(full), full},
	} {
		text, err := Open(strings.NewReader(test.file), limit)
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		if got, err := io.ReadAll(text); err != nil || string(got) != test.want {
			t.Errorf("%s: got %.20q, %v", name, got, err)
		}
	}
}

func TestOpenRefusesABadGzipFileBeforeAnyOfItIsRead(t *testing.T) {
	const limit = 1 << 20
	whole := pack("some text")
	want := map[string]string{
		pack(strings.Repeat("a", limit+1)):                               "unpacked, it is larger than 1 MiB",
		whole[:len(whole)-8] + "\x00\x00\x00\x00" + whole[len(whole)-4:]: "damaged",
		whole + "and text that was appended":                             "damaged",
	}
	for end := len(gzipMagic); end < len(whole); end++ {
		want[whole[:end]] = "cut short"
	}

	for file, words := range want {
		if _, err := Open(strings.NewReader(file), limit); err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("%.40q: got %v, want %q", file, err, words)
		}
	}
}
