package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/driftscan/driftscan/cmd/internal/send"
	"github.com/driftscan/driftscan/report"
)

// shipment is one --send.
type shipment struct {
	output
	// name stands for the address in messages.
	name   string
	target send.Target
}

// parseShipments reads the values of --send. Its errors quote none, since any part of one may be the address.
func parseShipments(values []string) (shipments []shipment, err error) {
	for i, value := range values {
		format, address, _ := strings.Cut(value, "=")
		s := shipment{output: output{format: strings.ToLower(format)}}
		if !slices.Contains(formatNames, s.format) {
			return nil, fmt.Errorf("--send number %d is not FORMAT=URL, with one of %s", i+1, strings.Join(formatNames, ", "))
		}

		s.name = fmt.Sprintf("--send number %d (%s)", i+1, s.format)
		if s.target, err = send.Parse(address); err != nil {
			return nil, fmt.Errorf("%s: %w", s.name, err)
		}
		shipments = append(shipments, s)
	}
	return shipments, nil
}

var contentTypes = map[string]string{
	"text": "text/plain; charset=utf-8", "json": "application/json", "sarif": "application/sarif+json", "html": "text/html; charset=utf-8",
	"markdown": "text/markdown; charset=utf-8", "prometheus": "text/plain; version=0.0.4", "slack": "application/json",
}

func (s shipment) holdsValues() bool { return s.format != "slack" && s.format != "prometheus" }

// deliver sends the report, unless its format has nothing to say.
func (s shipment) deliver(ctx context.Context, r *report.Report) error {
	var body bytes.Buffer
	err := s.render(&body, r)
	if err == nil && r.Unmasked && s.holdsValues() {
		err = errors.New("the report shows secrets")
	}
	if err == nil && (body.Len() > 0 || s.format != "slack") {
		message := send.Message{Method: http.MethodPost, ContentType: contentTypes[s.format], Body: body.Bytes()}
		// A Pushgateway that is sent a POST keeps the metrics that tonight's scan no longer has.
		if s.format == "prometheus" {
			message.Method = http.MethodPut
		}
		err = s.target.Send(ctx, message)
	}
	if err != nil {
		return fmt.Errorf("%s was not delivered: %w", s.name, err)
	}
	return nil
}
