package crash

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/oncecart/oncecart/internal/dev/rig"
	"github.com/oncecart/oncecart/internal/once/worker"
)

const (
	// Several times the longest that the faults can keep the shop from answering.
	answerWithin          = 90 * time.Second
	firstRetry, lastRetry = 25 * time.Millisecond, 500 * time.Millisecond
)

// call is a request to the shop, and the refusals that it may rightly get.
type call struct {
	method, path, token, key string
	body                     any
	refusals                 []string
}

// answer has the fields that clients read, of any resource or problem.
type answer struct {
	ok          bool
	ID          string
	Status      any // a resource's is a word, and a problem's a number
	Code        string
	Total       int64
	Amount      int64
	AccessToken string `json:"access_token"`
	RedirectURL string `json:"redirect_url"`
}

func (a answer) status() string {
	word, _ := a.Status.(string)
	return word
}

// ask sends a request until the answer is definite, as the API tells a client to:
// after no answer or a 5xx, the same again with the same key.
func (s *shopper) ask(ctx context.Context, c call) answer {
	deadline := time.Now().Add(answerWithin)
	for try := 0; time.Now().Before(deadline); try++ {
		attempt, cancel := context.WithTimeout(ctx, requestTimeout)
		status, body, err := rig.Send(attempt, rig.Request{
			Method: c.method, URL: "http://" + s.world.balancer.pick() + c.path, Token: c.token, Key: c.key, Body: c.body,
		})
		cancel()
		var got answer
		if err == nil {
			err = json.Unmarshal(body, &got)
		}
		if err != nil {
			s.log("%s %s: %v", c.method, c.path, err)
		} else {
			s.log("%s %s: %d %s%s %s", c.method, c.path, status, got.Code, got.ID, got.status())
		}
		if err == nil && status < http.StatusInternalServerError && got.Code != "request_in_progress" {
			if got.ok = status < http.StatusBadRequest; !got.ok && !slices.Contains(c.refusals, got.Code) {
				s.surprise("%s %s was refused: %s", c.method, c.path, strings.TrimSpace(string(body)))
			}
			return got
		}
		if !rig.Sleep(ctx, worker.Backoff(try, firstRetry, lastRetry)) {
			return answer{}
		}
	}
	s.world.unanswered.Store(true)
	s.surprise("%s %s had no answer in %s", c.method, c.path, answerWithin)
	return answer{}
}

// submit sends the calls at once, and returns the answers that accepted one.
func (s *shopper) submit(ctx context.Context, calls ...call) []answer {
	answers := make([]answer, len(calls))
	var sending sync.WaitGroup
	for i, c := range calls {
		sending.Go(func() { answers[i] = s.ask(ctx, c) })
	}
	sending.Wait()
	return slices.DeleteFunc(answers, func(a answer) bool { return !a.ok })
}

// note changes the checkout's record, which racing requests share.
func (s *shopper) note(change func(*Checkout)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change(s.record)
}

func (s *shopper) log(format string, args ...any) {
	entry := Entry{At: time.Now(), Text: "client: " + fmt.Sprintf(format, args...)}
	s.note(func(c *Checkout) { c.History = append(c.History, entry) })
}

func (s *shopper) surprise(format string, args ...any) {
	s.note(func(c *Checkout) { c.Surprises = append(c.Surprises, fmt.Sprintf(format, args...)) })
}
