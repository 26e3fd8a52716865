package guard_test

import (
	"bytes"
	"mime/multipart"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/oncecart/oncecart/internal/dev/racing"
	"github.com/oncecart/oncecart/internal/once/guard"
	"github.com/oncecart/oncecart/internal/platform/fault"
)

const orderID = "0198c2de-7a00-7000-8000-00000000abcd"

func post(contentType, body string) guard.Submission {
	return guard.Submission{
		Method: "POST", URL: &url.URL{Path: "/orders/" + orderID}, ContentType: contentType, Body: []byte(body),
	}
}

func asJSON(body string) guard.Submission { return post("application/json", body) }

func asForm(body string) guard.Submission { return post("application/x-www-form-urlencoded", body) }

// asMultipart has a new boundary each time, as a browser's would.
func asMultipart(name, value string) guard.Submission {
	var body bytes.Buffer
	writer := multipart.NewWriter(&body)
	_ = writer.WriteField(name, value)
	_ = writer.Close()
	return post(writer.FormDataContentType(), body.String())
}

func succeed() error { return nil }

func TestAWindowAdmitsOneUntilItExpires(t *testing.T) {
	t.Parallel()
	onEveryStore(t, func(t *testing.T, store fixture) {
		window := guard.Window{Store: store, Length: time.Hour, By: guard.AllParameters}
		send := func(int) error { return window.Do(t.Context(), asJSON(`{"text":"hi"}`), succeed) }

		assert.Equal(t, 1, tally(racing.All(20, send))[nil])
		assert.True(t, fault.Is(send(0), fault.RepeatSubmit))
		store.expireAll()
		assert.NoError(t, send(0))
	})
}

func TestARequestThatFailsFreesItsWindow(t *testing.T) {
	t.Parallel()
	onEveryStore(t, func(t *testing.T, store fixture) {
		window := guard.Window{Store: store, Length: time.Hour, By: guard.AllParameters}
		send := func(work func() error) error { return window.Do(t.Context(), asJSON(`{}`), work) }

		require.ErrorIs(t, send(func() error { return errRefused }), errRefused)
		assert.Panics(t, func() { _ = send(func() error { panic("a bug") }) })
		assert.NoError(t, send(succeed))
	})
}

func TestWhatCountsAsTheSameRequest(t *testing.T) {
	t.Parallel()
	store := onPostgres(t)
	hi, all := asJSON(`{"text":"hi"}`), guard.AllParameters
	at := func(path, query string) guard.Submission {
		moved := hi
		moved.URL = &url.URL{Path: path, RawQuery: query}
		return moved
	}
	strangers := hi
	strangers.Caller = uuid.New()

	for name, c := range map[string]struct {
		by            guard.Choice
		first, second guard.Submission
		same          bool
	}{
		"JSON in another order":   {all, asJSON(`{"a":{"x":1,"y":2},"b":2}`), asJSON(`{"b":2, "a":{"y":2, "x":1}}`), true},
		"a form in another order": {all, asForm("a=1&b=2"), asForm("b=2&a=1"), true},
		"another boundary":        {all, asMultipart("text", "hi"), asMultipart("text", "hi"), true},
		"JSON and a form":         {all, hi, asForm("text=+hi+"), true},
		"JSON and multipart":      {all, hi, asMultipart("text", "hi"), true},
		"JSON labelled a form":    {all, hi, asForm(`{"text": "hi"}`), true},
		"an id in capitals":       {all, hi, at("/orders/"+strings.ToUpper(orderID), ""), true},
		"an unchosen field":       {guard.Only("text"), asForm("text=hi&sent=1"), asJSON(`{"text":"hi","sent":2}`), true},
		"no chosen fields":        {guard.Only(), hi, post("", ""), true},
		"a chosen field":          {guard.Only("text"), hi, asMultipart("text", "ho"), false},
		"another text":            {all, hi, asForm("text=ho"), false},
		"large numbers":           {all, asJSON(`{"n":9007199254740992}`), asJSON(`{"n":9007199254740993}`), false},
		"text that imitates two":  {all, asForm("a=1&b=2"), asJSON(`{"a":"1&b=2"}`), false},
		"bodies of another kind":  {all, post("text/plain", "hi"), post("text/plain", "ho"), false},
		"another query":           {all, hi, at("/orders/"+orderID, "copy=1"), false},
		"another order":           {all, hi, at("/orders/"+uuid.NewString(), ""), false},
		"another caller":          {all, hi, strangers, false},
	} {
		store.expireAll()
		window := guard.Window{Store: store, Length: time.Hour, By: c.by}
		require.NoError(t, window.Do(t.Context(), c.first, succeed), name)
		assert.Equal(t, c.same, fault.Is(window.Do(t.Context(), c.second, succeed), fault.RepeatSubmit), name)
	}
}
