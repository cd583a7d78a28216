package fix

import (
	"github.com/driftscan/driftscan/report"
)

// Advice is what to do about an object or a release. The zero value advises nothing.
type Advice struct {
	// Text is whole sentences that name the cluster, and make sense without Command.
	Text    string
	Command string
	// Piped is a form of a patch command that reads the patch from the JSON report, and PipedText goes with it. For a long
	// patch, Command and Text are the same as these.
	Piped, PipedText string
	// Unrestored lists the fields that the patch leaves to be restored by hand.
	Unrestored []report.Unrestored
	// Rollback is an alternative to the patch. It also restores the Unrestored fields, and causes no conflict in the next
	// upgrade. It is nil if the patch is enough, or if Helm would not restore the object.
	Rollback *Advice
	// Covers names the findings that Command fixes, if they are several.
	Covers []string
}

// ForField returns the part of an object's advice that fixes one finding. If the patch leaves that finding's field out,
// it returns the rollback, if any, and in byHand the reason.
func (a Advice) ForField(f *report.Finding) (advice Advice, byHand string) {
	reason, isLeftOut := whyUnrestored(a.Unrestored, f.Field)
	switch {
	case !isLeftOut:
		return a, ""
	case a.Rollback != nil:
		return *a.Rollback, reason
	default:
		return Advice{}, reason
	}
}

// inCluster returns the advice with the cluster named in each of its texts.
func (a Advice) inCluster(cluster string) Advice {
	for _, text := range []*string{&a.Text, &a.PipedText} {
		if *text != "" {
			*text = "In cluster " + cluster + ": " + *text
		}
	}
	if a.Rollback != nil {
		a.Rollback = new(a.Rollback.inCluster(cluster))
	}
	return a
}

// whyUnrestored returns the reason for which a patch leaves out a field, and reports whether it does.
func whyUnrestored(unrestored []report.Unrestored, field string) (string, bool) {
	for _, u := range unrestored {
		if u.Field == field {
			return u.Reason, true
		}
	}
	return "", false
}

// ifSeveral returns the names for Advice.Covers, or nil if there are fewer than two.
func ifSeveral(names []string) []string {
	if len(names) < 2 {
		return nil
	}
	return names
}
