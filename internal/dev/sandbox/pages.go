package sandbox

import (
	"cmp"
	_ "embed"
	"html/template"
	"net/http"
	"net/url"
	"strings"
)

// The paths of the pages that a shopper sees, each followed by an id.
const (
	CheckoutPath       = "/checkout/"
	AuthenticationPath = "/3ds/"
)

//go:embed pages.html
var pagesHTML string

var pages = template.Must(template.New("").Funcs(template.FuncMap{"money": formatAmount}).Parse(pagesHTML))

// view is a page to show, or with Redirect a place to go.
type view struct {
	Redirect string

	Template, Title string
	Status          int
	Problem, Note   string
	Back            string

	Amount   int64
	Currency string
	Email    text
	Items    []lineItem
	Cards    []*card
}

func notice(status int, title, note, back string) view {
	return view{Template: "notice", Status: status, Title: title, Note: note, Back: back}
}

var noSuchPayment = notice(http.StatusNotFound, "No such payment",
	"This link leads to no payment. A sandbox with no state file forgets them when it restarts.", "")

func (s *Server) routePages() {
	s.page("GET "+CheckoutPath+"{id}", s.showCheckout)
	s.page("POST "+CheckoutPath+"{id}", s.submitCheckout)
	s.page("GET "+AuthenticationPath+"{id}", s.showChallenge)
	s.page("POST "+AuthenticationPath+"{id}", s.submitChallenge)
	s.page("GET /{$}", func(*http.Request) view {
		return notice(http.StatusOK, "The sandbox is running", "Point a Stripe client at this address. A shop sends you here when it is time to pay.", "")
	})
}

// page runs decide under the lock, and reads and writes outside it.
func (s *Server) page(route string, decide func(*http.Request) view) {
	s.mux.HandleFunc(route, func(w http.ResponseWriter, r *http.Request) {
		var v view
		if err := r.ParseForm(); err != nil {
			v = notice(http.StatusBadRequest, "That form cannot be read", "Go back and try again.", "")
		} else if err := s.update(func() error { v = decide(r); return nil }); err != nil {
			v = notice(http.StatusServiceUnavailable, "The sandbox has stopped", err.Error(), "")
		}
		w.Header().Set("Cache-Control", "no-store")
		if v.Redirect != "" {
			http.Redirect(w, r, v.Redirect, http.StatusSeeOther)
			return
		}
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		w.Header().Set("Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'; img-src data:")
		w.WriteHeader(cmp.Or(v.Status, http.StatusOK))
		if err := pages.ExecuteTemplate(w, v.Template, v); err != nil {
			s.config.Logger.Warn("page not sent", "page", v.Template, "error", err)
		}
	})
}

func (s *Server) showCheckout(r *http.Request) view {
	cs := s.sessions.get(r.PathValue("id"))
	switch {
	case cs == nil:
		return noSuchPayment
	case cs.Status == sessionComplete:
		return view{Redirect: successURL(cs)}
	case cs.Status == sessionExpired:
		return notice(http.StatusGone, "This checkout has expired", "Nothing was charged.", string(cs.CancelURL))
	}
	v := view{
		Template: "checkout", Title: "Pay with a test card", Back: string(cs.CancelURL),
		Amount: cs.AmountTotal, Currency: cs.Currency, Email: cs.CustomerEmail, Items: s.terms[cs.ID].Items, Cards: cards,
	}
	if pi := s.intents.get(string(cs.PaymentIntent)); pi != nil && pi.LastPaymentError != nil {
		v.Problem = pi.LastPaymentError.Message
	}
	return v
}

// submitCheckout charges only an open session, so a second click ends where
// the first did.
func (s *Server) submitCheckout(r *http.Request) view {
	cs, err := s.openSession(r.PathValue("id"))
	if err != nil {
		return s.showCheckout(r)
	}
	method := methodFor(cmp.Or(strings.TrimSpace(r.PostFormValue("number")), r.PostFormValue("card")))
	if method == "" {
		v := s.showCheckout(r)
		v.Status, v.Problem = http.StatusBadRequest, "That is not one of the test cards. Pick one from the list."
		return v
	}
	pi := s.tryCard(s.sessionIntent(cs, method), attempt{origin: s.origin(r), returnURL: string(cs.URL)})
	if pi.Status == requiresAction {
		return view{Redirect: pi.NextAction.RedirectToURL.URL}
	}
	v := s.showCheckout(r)
	v.Status = http.StatusPaymentRequired // unused when paid, which redirects
	return v
}

func (s *Server) showChallenge(r *http.Request) view {
	pi := s.intents.get(r.PathValue("id"))
	switch {
	case pi == nil:
		return noSuchPayment
	case pi.Status != requiresAction:
		return s.afterChallenge(r, pi)
	}
	return view{Template: "challenge", Title: "Is this you?", Amount: pi.Amount, Currency: pi.Currency, Note: string(pi.Description)}
}

func (s *Server) submitChallenge(r *http.Request) view {
	result := r.PostFormValue("result")
	if result != "pass" && result != "fail" {
		return notice(http.StatusBadRequest, "That form cannot be read", "The field result must be pass or fail.", "")
	}
	// A challenge that has already ended is refused, and stays as it ended.
	if pi, _ := s.authenticate(r.PathValue("id"), result == "pass"); pi != nil {
		return s.afterChallenge(r, pi)
	}
	return noSuchPayment
}

// afterChallenge sends the shopper back to where the payment began.
func (s *Server) afterChallenge(r *http.Request, pi *intent) view {
	if id := s.sessionOfIntent[pi.ID]; id != "" {
		if cs := s.sessions.get(id); cs.Status == sessionComplete {
			return view{Redirect: successURL(cs)}
		}
		return view{Redirect: s.origin(r) + CheckoutPath + id}
	}
	back, err := url.Parse(s.returnURLs[pi.ID])
	if err != nil || back.Host == "" {
		return notice(http.StatusOK, "Nothing more to do here", "The payment's status is "+pi.Status+". You can close this page.", "")
	}
	added := url.Values{"payment_intent": {pi.ID}, "payment_intent_client_secret": {pi.ClientSecret}}
	back.RawQuery = strings.TrimPrefix(back.RawQuery+"&"+added.Encode(), "&")
	return view{Redirect: back.String()}
}

func successURL(cs *session) string {
	return strings.ReplaceAll(cs.SuccessURL, "{CHECKOUT_SESSION_ID}", cs.ID)
}
