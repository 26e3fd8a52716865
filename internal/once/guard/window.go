package guard

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"math"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/oncecart/oncecart/internal/platform/fault"
)

// Window refuses the same request from the same caller for a while.
//
// A double click on a form with no key and no token would act twice. The first
// request takes a key made of what it asks for, and gives it back if it fails.
// This guesses at intent: it refuses a repeat that was meant, and admits one that
// comes late or after a commit of unknown result. So it suits messages, never
// money. Losing Redis lets no repeat through, as Layered explains.
type Window struct {
	Store  Store
	Length time.Duration
	// By picks the parameters that make two requests the same.
	By Choice
}

// Choice says whether a parameter counts.
type Choice func(name string) bool

// AllParameters counts every parameter of the query and the body.
func AllParameters(string) bool { return true }

// Only counts the named parameters. With none, caller and path are the whole key.
func Only(names ...string) Choice {
	return func(name string) bool { return slices.Contains(names, name) }
}

// Submission is a request as the window sees it.
type Submission struct {
	Caller      uuid.UUID
	Method      string
	URL         *url.URL
	ContentType string
	Body        []byte
}

// Do runs work, or refuses a repeat with repeat_submit.
func (w Window) Do(ctx context.Context, submission Submission, work func() error) error {
	window := newClaim(w.Store, submission.key(w.By))
	won, err := window.take(ctx, w.Length)
	if err != nil {
		return err
	}
	if !won {
		return fault.New(fault.RepeatSubmit,
			"The same request came less than %.0f s ago. If you mean to repeat it, wait that long.",
			math.Ceil(w.Length.Seconds()))
	}
	return window.keepIf(ctx, work)
}

func (s Submission) key(counts Choice) string {
	values := parameters(s.ContentType, s.Body)
	for name, more := range s.URL.Query() {
		values[name] = append(values[name], more...)
	}
	maps.DeleteFunc(values, func(name string, _ []string) bool { return !counts(name) })
	for _, list := range values {
		for i := range list {
			list[i] = strings.TrimSpace(list[i])
		}
	}
	request := fmt.Sprintf("%s %s %q %s", s.Caller, s.Method, canonicalPath(s.URL.Path), values.Encode())
	return fmt.Sprintf("window:%x", sha256.Sum256([]byte(request)))
}

// canonicalPath spells ids one way, since every spelling names the same thing.
func canonicalPath(path string) string {
	segments := strings.Split(path, "/")
	for i, segment := range segments {
		if id, err := uuid.Parse(strings.TrimSpace(segment)); err == nil {
			segments[i] = id.String()
		}
	}
	return strings.Join(segments, "/")
}
