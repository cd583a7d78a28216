package textfile

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestLimitLetsThroughExactlyTheLimit(t *testing.T) {
	const limit = 1 << 20
	if got, err := io.ReadAll(Limit(strings.NewReader(strings.Repeat("a", limit)), limit)); err != nil || len(got) != limit {
		t.Errorf("got %d bytes, %v", len(got), err)
	}

	_, err := io.ReadAll(Limit(strings.NewReader(strings.Repeat("a", limit+1)), limit))
	if err == nil || err.Error() != "it is larger than 1 MiB" {
		t.Errorf("got %v", err)
	}
}

func TestLimitReadsNothingOfALargeFile(t *testing.T) {
	file, err := os.Create(filepath.Join(t.TempDir(), "large"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	if err := file.Truncate(2 << 20); err != nil {
		t.Fatal(err)
	}

	if got, err := io.ReadAll(Limit(file, 1<<20)); err == nil || len(got) > 0 {
		t.Errorf("got %d bytes, %v", len(got), err)
	}
}
