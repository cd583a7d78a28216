package cli

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/spf13/cobra"

	"github.com/driftscan/driftscan/report"
)

// startChat starts a webhook whose address holds a canary. It returns the value of --send, and the messages that arrive.
func startChat(t *testing.T, status int) (string, chan string) {
	messages := make(chan string, 10)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var message struct{ Text string }
		_ = json.NewDecoder(r.Body).Decode(&message)
		messages <- message.Text
		w.WriteHeader(status)
	}))
	t.Cleanup(server.Close)
	return "slack=" + server.URL + "/hooks/canary", messages
}

func drain(messages chan string) (all []string) {
	for len(messages) > 0 {
		all = append(all, <-messages)
	}
	return all
}

func TestChatIsToldOfEveryFailure(t *testing.T) {
	demo, err := filepath.Abs("../../../testdata/demo")
	if err != nil {
		t.Fatal(err)
	}
	refusing, _ := startChat(t, http.StatusNotFound)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, "no such token: xK9mQ2vL8canary7pR4wZ", http.StatusBadRequest)
	}))
	defer server.Close()

	t.Chdir(t.TempDir())
	for name, content := range map[string]string{
		"broken": "{[",
		"kubeconfig": "{current-context: prod, contexts: [{name: prod, context: {cluster: c}}], " +
			"clusters: [{name: c, cluster: {server: '" + server.URL + "/canary'}}]}",
	} {
		if err := os.WriteFile(name, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}

	for _, test := range []struct {
		args, want string
		code       int
	}{
		{"scan --kubeconfig broken", "kubeconfig", 1},
		{"scan --kubeconfig kubeconfig", "`prod`: The run failed", 1},
		{"scan --from DEMO --baseline broken", "broken: not a driftscan report", 1},
		{"scan --from DEMO --baseline=", "--baseline is empty", 1},
		{"scan --from DEMO --rules broken --cluster-name eu", "`eu`: The run failed", 1},
		{"scan --from DEMO --desired absent.yaml", "absent.yaml", 1},
		{"scan --from DEMO --fail-on severe", "unknown severity", 1},
		{"scan --from DEMO -o json=absent/drift.json", "cannot write absent/drift.json", 1},
		{"scan --from DEMO --report-url https://a:canary@ci.test", "--report-url takes", 1},
		{"scan --from DEMO --send https://hooks.test/canary", "is not FORMAT=URL", 1},
		{"scan --from DEMO --send " + refusing, "(slack) was not delivered", 1},
		{"scan --from DEMO -n typo", "no-release", 3},
		{"scan --from - --timeout 1ms", "*driftscan*", 1},
		{"report", "wrong number of arguments", 1},
		{"report absent.json --report-url https://ci.test/7", "Report: <https://ci.test/7>", 1},
		{"report https://a:canary@hooks.test/canary?canary", "hooks.test", 1},
	} {
		t.Run(test.args, func(t *testing.T) {
			chat, messages := startChat(t, http.StatusOK)
			stdin, _ := io.Pipe()
			defer stdin.Close()

			args := append(strings.Fields(test.args), "--send", chat)
			for i := range args {
				args[i] = strings.Replace(args[i], "DEMO", demo, 1)
			}
			code := Run(t.Context(), args, stdin, io.Discard, io.Discard)
			got := drain(messages)
			if code != test.code || len(got) == 0 || !strings.Contains(got[len(got)-1], test.want) || strings.Contains(got[len(got)-1], "canary") {
				t.Errorf("got exit %d and %q", code, got)
			}
		})
	}
}

func TestChatIsToldOfASignal(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	interrupt()
	for command, want := range map[string]int{"scan --from -": 3, "report -": 1} {
		chat, messages := startChat(t, http.StatusOK)
		stdin, _ := io.Pipe()
		code := Run(ctx, append(strings.Fields(command), "--send", chat), stdin, io.Discard, io.Discard)
		if got := drain(messages); code != want || len(got) != 1 || !strings.Contains(got[0], "interrupted") {
			t.Errorf("%s: got exit %d and %q", command, code, got)
		}
		stdin.Close()
	}
}

func TestChatIsToldOfARunThatOutlastsASignal(t *testing.T) {
	chat, messages := startChat(t, http.StatusOK)
	n := notice{flags: &deliveryFlags{receivers: []string{chat}}, subjects: func() []string { return nil }}
	ctx, interrupt := context.WithCancel(t.Context())
	cmd := &cobra.Command{}
	cmd.SetContext(ctx)

	_ = n.around(func(*cobra.Command, []string) error {
		interrupt()
		if got := <-messages; !strings.Contains(got, "has not ended") {
			t.Errorf("got %q", got)
		}
		return nil
	})(cmd, nil)
}

type panickingWriter struct{}

func (panickingWriter) Write([]byte) (int, error) { panic("canary") }

func TestChatIsToldOfAPanic(t *testing.T) {
	chat, messages := startChat(t, http.StatusOK)
	args := []string{"scan", "--from", "../../../testdata/demo", "--send", chat}
	code := Run(t.Context(), args, nil, panickingWriter{}, io.Discard)
	if got := drain(messages); code != 1 || len(got) != 1 || !strings.Contains(got[0], "as a bug") || strings.Contains(got[0], "canary") {
		t.Errorf("got exit %d and %q", code, got)
	}
}

func TestAChatThatRefusesIsAskedOnceAndNamedInTheError(t *testing.T) {
	for _, test := range []struct{ baseline, want string }{
		{filepath.Join(t.TempDir(), "absent"), "(slack) was not delivered: the receiver answered 404"},
		{"-", "unexpected EOF; --send number 1 (slack) was not told: the receiver answered 404"},
	} {
		chat, messages := startChat(t, http.StatusNotFound)
		code, stderr := scanDemo(t.Context(), iotest.ErrReader(io.ErrUnexpectedEOF), "--baseline", test.baseline, "--send", chat)
		if code != 1 || len(messages) != 1 || !strings.Contains(stderr, test.want) {
			t.Errorf("got exit %d, %d messages and %s", code, len(messages), stderr)
		}
	}
}

func TestChatHearsOfKnownDriftOnlyOnceItIsOverdue(t *testing.T) {
	path := filepath.Join(t.TempDir(), "drift.json")
	scanDemo(t.Context(), nil, "-o", "json="+path)
	r := savedReport(t, path)
	r.Findings = slices.DeleteFunc(r.Findings, func(f report.Finding) bool { return f.Severity == report.Critical })
	var saved bytes.Buffer
	if err := cmp.Or(r.WriteJSON(&saved), os.WriteFile(path, saved.Bytes(), 0o600)); err != nil {
		t.Fatal(err)
	}

	for age, want := range map[string]int{"1d": 0, "0s": 1} {
		chat, messages := startChat(t, http.StatusOK)
		code := Run(t.Context(), []string{"report", path, "--baseline", path, "--fail-after", age, "--send", chat}, nil, io.Discard, io.Discard)
		if code != 2*want || len(messages) != want {
			t.Errorf("%s: got exit %d and %q", age, code, drain(messages))
		}
	}
}
