package source

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/driftscan/driftscan/report"
)

// ErrNotFound says that something is known not to exist.
var ErrNotFound = errors.New("not found")

// Error is a read that did not succeed. Its message is fit for a report: it quotes no reply.
type Error struct {
	Code    report.Code
	Message string
}

func (e *Error) Error() string { return e.Message }

// Errorf returns an Error with a formatted message.
func Errorf(code report.Code, format string, args ...any) error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// CodeOf returns the code under which a report lists an error, or "" for nil.
func CodeOf(err error) report.Code {
	if failure, ok := errors.AsType[*Error](err); ok {
		return failure.Code
	}
	switch {
	case err == nil:
		return ""
	case errors.Is(err, context.DeadlineExceeded):
		return report.CodeTimeout
	case errors.Is(err, context.Canceled):
		return report.CodeInterrupted
	case errors.Is(err, ErrNotFound):
		return report.CodeUnavailable
	default:
		return report.CodeInternal
	}
}

// IsWithheld reports whether a read failed by the user's own choice: their role forbids it, or they did not save the
// objects. Where no comparison depends on such a read, a report has a note on it. Any other failure is an error.
func IsWithheld(err error) bool {
	code := CodeOf(err)
	return code == report.CodeForbidden || code == report.CodeNotChecked
}

// IsCutShort reports whether a read failed because the scan was interrupted or ran out of time.
func IsCutShort(err error) bool {
	code := CodeOf(err)
	return code == report.CodeInterrupted || code == report.CodeTimeout
}

// Sentence returns an error's text with a capital and a full stop, as a report's messages have them.
func Sentence(err error) string {
	text := err.Error()
	return strings.ToUpper(text[:1]) + text[1:] + "."
}
