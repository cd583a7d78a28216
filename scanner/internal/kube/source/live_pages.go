package source

import (
	"cmp"
	"context"
	"errors"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/client-go/rest"

	"github.com/driftscan/driftscan/internal/parallel"
)

const (
	// MaxPageBytes is the largest size that a page of a list is meant to have. From a near server, larger ones are no faster.
	MaxPageBytes = 2 << 20
	// The pages from a distant server are this many times as large, since each costs a round trip.
	distantPages = 4
	// A server pages by count, so a page of unforeseen large objects is abandoned at this many times its size.
	pageOverrun = 8
	// One object can have 3 MiB, and more as JSON. Any reply up to minReplyBytes is read.
	minReplyBytes = 8 << 20

	// maxPageItems bounds what the server holds for one request. For metadata, it still reads the whole objects.
	maxPageItems = 2000
	// smallItemBytes is the size of an object's metadata, with its managedFields.
	smallItemBytes = 2 << 10

	maxListRestarts = 3
)

// pager walks through one list, and sizes each page by the items of the one before.
type pager[T any] struct {
	client  *Live
	request request
	parse   func(body []byte) (items []T, next string, err error)

	// pageBytes is the size that a page should have, and limit the number of items that is expected to give it.
	pageBytes int
	limit     int
	next      string
	restarts  int
	pages     int
}

// listPages hands each page of a list to handle, and fetches the next one meanwhile.
//
// It names no resourceVersion, since a list at 0 ignores the limit and can be out of date. Pages are large, since later ones
// often come from etcd. But lists stay paged: an open reply holds one of the server's seats, and is ended after a minute.
func listPages[T any](ctx context.Context, c *Live, r request, query Query,
	parse func([]byte) ([]T, string, error), handle func([]T),
) error {
	// A manifest could otherwise steer the request to another path.
	if len(rest.IsValidPathSegmentName(query.Namespace)) > 0 {
		return nil
	}

	if query.Selector != "" {
		r.query.Set("labelSelector", query.Selector)
	}
	var terms []string
	if query.Name != "" {
		terms = append(terms, fields.OneTermEqualSelector(metav1.ObjectNameField, query.Name).String())
	}
	if query.Fields != "" {
		terms = append(terms, query.Fields)
	}
	if len(terms) > 0 {
		r.query.Set("fieldSelector", strings.Join(terms, ","))
	}

	r.maxBytes = max(pageOverrun*c.pageBytes, minReplyBytes)
	p := &pager[T]{client: c, request: r, parse: parse, pageBytes: c.pageBytes}
	if !r.reusesBuffer {
		// Each such page takes new memory, and the lists of several kinds run at once.
		p.pageBytes /= 2
	}
	if !c.link.isNear.Load() {
		p.pageBytes *= distantPages
	}
	p.fit(query.ItemBytes)

	var err error
	pages := make(chan []T)
	go func() {
		defer close(pages)
		err = parallel.Guard(func() error { return p.run(ctx, pages) })
	}()
	for items := range pages {
		handle(items)
	}
	return err
}

// fit sets the limit to as many items of a size as fill a page.
func (p *pager[T]) fit(itemBytes int) {
	items := p.pageBytes / max(cmp.Or(itemBytes, smallItemBytes), smallItemBytes/2)
	p.limit = max(1, min(items, maxPageItems))
}

// run sends each page of the list to the channel. It shrinks a page that is too large, and starts an expired list over.
func (p *pager[T]) run(ctx context.Context, pages chan<- []T) error {
	for {
		items, err := p.page(ctx)
		switch {
		case errors.Is(err, errTooLarge) && p.limit > 1:
			p.limit = max(1, p.limit/(2*pageOverrun))
			p.client.log.Debug("page too large, asking for fewer items", "list", p.request.String())
		case errors.Is(err, errExpired) && p.restarts < maxListRestarts:
			p.restarts++
			p.next = ""
			p.client.log.Debug("list expired, starting over", "list", p.request.String())
		case err != nil:
			return err
		default:
			pages <- items
			if p.next == "" {
				return nil
			}
		}
	}
}

// page fetches the next page, and moves on past it.
func (p *pager[T]) page(ctx context.Context) (items []T, err error) {
	p.setPosition()
	r := p.request
	p.request.buffer = nil
	if size := p.pageBytes + p.pageBytes/8; p.pages >= 2 && cap(r.buffer) < size {
		// Most lists end with their first or second page. A later one is likely to be full, and a buffer that grows takes twice its size.
		r.buffer = make([]byte, 0, size)
	}
	p.pages++

	err = p.client.get(ctx, r, func(body []byte) error {
		parsed, next, err := p.parse(body)
		if err != nil {
			return err
		}
		items = parsed
		p.next = next
		if len(items) > 0 {
			p.fit(len(body) / len(items))
		}
		if r.reusesBuffer {
			p.request.buffer = body
		}
		return nil
	})
	return items, err
}

// setPosition writes into the request where the next page begins, and how long it is.
func (p *pager[T]) setPosition() {
	query := p.request.query
	query.Set("limit", strconv.Itoa(p.limit))
	query.Del("continue")
	if p.next != "" {
		query.Set("continue", p.next)
	}
}
