package helmstore

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"github.com/driftscan/driftscan/scanner/internal/fixture"
)

func TestARecordIsReadCompressedOrNot(t *testing.T) {
	release := fixture.Release(t, "text")
	for _, content := range [][]byte{fixture.Pack(t, release), base64.StdEncoding.AppendEncode(nil, release)} {
		got, err := decode(content, false)
		if err != nil || got.Manifest != "text" || got.Namespace != "shop" || got.DeployedAt().Year() != 2026 {
			t.Errorf("got %+v, %v", got, err)
		}
	}
}

func TestADamagedRecordIsRefusedWithoutBeingQuoted(t *testing.T) {
	whole := fixture.Pack(t, fixture.Release(t, "canary"))
	for want, content := range map[string][]byte{
		"empty or absent":  nil,
		"not valid base64": []byte("canary!"),
		"cut short":        whole[:len(whole)/8*4],
		"names no release": fixture.Pack(t, []byte("{}")),
		"not the JSON":     fixture.Pack(t, []byte(`{"name": ["canary"]}`)),
		"more than 64 MiB": fixture.Pack(t, bytes.Repeat([]byte(" "), maxUnpackedBytes+1)),
	} {
		_, err := decode(content, false)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "canary") {
			t.Errorf("want an error about %q, got %v", want, err)
		}
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(fixture.Release(f, fixture.Deployment))
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, content := range [][]byte{data, base64.StdEncoding.AppendEncode(nil, data)} {
			if release, err := decode(content, false); err == nil && release.Name == "" {
				t.Errorf("a release without a name was read from %q", content)
			}
		}
	})
}

// BenchmarkDecode reads a record of the mean size among public charts, nearly all of it the chart's files.
func BenchmarkDecode(b *testing.B) {
	random := rand.New(rand.NewPCG(1, 1))
	var file bytes.Buffer
	for file.Len() < 260_000 {
		fmt.Fprintf(&file, "setting number %d of the chart\n", random.IntN(400))
	}

	files := fmt.Sprintf(`"chart":{"files":[{"data":%s}],`, fixture.Encode(b, file.Bytes()))
	content := fixture.Pack(b, bytes.Replace(fixture.Release(b, fixture.Deployment), []byte(`"chart":{`), []byte(files), 1))
	for b.Loop() {
		if _, err := decode(content, false); err != nil {
			b.Fatal(err)
		}
	}
}

// TestARecordDecodesAsPlainJSON holds the decoder to encoding/json, on records whose values look like a chart's files. Only
// the data of the files that are not needed may be absent.
func TestARecordDecodesAsPlainJSON(t *testing.T) {
	for seed := range uint64(500) {
		record := randomRecord(rand.New(rand.NewPCG(seed, 0)))
		for _, keepsFiles := range []bool{false, true} {
			var want Revision
			if err := json.Unmarshal(record, &want); err != nil {
				t.Fatal(err)
			}
			for _, files := range [][]File{want.Chart.Templates, want.Chart.Files} {
				for i, file := range files {
					if !file.IsDefinition() && (!keepsFiles || file.IsManual()) {
						files[i].Data = nil
					}
				}
			}

			got, err := decode(fixture.Pack(t, record), keepsFiles)
			if err != nil || !reflect.DeepEqual(*got, want) {
				t.Fatalf("seed %d, of %s\ngot  %+v, %v\nwant %+v", seed, record, got, err, want)
			}
		}
	}
}

// randomRecord returns the JSON of a release, with the members of each map in any order.
func randomRecord(random *rand.Rand) []byte {
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	object := func(members ...string) string {
		random.Shuffle(len(members), func(i, j int) { members[i], members[j] = members[j], members[i] })
		return "{" + strings.Join(members, pick(",", ", ", ",\n")) + "}"
	}
	file := func() string {
		return object(`"name":`+pick(`"templates/a.yaml"`, `"crds/b.yaml"`, `"README.md"`, `"templates/c.md"`, `"crds\/d.yml"`),
			`"data":`+pick(`"aGVsbG8="`, ` "Pz8\/"`, `""`, "null"))
	}

	var value func(depth int) string
	value = func(depth int) string {
		if depth == 0 {
			return pick(file(), `"hello world"`, `"a\"b\\"`, `"{\"name\":\"a\",\"data\":\"b\"}"`, "9007199254740993", "null")
		}
		return object(`"name":`+value(depth-1), `"data":`+value(random.IntN(depth)), pick(`"files":`, `"chart":`)+"["+value(depth-1)+"]")
	}

	chart := object(`"templates":[`+file()+","+file()+"]", `"files":[`+file()+"]", `"values":`+value(2))
	return []byte(object(`"name":"app"`, `"info":{"status":"deployed"}`, `"chart":`+chart, `"config":`+value(3),
		`"manifest":"{\"name\":\"a\",\"data\":\"b\"}"`))
}

func TestAPassingHookIsKnownAtAnyOffset(t *testing.T) {
	const hook = "\nmetadata: {annotations: {helm.sh/hook: pre-install}}\n"
	for template, want := range map[string]bool{
		"{{ if .Release.IsInstall }}\nkind: Secret" + hook:                                                  true,
		"{{ if not (lookup \"v1\" \"Secret\" $ns $name) }}\nkind: Secret" + hook:                            true,
		"{{ if .Release.IsInstall }}\nkind: Secret":                                                         false,
		"{{ if .Release.IsInstall }}\nkind: Job" + hook:                                                     false,
		"{{ if .Release.IsInstall }}\nkind: Secret" + hook + "# helm.sh/hook-delete-policy: hook-succeeded": false,
		"{{ if .Values.seed }}\nkind: Secret" + hook:                                                        false,
	} {
		for offset := range 3 {
			encoded, _ := json.Marshal([]byte(strings.Repeat(" ", offset) + template))
			if hasPassingHook(encoded) != want {
				t.Errorf("at offset %d, want %t for %q", offset, want, template)
			}
		}
	}
}
