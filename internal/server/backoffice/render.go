package backoffice

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"html/template"
	"io/fs"
	"net/http"
	"net/url"
	"path"
	"strings"
	"time"

	"github.com/gin-gonic/gin"
	"github.com/google/uuid"
	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/oncecart/oncecart/internal/platform/address"
	"github.com/oncecart/oncecart/internal/platform/money"
	"github.com/oncecart/oncecart/internal/server/httpkit"
	"github.com/oncecart/oncecart/web"
)

// page is a template in web/admin/pages, and what it shows.
type page struct {
	name string
	data any
}

type loader func(*gin.Context) (page, error)

func (o *office) show(load loader) gin.HandlerFunc {
	return o.handle(func(c *gin.Context) error {
		ctx, cancel := context.WithTimeout(c.Request.Context(), slowRead)
		defer cancel()
		c.Request = c.Request.WithContext(ctx)
		p, err := load(c)
		if err != nil {
			return err
		}
		return o.render(c, http.StatusOK, p, nil)
	})
}

// handle answers a handler's error with a page.
func (o *office) handle(handler func(*gin.Context) error) gin.HandlerFunc {
	return func(c *gin.Context) {
		err := handler(c)
		if err == nil {
			return
		}
		_ = c.Error(err)
		c.Abort()
		refusal, status := httpkit.Refusal(err)
		advice := refusal.Message
		if status >= http.StatusInternalServerError {
			advice = "The shop could not answer, and its log says why. Reloading is safe: nothing will happen twice."
		}
		if err := o.render(c, status, page{"error", gin.H{"Title": http.StatusText(status), "Advice": advice}}, nil); err != nil {
			httpkit.Fail(c, err)
		}
	}
}

// render fills a buffer first, so that a template's error never sends half a page.
func (o *office) render(c *gin.Context, status int, p page, refused *form) error {
	var html bytes.Buffer
	err := o.templates[p.name].Execute(&html, view{Brand: o.Brand, Page: p.data, Notice: o.takeNotice(c), Refused: refused, office: o, c: c})
	if err == nil {
		c.Data(status, "text/html; charset=utf-8", html.Bytes())
	}
	return err
}

// view is what a template gets.
type view struct {
	Brand   web.Brand
	Page    any
	Notice  notice
	Refused *form

	office *office
	c      *gin.Context
}

// Form returns the refused form if it has this name, and otherwise an empty one.
func (v view) Form(name string) *form {
	f := &form{Name: name}
	if v.Refused != nil && v.Refused.Name == name {
		f = v.Refused
	}
	f.CSRF, f.Token = v.office.csrfToken(v.c), cmp.Or(f.Token, v.office.API.Tokens.Issue(sessionOf(v.c)).Token)
	return f
}

// SignedIn reports whether the page has a merchant to show the menu to.
func (v view) SignedIn() bool { return sessionOf(v.c) != uuid.Nil }

// Query returns a parameter of the page's address.
func (v view) Query(name string) string { return v.c.Query(name) }

// Here is the page's address.
func (v view) Here() string { return v.c.Request.URL.RequestURI() }

// With is the page's query with one parameter changed, from the start of the list.
func (v view) With(name, value string) template.URL {
	query := v.c.Request.URL.Query()
	query.Del("cursor")
	if query.Set(name, value); value == "" {
		query.Del(name)
	}
	return template.URL("?" + query.Encode()) //nolint:gosec // Encode has escaped it
}

type link struct {
	Path, Label string
	Current     bool
}

// Link is an entry of the menu.
func (v view) Link(section, label string) link {
	route := strings.Replace(v.c.FullPath(), "/new/", "/", 1)
	current, _, _ := strings.Cut(strings.TrimPrefix(route+"/", home+"/"), "/")
	return link{path.Join(home, section), label, current == section}
}

// Pager links to the rest of a list.
func (v view) Pager(next *string) (links []link) {
	if v.Query("cursor") != "" {
		links = append(links, link{Path: string(v.With("cursor", "")), Label: "First page"})
	}
	if next != nil {
		links = append(links, link{Path: string(v.With("cursor", *next)), Label: "Next page"})
	}
	return links
}

// notice is a line for the page after a redirect. Tone is good, info, warn or bad.
type notice struct{ Tone, Text string }

const noticeCookie = "oncecart_notice"

func (o *office) leaveNotice(c *gin.Context, n notice) {
	o.setCookie(c, noticeCookie, n.Tone+" "+n.Text, time.Minute)
}

func (o *office) takeNotice(c *gin.Context) (n notice) {
	if cookie, err := c.Cookie(noticeCookie); err == nil {
		n.Tone, n.Text, _ = strings.Cut(cookie, " ")
		o.setCookie(c, noticeCookie, "", -time.Second)
	}
	return n
}

// parseTemplates builds each page on its own copy of the layout, since all of them define "main".
func parseTemplates(currency money.Currency) map[string]*template.Template {
	layout := template.Must(template.New("layout.html").Funcs(template.FuncMap{
		"money":    currency.Format,
		"currency": func() money.Currency { return currency },
		"count":    func(n any) string { return message.NewPrinter(language.English).Sprint(n) },
		"when":     func(t time.Time) string { return t.UTC().Format("2 Jan 2006, 15:04") },
		"past":     func(t time.Time) bool { return t.Before(time.Now()) },
		"country":  address.CountryName,
		"segment":  url.PathEscape,
		"join":     strings.Join,
		"minus":    func(a, b int64) int64 { return a - b },
		"units":    func(n int64) int64 { return n }, // reads through a pointer
		"words":    words,
		"tone":     func(status any) string { return tones[fmt.Sprint(status)] },
	}).ParseFS(web.Files, "admin/*.html"))

	templates := map[string]*template.Template{}
	files, _ := fs.Glob(web.Files, "admin/pages/*.html") // fails only for a malformed pattern
	for _, file := range files {
		templates[strings.TrimSuffix(path.Base(file), ".html")] = template.Must(template.Must(layout.Clone()).ParseFS(web.Files, file))
	}
	return templates
}

var tones = map[string]string{
	"PENDING_PAYMENT": "warn", "INITIATED": "warn", "PENDING": "warn", "PAID": "info", "FAILED": "bad",
	"SHIPPED": "good", "COMPLETED": "good", "SUCCEEDED": "good", "SENT": "good",
}

// words turns a name such as PENDING_PAYMENT into "Pending payment".
func words(name any) string {
	text := strings.ReplaceAll(fmt.Sprint(name), "_", " ")
	first := min(1, len(text))
	return strings.ToUpper(text[:first]) + strings.ToLower(text[first:])
}
