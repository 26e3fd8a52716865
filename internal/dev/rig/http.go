package rig

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"
)

// Transport keeps a connection for each client of a run, and uses no proxy.
var Transport = &http.Transport{MaxIdleConnsPerHost: 256, DisableCompression: true}

// Longer than the sandbox may take to drain its webhooks.
const callWithin = time.Minute

// Request is one HTTP request.
type Request struct {
	Method, URL string
	// Token is the bearer token, and Key the Idempotency-Key. Either may be empty.
	Token, Key string
	// Body goes as a form if it is url.Values, and otherwise as JSON.
	Body any
}

// Object is a JSON object.
type Object = map[string]any

// Send makes a request, and follows no redirect.
func Send(ctx context.Context, r Request) (status int, body []byte, err error) {
	var content io.Reader
	contentType := "application/json"
	if form, isForm := r.Body.(url.Values); isForm {
		content, contentType = strings.NewReader(form.Encode()), "application/x-www-form-urlencoded"
	} else if r.Body != nil {
		encoded, err := json.Marshal(r.Body)
		if err != nil {
			return 0, nil, err
		}
		content = bytes.NewReader(encoded)
	}
	ctx, cancel := context.WithTimeout(ctx, callWithin)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, r.Method, r.URL, content)
	if err != nil {
		return 0, nil, err
	}
	request.Header.Set("Content-Type", contentType)
	if r.Token != "" {
		request.Header.Set("Authorization", "Bearer "+r.Token)
	}
	if r.Key != "" {
		request.Header.Set("Idempotency-Key", r.Key)
	}
	response, err := Transport.RoundTrip(request)
	if err != nil {
		return 0, nil, err
	}
	defer response.Body.Close()
	body, err = io.ReadAll(response.Body)
	return response.StatusCode, body, err
}

// Call makes a request that has to succeed, and decodes its answer unless into is nil.
func Call(ctx context.Context, r Request, into any) error {
	status, body, err := Send(ctx, r)
	switch {
	case err != nil:
		return err
	case status >= http.StatusMultipleChoices:
		return fmt.Errorf("%s %s: %d %s", r.Method, r.URL, status, body)
	case into == nil:
		return nil
	}
	return json.Unmarshal(body, into)
}

// Control calls one of the sandbox's control routes.
func Control(ctx context.Context, sandbox *Process, method, route string, body, into any) error {
	return Call(ctx, Request{Method: method, URL: sandbox.URL() + "/sandbox/" + route, Token: SandboxKey, Body: body}, into)
}
