package object

import "fmt"

// LimitError says that input is past one of driftscan's own limits, and so need not be damaged.
type LimitError string

func (e LimitError) Error() string { return string(e) }

// OverLimit returns a LimitError with a formatted message.
func OverLimit(format string, args ...any) error { return LimitError(fmt.Sprintf(format, args...)) }
