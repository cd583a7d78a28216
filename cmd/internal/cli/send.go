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

// parseReceiver reads the value of --send with the given index. Its errors quote no part of that, since any may be the address.
func parseReceiver(index int, value string) (receiver, error) {
	name, address, _ := strings.Cut(value, "=")
	format := reportFormatNamed(strings.ToLower(name))
	if format == nil {
		known := strings.Join(reportFormatNames(), ", ")
		return receiver{}, fmt.Errorf("--send number %d is not FORMAT=URL, with one of %s", index+1, known)
	}

	label := fmt.Sprintf("--send number %d (%s)", index+1, format.name)
	target, err := send.Parse(address)
	if err != nil {
		return receiver{}, fmt.Errorf("%s: %w", label, err)
	}
	return receiver{label: label, format: format, target: target}, nil
}

// undeliveredError is the label of a receiver that did not get the report.
type undeliveredError string

func (label undeliveredError) Error() string {
	return string(label) + " was not delivered"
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
	if body.Len() == 0 && to.format.isChat {
		return nil
	}
	return to.post(ctx, body.Bytes())
}

// post delivers a body in the receiver's format.
func (to receiver) post(ctx context.Context, body []byte) error {
	message := send.Message{Method: http.MethodPost, ContentType: to.format.contentType, Body: body}
	if to.format.sendByPut {
		message.Method = http.MethodPut
	}
	return to.target.Send(ctx, message)
}
