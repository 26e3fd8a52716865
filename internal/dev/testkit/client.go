package testkit

import (
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"net/http"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/oncecart/oncecart/internal/platform/fault"
)

// JSON is a request body.
type JSON = map[string]any

// Client calls a shop with one token.
type Client struct {
	Token string

	shop     *Shop
	instance *Instance
}

// As returns a client that sends token, or none if it is empty.
func (s *Shop) As(token string) *Client { return &Client{shop: s, Token: token} }

// On returns a client that calls one instance only.
func (c *Client) On(instance *Instance) *Client {
	return &Client{shop: c.shop, Token: c.Token, instance: instance}
}

// Get sends a GET. Headers come as name, value, name, value.
func (c *Client) Get(path string, headers ...string) Reply {
	c.shop.T.Helper()
	return c.Do(http.MethodGet, path, nil, headers...)
}

// Put sends a PUT.
func (c *Client) Put(path string, body any, headers ...string) Reply {
	c.shop.T.Helper()
	return c.Do(http.MethodPut, path, body, headers...)
}

// Post sends a POST with a new idempotency key.
func (c *Client) Post(path string, body any) Reply {
	c.shop.T.Helper()
	return c.PostKey(uuid.NewString(), path, body)
}

// PostKey sends a POST with the given idempotency key.
func (c *Client) PostKey(key, path string, body any) Reply {
	c.shop.T.Helper()
	return c.Do(http.MethodPost, path, body, "Idempotency-Key", key)
}

// A test may hold a request up on purpose, but not for this long.
var httpClient = &http.Client{Timeout: 2 * time.Minute, Transport: &http.Transport{MaxIdleConnsPerHost: 100}}

const (
	// A shop gives up on getting a connection after this long. Any other 503 is quicker.
	overloadedAfter = 5 * time.Second
	overloadedTries = 20
)

// Do sends a request. A string or []byte body goes as it is, and any other as
// JSON. The exchange must fit api/openapi.yaml, and must not end in a 500.
//
// A race on a slow machine can overload the shop. Then Do sends the same request
// again, as the 503 asks any client to. A lone request has no such excuse.
func (c *Client) Do(method, path string, body any, headers ...string) Reply {
	c.shop.T.Helper()
	raced := c.shop.inFlight.Add(1) > 1
	defer c.shop.inFlight.Add(-1)
	for try := 1; ; try++ {
		start := time.Now()
		reply := c.send(method, path, body, headers)
		reply.Resent = try > 1
		raced = raced || c.shop.inFlight.Load() > 1
		overloaded := reply.Status == http.StatusServiceUnavailable && time.Since(start) >= overloadedAfter
		if !raced || !overloaded || try == overloadedTries {
			return reply
		}
	}
}

func (c *Client) send(method, path string, body any, headers []string) Reply {
	t := c.shop.T
	t.Helper()
	sent := encode(t, body)
	instance := cmp.Or(c.instance, c.shop.nextInstance())
	request, err := http.NewRequestWithContext(t.Context(), method, instance.URL+path, bytes.NewReader(sent))
	require.NoError(t, err)
	if body != nil {
		request.Header.Set("Content-Type", "application/json")
	}
	if c.Token != "" {
		request.Header.Set("Authorization", "Bearer "+c.Token)
	}
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}

	response, err := httpClient.Do(request)
	require.NoError(t, err)
	defer response.Body.Close()
	reply := Reply{Status: response.StatusCode, Header: response.Header, t: t}
	reply.Body, err = io.ReadAll(response.Body)
	require.NoError(t, err)

	assert.NotEqual(t, http.StatusInternalServerError, reply.Status, "%s %s", method, path)
	assert.NoError(t, checkContract(request, sent, reply), "%s %s against api/openapi.yaml", method, path)
	return reply
}

func encode(t *testing.T, body any) []byte {
	t.Helper()
	switch body := body.(type) {
	case nil:
		return nil
	case string:
		return []byte(body)
	case []byte:
		return body
	}
	encoded, err := json.Marshal(body)
	require.NoError(t, err)
	return encoded
}

// Reply is a shop's answer.
type Reply struct {
	Status int
	Header http.Header
	Body   []byte
	// Resent says that the shop first refused the request as overloaded.
	Resent bool

	t *testing.T
}

// Require ends the test unless the reply has this status.
func (r Reply) Require(status int) Reply {
	r.t.Helper()
	require.Equal(r.t, status, r.Status, "%s", r.Body)
	return r
}

// Problem is an error's body.
type Problem struct {
	Code   fault.Code         `json:"code"`
	Detail string             `json:"detail"`
	Errors []fault.FieldError `json:"errors"`
}

// Refused ends the test unless the reply is this refusal.
func (r Reply) Refused(status int, code fault.Code) Problem {
	r.t.Helper()
	problem := Decode[Problem](r, status)
	require.Equal(r.t, code, problem.Code, "%s", r.Body)
	return problem
}

// Outcome is a problem's code, or else the status's name, such as "Created".
func (r Reply) Outcome() string {
	var problem Problem
	_ = json.Unmarshal(r.Body, &problem) // any other body has no code
	if r.Status < http.StatusBadRequest {
		return http.StatusText(r.Status)
	}
	return string(problem.Code)
}

// Guard names the layer that caught the request as a duplicate, if one did.
func (r Reply) Guard() string { return r.Header.Get("Duplicate-Guard") }

// Decode reads a reply that must have this status.
func Decode[T any](r Reply, status int) (value T) {
	r.t.Helper()
	require.NoError(r.t, json.Unmarshal(r.Require(status).Body, &value), "%s", r.Body)
	return value
}

// Tally counts items by a property, as in Tally(replies, Reply.Outcome).
func Tally[T any, K comparable](items []T, by func(T) K) map[K]int {
	counts := map[K]int{}
	for _, item := range items {
		counts[by(item)]++
	}
	return counts
}
