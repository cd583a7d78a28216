package helmstore

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"math/rand/v2"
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
		"more than 64 MiB": fixture.Pack(t, bytes.Repeat([]byte(" "), MaxUnpackedBytes+1)),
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

func TestSkippingTheChartsFilesChangesNothingElse(t *testing.T) {
	const manifest = `{"data":"kept"}`
	odd := `"config":{"data":"a\"b","more":{"data":"c\\"},"\"data":"d","last":{"data":""}},"chart":{"files":[{"data":"AAAA"}],`
	release := bytes.Replace(fixture.Release(t, manifest), []byte(`"chart":{`), []byte(odd), 1)
	got, err := decode(fixture.Pack(t, release), false)
	if err != nil || got.Manifest != manifest || got.Chart.Metadata.Name != "app" {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestValuesUnderTheKeyDataAreReadWhole(t *testing.T) {
	const withValues = `"config":{"data":"given"},"chart":{"values":{"data":"default"},`
	release := bytes.Replace(fixture.Release(t, ""), []byte(`"chart":{`), []byte(withValues), 1)
	got, err := decode(fixture.Pack(t, release), false)
	if err != nil || got.Given()["data"] != "given" || got.Defaults()["data"] != "default" {
		t.Errorf("got %+v, %v", got, err)
	}
}
