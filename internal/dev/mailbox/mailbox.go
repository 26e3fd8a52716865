// Package mailbox shows the demo's mail in the browser. It shows everybody's, with
// the links that open their orders, so `serve` does not have it.
package mailbox

import (
	"bytes"
	_ "embed"
	"html/template"
	"net/http"
	"slices"

	"github.com/google/uuid"

	"github.com/oncecart/oncecart/internal/checkout"
	"github.com/oncecart/oncecart/internal/platform/database"
	"github.com/oncecart/oncecart/internal/platform/fault"
	"github.com/oncecart/oncecart/internal/shop/email"
)

// Path is where the mailbox is mounted. Its query chooses what it shows.
const Path = "/demo/mail"

// Each mail in the list is composed for its subject, which costs a query.
const pageSize = 20

var (
	//go:embed mailbox.html
	pageSource string
	page       = template.Must(template.New("mailbox").Parse(pageSource))
)

type entry struct {
	email.Message
	Resend bool
}

type view struct {
	Entries []entry
	Open    *entry
	AsText  bool
	Cursor  string
	Older   *string
}

// Handler serves the mailbox.
func Handler(shop *checkout.Service) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var html bytes.Buffer
		shown, err := load(shop, r)
		if err == nil {
			err = page.Execute(&html, shown)
		}
		switch {
		case fault.Is(err, fault.ValidationFailed):
			http.Error(w, err.Error(), http.StatusBadRequest)
		case err != nil:
			shop.Log.ErrorContext(r.Context(), "show the mailbox", "error", err)
			http.Error(w, "The mailbox could not be read.", http.StatusInternalServerError)
		default:
			// Mail is styled inline, and its frame inherits this policy. No script runs.
			w.Header().Set("Content-Security-Policy", "default-src 'none'; style-src 'self' 'unsafe-inline'; img-src 'self'; frame-ancestors 'none'")
			w.Header().Set("Content-Type", "text/html; charset=utf-8")
			w.Header().Set("Cache-Control", "no-store")
			_, _ = html.WriteTo(w)
		}
	})
}

func load(shop *checkout.Service, r *http.Request) (view, error) {
	query := r.URL.Query()
	list, err := email.List(shop.DB.Read(r.Context()), email.Filter{}, database.Page{Limit: pageSize, Cursor: query.Get("cursor")})
	if err != nil || len(list.Data) == 0 {
		return view{}, err
	}
	shown := view{AsText: query.Has("text"), Cursor: query.Get("cursor"), Older: list.NextCursor}
	for _, e := range list.Data {
		message, err := shop.Compose(r.Context(), e)
		if err != nil {
			return view{}, err
		}
		shown.Entries = append(shown.Entries, entry{message, e.Resend})
	}
	wanted, _ := uuid.Parse(query.Get("id")) // without one, the newest is open
	shown.Open = &shown.Entries[max(0, slices.IndexFunc(shown.Entries, func(e entry) bool { return e.ID == wanted }))]
	return shown, nil
}
