package faulttest

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/driftscan/driftscan/internal/suites/expect"
	"github.com/driftscan/driftscan/internal/suites/testcluster"
	"github.com/driftscan/driftscan/report"
)

// private stands for the content of a record, which holds a release's passwords.
const private = "PRIVATE0CONTENT"

func configMap(name string) string {
	return "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: " + name + "}\n"
}

// recordJSON returns the least record that Helm could have written for a manifest.
func recordJSON(t *testing.T, namespace, name, manifest string) string {
	quoted, err := json.Marshal(manifest)
	must(t, err)
	return fmt.Sprintf(`{"name": %q, "namespace": %q, "version": 1, "info": {"status": "deployed"}, "config": {"password": %q}, "manifest": %s}`,
		name, namespace, private, quoted)
}

func zip(t *testing.T, text string) []byte {
	var zipped bytes.Buffer
	writer := gzip.NewWriter(&zipped)
	_, err := writer.Write([]byte(text))
	must(t, err)
	must(t, writer.Close())
	return zipped.Bytes()
}

func encode(data []byte) []byte {
	return base64.StdEncoding.AppendEncode(nil, data)
}

// pack encodes a record as Helm stores it: gzipped, in base64.
func pack(t *testing.T, text string) []byte {
	return encode(zip(t, text))
}

// storeRecord writes a record as Helm would, but with any content. Nil leaves out the key.
func (w *world) storeRecord(t *testing.T, namespace, release string, content []byte) {
	t.Helper()
	secret := &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{
			Name:   "sh.helm.release.v1." + release + ".v1",
			Labels: map[string]string{"owner": "helm", "name": release, "status": "deployed", "version": "1"},
		},
		Type: "helm.sh/release.v1",
		Data: map[string][]byte{"other": []byte(private)},
	}
	if content != nil {
		secret.Data["release"] = content
	}

	_, err := w.Client.CoreV1().Secrets(namespace).Create(t.Context(), secret, metav1.CreateOptions{})
	must(t, err)
}

// aliasBomb returns YAML that grows ninefold with each level when its aliases are expanded.
func aliasBomb(levels int, leaf string) string {
	lines := []string{"l0: &l0 " + leaf}
	for i := 1; i <= levels; i++ {
		lines = append(lines, fmt.Sprintf("l%d: &l%d [%s]", i, i, strings.Repeat(fmt.Sprintf("*l%d, ", i-1), 9)))
	}
	return strings.Join(lines, "\n")
}

func nested(depth int) string {
	return strings.Repeat("[", depth) + `"` + private + `"` + strings.Repeat("]", depth)
}

// damagedRecords returns the content of a record for each way to be damaged or too large.
func damagedRecords(t *testing.T, namespace string) map[string][]byte {
	manifest := func(text string) []byte { return pack(t, recordJSON(t, namespace, "any", text)) }
	whole := zip(t, recordJSON(t, namespace, "any", configMap("any")))
	flipped := bytes.Clone(whole)
	flipped[len(flipped)-6]++ // in the checksum
	return map[string][]byte{
		"no-key":         nil,
		"empty":          {},
		"bad-base64":     []byte("!" + private),
		"cut-gzip":       encode(whole[:len(whole)/2]),
		"corrupt-gzip":   encode(flipped),
		"not-json":       pack(t, private),
		"empty-object":   pack(t, "{}"),
		"null":           pack(t, "null"),
		"wrong-types":    pack(t, `{"name": "any", "info": {"status": "deployed"}, "manifest": ["`+private+`"]}`),
		"gzip-bomb":      encode(bytes.Repeat(zip(t, strings.Repeat(" ", 8<<20)), 90)),
		"deep-record":    pack(t, `{"name": "any", "info": {"status": "deployed"}, "config": `+nested(1_000_000)+`}`),
		"not-yaml":       manifest("key: [" + private + "\n\t: :"),
		"unknown-alias":  manifest(configMap("any") + "data: *" + private),
		"no-kind":        manifest("password: " + private),
		"alias-bomb":     manifest(configMap("any") + aliasBomb(12, private)),
		"wide-aliases":   manifest(configMap("any") + aliasBomb(3, strings.Repeat(private, 100_000))),
		"alias-cycle":    manifest(configMap("any") + "data: &self {" + private + ": *self}"),
		"deep-yaml":      manifest(configMap("any") + "data: " + nested(1_000_000)),
		"deep-object":    manifest(configMap("present") + "data: " + nested(5_000)),
		"huge-document":  manifest(configMap("any") + "data: {key: " + strings.Repeat(private, 400_000) + "}"),
		"huge-manifest":  manifest(strings.Repeat("# "+private+"\n", 2_000_000)),
		"dense-manifest": manifest(strings.Repeat(configMap("any")+"data: ["+strings.Repeat("1,", 2_000_000)+"]\n---\n", 2)),
		"many-objects":   manifest(strings.Repeat(configMap("any")+"---\n", 30_000)),
	}
}

