// Package send delivers an output over HTTP. A webhook's address is a credential, so no error of this package holds any
// part of one, nor anything that the receiver answered but its status.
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
	"strconv"
	"strings"
	"time"

	"github.com/driftscan/driftscan/internal/version"
)

const (
	attempts       = 4
	attemptTimeout = 20 * time.Second
	maxWait        = 30 * time.Second
)

// Target is where an output goes.
type Target struct {
	address *url.URL
	// FirstWait is the pause before the second attempt. Each later one is twice as long.
	FirstWait time.Duration
}

// Parse reads an address. White space around it does not count, since a Secret that is made from a file ends in a newline.
func Parse(address string) (Target, error) {
	parsed, err := url.Parse(strings.TrimSpace(address))
	if err != nil || parsed.Host == "" || (parsed.Scheme != "http" && parsed.Scheme != "https") {
		return Target{}, errors.New("the address is no http or https URL")
	}
	return Target{address: parsed, FirstWait: time.Second}, nil
}

// Message is one request's content.
type Message struct {
	Method, ContentType string
	Body                []byte
}

// Send delivers a message, and tries again after a fault that may pass.
func (t Target) Send(ctx context.Context, message Message) error {
	wait := t.FirstWait
	for attempt := 1; ; attempt++ {
		fault := t.try(ctx, message)
		switch {
		case fault == nil:
			return nil
		case !fault.mayPass:
			return errors.New(fault.reason)
		case attempt == attempts:
			return fmt.Errorf("%s, on each of %d attempts", fault.reason, attempts)
		}

		select {
		case <-time.After(min(max(wait, fault.retryAfter), maxWait)):
			wait *= 2
		case <-ctx.Done():
			return errors.New(fault.reason)
		}
	}
}

// fault is why one attempt failed.
type fault struct {
	reason     string
	mayPass    bool
	retryAfter time.Duration
}

// A redirect is not followed: it would turn the request into a GET, whose success says nothing.
var client = &http.Client{
	Timeout:       attemptTimeout,
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

func (t Target) try(ctx context.Context, message Message) *fault {
	request, err := http.NewRequestWithContext(ctx, message.Method, t.address.String(), bytes.NewReader(message.Body))
	if err != nil {
		return &fault{reason: "the address is no URL"}
	}
	request.Header.Set("Content-Type", message.ContentType)
	request.Header.Set("User-Agent", "driftscan/"+version.String())

	response, err := client.Do(request)
	if err != nil {
		return describe(err)
	}
	defer response.Body.Close()

	code := response.StatusCode
	if code/100 == 2 {
		return nil
	}
	seconds, _ := strconv.Atoi(response.Header.Get("Retry-After")) // a date counts as none
	return &fault{
		reason:     strings.TrimSpace(fmt.Sprintf("the receiver answered %d %s", code, http.StatusText(code))),
		mayPass:    code >= http.StatusInternalServerError || code == http.StatusTooManyRequests || code == http.StatusRequestTimeout,
		retryAfter: time.Duration(seconds) * time.Second,
	}
}

// describe puts an error into words of our own, since Go's name the host.
func describe(err error) *fault {
	_, isCertificate := errors.AsType[*tls.CertificateVerificationError](err)
	_, isName := errors.AsType[*net.DNSError](err)
	network, isNetwork := errors.AsType[net.Error](err)
	switch {
	case isCertificate:
		return &fault{reason: "the receiver's certificate could not be verified; SSL_CERT_FILE can name its authority"}
	case isName:
		return &fault{reason: "the receiver's name could not be resolved", mayPass: true}
	case isNetwork && network.Timeout():
		return &fault{reason: "the receiver did not answer in time", mayPass: true}
	default:
		return &fault{reason: "the connection to the receiver failed", mayPass: true}
	}
}
