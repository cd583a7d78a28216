// Package parallel has helpers for code that runs on many goroutines: [Each] runs work side by side, a [Gate] bounds it by weight,
// [Guard] keeps a panic from ending the process, and [Memo] computes a value once for all of them.
package parallel

import (
	"fmt"
	"path"
	"runtime"
	"strings"
)

// panicError says where a panic was raised. It leaves out the panic's value, which could hold a secret.
type panicError struct{ Place string }

func (p *panicError) Error() string {
	return "driftscan failed at " + p.Place + "; please report this as a bug"
}

// Guard calls do and returns its error. If do panics, it returns an error that says where.
func Guard(do func() error) (err error) {
	defer func() {
		switch raised := recover().(type) {
		case nil:
		case *panicError:
			err = raised
		default:
			err = &panicError{Place: panicPlace()}
		}
	}()
	return do()
}

// panicPlace returns the function and line that raised the current panic. It looks below the deepest panic on the stack,
// since sync.OnceValue raises one again.
func panicPlace() string {
	callers := make([]uintptr, 128)
	frames := runtime.CallersFrames(callers[:runtime.Callers(0, callers)])

	place := ""
	for {
		frame, more := frames.Next()
		switch {
		case frame.Function == "runtime.gopanic":
			place = ""
		case place == "" && !strings.HasPrefix(frame.Function, "runtime."):
			place = fmt.Sprintf("%s:%d", path.Base(frame.Function), frame.Line)
		}
		if !more {
			return place
		}
	}
}