// testDamagedRecords checks that each damaged record is one error, which quotes none of it and spares other releases.
func (w *world) testDamagedRecords(t *testing.T) {
	const namespace = "damaged"
	w.Shell(t, `helm3 install whole "$DATA/chart" -n damaged --create-namespace
		kubectl -n damaged patch configmap/whole -p '{"data": {"mode": "edited"}}'
		kubectl -n damaged create configmap present
		kubectl -n damaged create secret generic present --from-literal password=live`, dataFolder(t))
	var want []string
	for name, content := range damagedRecords(t, namespace) {
		w.storeRecord(t, namespace, name, content)
		want = append(want, "damaged-record damaged/"+name)
	}

	for name, fields := range map[string]string{
		"secret-not-base64": "data: {password: '!" + private + "'}",
		"secret-data-list":  "data: [" + private + "]",
		"secret-data-text":  "stringData: " + private,
		"secret-data-deep":  "stringData: {password: {inner: " + private + "}}",
	} {
		manifest := "apiVersion: v1\nkind: Secret\nmetadata: {name: present}\n" + fields
		w.storeRecord(t, namespace, name, pack(t, recordJSON(t, namespace, name, manifest)))
		want = append(want, "damaged-record damaged/"+name)
	}

	folder := t.TempDir()
	args := []string{"-n", namespace}
	for _, format := range testcluster.OtherFormats {
		args = append(args, "-o", format+"="+filepath.Join(folder, format))
	}

	result := testcluster.Scan(t, w.Reader, args...)
	r := reportOf(t, exitIncomplete, result)
	got := describeEach(r.Errors, func(e report.Error) string { return string(e.Code) + " " + subject(e.Release, nil) })
	expect.SameItems(t, "records without an error", without(want, got...))
	expect.SameItems(t, "other errors", without(got, want...))
	expect.SameItems(t, "findings", findings(r), "damaged/whole ConfigMap/whole changed data.mode")
	outputs := map[string]string{"json": result.Stdout, "stderr": result.Stderr}
	for _, format := range testcluster.OtherFormats {
		outputs[format] = readFile(t, filepath.Join(folder, format))
	}

	for name, output := range outputs {
		if strings.Contains(output, private) || strings.Contains(output, string(encode([]byte(private)))) {
			t.Errorf("%s quotes a record", name)
		}
	}

	t.Run("a damaged record that is superseded costs nothing", func(t *testing.T) {
		w.Shell(t, `helm3 install web "$DATA/chart" -n scarred --create-namespace
			helm3 upgrade web "$DATA/chart" -n scarred --set mode=two
			kubectl -n scarred patch secret/sh.helm.release.v1.web.v1 -p '{"stringData": {"release": "!"}}'
			kubectl -n scarred patch configmap/web --field-manager helm -p '{"data": {"mode": "edited"}}'`, dataFolder(t))
		expect.SameItems(t, "findings", findings(scan(t, exitClean, w.Reader, "-n", "scarred", "--fail-on", "none")),
			"scarred/web ConfigMap/web changed data.mode")
	})
}
