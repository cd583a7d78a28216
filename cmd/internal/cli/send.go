package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/driftscan/driftscan/cmd/internal/send"
	"github.com/driftscan/driftscan/report"
)

// receiver is one value of --send: an address, and the format that it is sent.
type receiver struct {
	// label names the receiver in messages, which never show its address.
	label  string
	format *reportFormat
	target send.Target
}

// parseReceivers reads the values of --send. Its errors quote no part of a value, since any part may be the address.
func parseReceivers(values []string) ([]receiver, error) {
	var receivers []receiver
	for i, value := range values {
		name, address, _ := strings.Cut(value, "=")
		format := reportFormatNamed(strings.ToLower(name))
		if format == nil {
			known := strings.Join(reportFormatNames(), ", ")
			return nil, fmt.Errorf("--send number %d is not FORMAT=URL, with one of %s", i+1, known)
		}

		label := fmt.Sprintf("--send number %d (%s)", i+1, format.name)
		target, err := send.Parse(address)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", label, err)
		}
		receivers = append(receivers, receiver{label: label, format: format, target: target})
	}
	return receivers, nil
}

// getsValues reports whether what the receiver is sent shows the values of fields.
func (to receiver) getsValues() bool {
	return !to.format.omitsValues
}

// send delivers a report, unless its format has nothing to say. It never sends an unmasked value.
func (to receiver) send(ctx context.Context, r *report.Report, layout *layoutFlags) error {
	var body bytes.Buffer
	if err := to.format.write(&body, r, layout); err != nil {
		return err
	}
	if r.Unmasked && to.getsValues() {
		return errors.New("the report shows secrets")
	}
	if body.Len() == 0 && to.format.skipIfEmpty {
		return nil
	}

	message := send.Message{Method: http.MethodPost, ContentType: to.format.contentType, Body: body.Bytes()}
	if to.format.sendByPut {
		message.Method = http.MethodPut
	}
	return to.target.Send(ctx, message)
}
