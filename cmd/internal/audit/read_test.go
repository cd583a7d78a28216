package audit_test

import (
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/driftscan/driftscan/cmd/internal/audit"
	"github.com/driftscan/driftscan/rules"
)

// aliceEdits is an edit of the Deployment web, spelled out as the API server logs it at the level Metadata.
const aliceEdits = `{"kind":"Event","apiVersion":"audit.k8s.io/v1","level":"Metadata",` +
	`"auditID":"0b6f3a52-1c7e-4d19-8f60-2a9d5e4c7b31","stage":"ResponseComplete",` +
	`"requestURI":"/apis/apps/v1/namespaces/shop/deployments/web?fieldManager=kubectl-edit\u0026fieldValidation=Strict",` +
	`"verb":"patch","user":{"username":"alice","groups":["system:authenticated"]},"sourceIPs":["192.0.2.7"],` +
	`"userAgent":"kubectl/v1.34.3 (linux/amd64) kubernetes/df11db1",` +
	`"objectRef":{"resource":"deployments","namespace":"shop","name":"web","apiGroup":"apps","apiVersion":"v1"},` +
	`"responseStatus":{"metadata":{},"code":200},` +
	`"requestReceivedTimestamp":"2026-12-24T15:00:00.412907Z","stageTimestamp":"2026-12-24T15:00:00.420133Z",` +
	`"annotations":{"authorization.k8s.io/decision":"allow","authorization.k8s.io/reason":""}}` + "\n"

func gzipped(t *testing.T, text string) string {
	t.Helper()
	var packed strings.Builder
	w := gzip.NewWriter(&packed)
	_, err := w.Write([]byte(text))
	if err := errors.Join(err, w.Close()); err != nil {
		t.Fatal(err)
	}
	return packed.String()
}

// folderWith returns a new folder that holds the given files.
func folderWith(t *testing.T, contents map[string]string) string {
	t.Helper()
	files := fstest.MapFS{}
	for name, content := range contents {
		files[name] = &fstest.MapFile{Data: []byte(content)}
	}

	folder := t.TempDir()
	if err := os.CopyFS(folder, files); err != nil {
		t.Fatal(err)
	}
	return folder
}

func TestALogIsReadHoweverItWasSaved(t *testing.T) {
	packed := gzipped(t, aliceEdits)
	for name, c := range map[string]struct {
		log             string
		events, damaged int
	}{
		"plain":                   {aliceEdits, 1, 0},
		"no final newline":        {strings.TrimSpace(aliceEdits), 1, 0},
		"BOM, CRLF, blank lines":  {"\ufeff" + strings.TrimSpace(aliceEdits) + "\r\n\r\n", 1, 0},
		"gzip":                    {packed, 1, 0},
		"two gzip files in one":   {packed + packed, 2, 0},
		"gzip without its end":    {packed[:len(packed)-4], 1, 1},
		"a half-written line":     {aliceEdits + aliceEdits[:100], 1, 1},
		"lines that are no event": {"not JSON\n{}\n[1]\n" + aliceEdits, 1, 3},
		"a line of 9 MiB":         {strings.Repeat("x", 9<<20) + "\n" + aliceEdits, 1, 1},
	} {
		t.Run(name, func(t *testing.T) {
			r := scanWith(editedImage())
			got, err := audit.Attribute(t.Context(), r, nil, rules.Builtin(), piped(strings.NewReader(c.log)))
			if err != nil {
				t.Fatal(err)
			}

			if got.Events != c.events || got.Damaged != c.damaged {
				t.Errorf("got %+v, want %d events and %d damaged lines", got, c.events, c.damaged)
			}
			if user := named(r.Findings[0]); user != "one of [alice]" {
				t.Errorf("got %s, want alice as the candidate of a log that begins with her edit", user)
			}
		})
	}
}

func TestAFolderIsReadWholeAndItsBadFilesAreListed(t *testing.T) {
	folder := folderWith(t, map[string]string{
		"audit.log":           aliceEdits,
		"node-2/audit.log.gz": gzipped(t, logOf(t, edit("bob", 10))),
		"empty.log":           "",
		"notes.txt":           "not a log\n",
	})

	r := scanWith(editedImage())
	got, err := audit.Attribute(t.Context(), r, nil, rules.Builtin(), audit.Logs{Paths: []string{folder}})
	if err != nil {
		t.Fatal(err)
	}

	if got.Events != 2 || got.Damaged != 0 || len(got.Unread) != 1 || !strings.Contains(got.Unread[0], "notes.txt") {
		t.Errorf("got %+v", got)
	}
	if users := named(r.Findings[0]); users != "one of [alice bob]" {
		t.Errorf("got %s", users)
	}
}

func TestANamedFileThatIsNoLogIsAnError(t *testing.T) {
	folder := folderWith(t, map[string]string{
		"audit.log":  aliceEdits,
		"notes.txt":  "not a log\n",
		"damaged.gz": "\x1f\x8bnot a gzip header",
	})

	for name, want := range map[string]string{
		"notes.txt":  "holds no audit event",
		"damaged.gz": "invalid header",
		"absent.log": "cannot read the audit log",
	} {
		r := scanWith(editedImage())
		paths := []string{filepath.Join(folder, "audit.log"), filepath.Join(folder, name)}
		_, err := audit.Attribute(t.Context(), r, nil, rules.Builtin(), audit.Logs{Paths: paths})
		if err == nil || !strings.Contains(err.Error(), name) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want an error with %q", name, err, want)
		}
		if user := named(r.Findings[0]); user != "nobody" {
			t.Errorf("%s: a part of the logs names %s", name, user)
		}
	}
}

func TestAMissingFileIsAGapInTheLog(t *testing.T) {
	hours := func(from, to int) string {
		var requests []request
		for hour := from; hour <= to; hour++ {
			requests = append(requests, look(hour))
		}
		return logOf(t, requests...)
	}

	for middle, want := range map[string]string{hours(10, 13): "alice", "": "one of [alice]"} {
		folder := folderWith(t, map[string]string{"audit.log": hours(14, 15) + aliceEdits, "1.log": middle, "2.log": hours(6, 9),
			"quiet.log": logOf(t, look(-30), look(0)), // a long pause elsewhere excuses no gap
		})
		r := scanWith(editedImage())
		if _, err := audit.Attribute(t.Context(), r, nil, rules.Builtin(), audit.Logs{Paths: []string{folder}}); err != nil || named(r.Findings[0]) != want {
			t.Errorf("got %s, %v; want %s", named(r.Findings[0]), err, want)
		}
	}
}

func TestAReadThatBlocksEndsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	log, writer := io.Pipe()
	defer writer.Close()
	go func() {
		fmt.Fprint(writer, aliceEdits)
		cancel()
	}()

	r := scanWith(editedImage())
	if _, err := audit.Attribute(ctx, r, nil, rules.Builtin(), piped(log)); !errors.Is(err, context.Canceled) || named(r.Findings[0]) != "nobody" {
		t.Errorf("got %s, %v", named(r.Findings[0]), err)
	}
}
