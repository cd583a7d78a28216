// Package send delivers one of driftscan's outputs over HTTP. [Parse] reads an address, and [Target.Send] sends a
// message to it, with retries.
//
// A webhook's address is a credential. So no error of this package holds any part of one, nor anything that the receiver
// answered but its status.
//
// A message can arrive more than once, since a request that timed out is sent again. No redirect is followed.
package send

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/driftscan/driftscan/internal/version"
)

const (
	maxAttempts    = 4
	attemptTimeout = 20 * time.Second
	// maxWait bounds the pause between two attempts, whatever the receiver's Retry-After says.
	maxWait = 30 * time.Second
)

// Target is where an output goes.
type Target struct {
	address *url.URL
	// FirstWait is the pause before the second attempt. Each later one is twice as long.
	FirstWait time.Duration
}

// seam matches where a path was appended to a URL that ends in a slash or a line break, as the chart does for a shard.
var seam = regexp.MustCompile(`[/\s]+(/shard/\d+)$`)

// Parse reads an http or https URL. It ignores white space around that, since a Secret that is made from a file ends in a
// newline.
func Parse(address string) (Target, error) {
	parsed, err := url.Parse(seam.ReplaceAllString(strings.TrimSpace(address), "$1"))
	if err != nil || !isHTTP(parsed) {
		return Target{}, errors.New("the address is no http or https URL")
	}
	return Target{address: parsed, FirstWait: time.Second}, nil
}

func isHTTP(address *url.URL) bool {
	return address.Host != "" && (address.Scheme == "http" || address.Scheme == "https")
}

// Message is what one request sends.
type Message struct {
	Method      string
	ContentType string
	Body        []byte
}

// Send delivers a message, and succeeds on any 2xx status. It tries again after a failure that may be temporary, up to
// four attempts in all.
func (t Target) Send(ctx context.Context, message Message) error {
	wait := t.FirstWait
	for attempt := 1; ; attempt++ {
		failed := t.try(ctx, message)
		switch {
		case failed == nil:
			return nil
		case !failed.isTemporary:
			return errors.New(failed.reason)
		case attempt == maxAttempts:
			return fmt.Errorf("%s, on each of %d attempts", failed.reason, maxAttempts)
		}

		select {
		case <-time.After(min(max(wait, failed.retryAfter), maxWait)):
			wait *= 2
		case <-ctx.Done():
			return errors.New(failed.reason)
		}
	}
}

// failure says why one attempt failed.
type failure struct {
	reason      string
	isTemporary bool
	// retryAfter is how long the receiver has asked us to wait, or 0.
	retryAfter time.Duration
}

// client follows no redirect. That could turn the request into a GET, such as of a sign-in page, whose success says
// nothing about the delivery.
var client = &http.Client{
	Timeout:       attemptTimeout,
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// try sends the message once, and returns nil if the receiver accepted it.
func (t Target) try(ctx context.Context, message Message) *failure {
	request, err := http.NewRequestWithContext(ctx, message.Method, t.address.String(), bytes.NewReader(message.Body))
	if err != nil {
		return &failure{reason: "the address is no URL"}
	}
	request.Header.Set("Content-Type", message.ContentType)
	request.Header.Set("User-Agent", "driftscan/"+version.String())

	response, err := client.Do(request)
	if err != nil {
		return connectionFailure(err)
	}
	defer response.Body.Close()

	if response.StatusCode/100 == 2 {
		return nil
	}
	return statusFailure(response)
}

// statusFailure describes an answer that is no success. It leaves out the body, which can repeat the address.
func statusFailure(response *http.Response) *failure {
	code := response.StatusCode
	isServerError := code >= http.StatusInternalServerError
	seconds, _ := strconv.Atoi(response.Header.Get("Retry-After")) // a date counts as none

	return &failure{
		reason:      strings.TrimSpace(fmt.Sprintf("the receiver answered %d %s", code, http.StatusText(code))),
		isTemporary: isServerError || code == http.StatusTooManyRequests || code == http.StatusRequestTimeout,
		retryAfter:  time.Duration(seconds) * time.Second,
	}
}

// connectionFailure describes an error of the HTTP client in words of our own, since Go's would show the address.
func connectionFailure(err error) *failure {
	_, isCertificate := errors.AsType[*tls.CertificateVerificationError](err)
	_, isDNS := errors.AsType[*net.DNSError](err)
	network, isNetwork := errors.AsType[net.Error](err)

	switch {
	case isCertificate:
		return &failure{reason: "the receiver's certificate could not be verified; SSL_CERT_FILE can name its authority"}
	case isDNS:
		return &failure{reason: "the receiver's name could not be resolved", isTemporary: true}
	case isNetwork && network.Timeout():
		return &failure{reason: "the receiver did not answer in time", isTemporary: true}
	default:
		return &failure{reason: "the connection to the receiver failed", isTemporary: true}
	}
}
