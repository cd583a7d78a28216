package cli

import (
	"errors"

	"github.com/prometheus/common/model"
)

// longDuration is the pflag.Value of a flag for a long time. Unlike Go's own durations, it takes days and weeks.
type longDuration model.Duration

func (d *longDuration) Set(text string) error {
	if err := (*model.Duration)(d).Set(text); err != nil {
		return errors.New("write whole numbers with the units w, d, h, m or s, such as 30d or 1d12h")
	}
	return nil
}

// String gives zero as 0, which pflag takes to mean that the help should show no default.
func (d *longDuration) String() string {
	if *d == 0 {
		return "0"
	}
	return model.Duration(*d).String()
}

func (*longDuration) Type() string { return "duration" }
