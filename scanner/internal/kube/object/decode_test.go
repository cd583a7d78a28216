package object

import (
	"encoding/json"
	"errors"
	"reflect"
	"strings"
	"testing"
)

const sample = `{"metadata": {"managedFields": [{}]}, "status": {"a": 1},
	"spec": {"status": 9007199254740993, "whole": 3.0, "part": 0.5, "twice": 1, "twice": [null, true, "\u00e9"]}}`

func TestIntegersKeepTheirBitsAndOnlyTheTopStatusIsSkipped(t *testing.T) {
	got, err := Decode([]byte(sample))
	want := map[string]any{"metadata": map[string]any{}, "spec": map[string]any{
		"status": int64(9007199254740993), "whole": int64(3), "part": 0.5, "twice": []any{nil, true, "é"},
	}}
	if err != nil || !reflect.DeepEqual(got.Fields, want) || string(got.ManagedFields) != "[{}]" {
		t.Errorf("got %#v, %v", got, err)
	}
}

func TestDeepNestingIsRefused(t *testing.T) {
	deep := `{"a":` + strings.Repeat("[", maxDepth+1) + strings.Repeat("]", maxDepth+1) + "}"
	if _, err := Decode([]byte(deep)); !errors.Is(err, ErrTooDeep) {
		t.Errorf("got %v", err)
	}
}

func FuzzDecodeTakesEveryObjectThatTheStandardLibraryTakes(f *testing.F) {
	f.Add([]byte(sample))
	f.Fuzz(func(t *testing.T, data []byte) {
		var standard map[string]any
		got, err := Decode(data)
		if json.Unmarshal(data, &standard) != nil || standard == nil || errors.Is(err, ErrTooDeep) {
			return
		}
		if delete(standard, "status"); err != nil || len(got.Fields) != len(standard) {
			t.Errorf("got %v, %v; want %v", got.Fields, err, standard)
		}
	})
}
