package helmstore

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/driftscan/driftscan/scanner/internal/kube/object"
)

func TestTheBaseIsTheLastDeployedRevisionOrElseTheNewest(t *testing.T) {
	for statuses, want := range map[string]int{
		"superseded deployed":              2,
		"deployed deployed failed":         2,
		"superseded pending-upgrade":       2,
		"superseded failed failed":         3,
		"deployed uninstalled failed":      3,
		"deployed failed pending-rollback": 1,
	} {
		var history History
		for i, status := range strings.Fields(statuses) {
			history = append(history, Record{Revision: i + 1, Status: Status(status)})
		}
		if got := history.Base().Revision; got != want {
			t.Errorf("%s: got revision %d, want %d", statuses, got, want)
		}
	}
}

func TestAHistoryIsInOrderHoweverItIsListed(t *testing.T) {
	var history History
	// A server lists by name, and a list that starts over repeats itself.
	for _, revision := range []int{1, 10, 11, 1, 10, 11, 2, 9} {
		history = history.with(Record{Revision: revision, Labels: map[string]string{"tier": "back"}})
	}

	var got []string
	for _, r := range history {
		got = append(got, fmt.Sprint(r.Revision, r.Labels["tier"]))
	}
	if want := "1 2 9 10 11back"; strings.Join(got, " ") != want {
		t.Errorf("got %q, want %s", got, want)
	}
}

func TestAnOperationIsDatedByWhatHelmWrote(t *testing.T) {
	const early = "2026-01-01T00:00:00Z"
	const late = "2026-06-01T00:00:00Z"
	for name, c := range map[string]struct {
		status                           Status
		created, deployed, deleted, want string
	}{
		"an upgrade":                      {"pending-upgrade", late, late, "", late},
		"restored from a backup":          {"pending-upgrade", late, early, "", early},
		"a client whose clock runs ahead": {"pending-upgrade", early, late, "", early},
		"saved without its metadata":      {"pending-upgrade", "", late, "", late},
		"no time in the record":           {"pending-upgrade", late, "", "", late},
		"an uninstall":                    {Uninstalling, early, early, late, late},
		"a rollback of an uninstall":      {"pending-rollback", late, late, early, late},
	} {
		revision := Revision{Record: Record{Status: c.status, CreatedAt: parseTime(c.created)}}
		revision.Info.LastDeployed = c.deployed
		revision.Info.Deleted = c.deleted
		if got := revision.BeganAt().Format(time.RFC3339); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestOnlyADamagedRecordMayBeDeleted(t *testing.T) {
	if err := (Record{}).Unreadable(errors.New("it is not valid base64")); !strings.Contains(err.Error(), "delete it") {
		t.Errorf("got %v", err)
	}
	overLimit := fmt.Errorf("document 1 %w", object.OverLimit("is larger than 4 MiB"))
	err := (Record{}).Unreadable(overLimit)
	if strings.Contains(err.Error(), "delete") || !strings.Contains(err.Error(), "4 MiB") {
		t.Errorf("got %v", err)
	}
}
