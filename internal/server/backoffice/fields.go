package backoffice

import (
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/oncecart/oncecart/internal/platform/fault"
	"github.com/oncecart/oncecart/internal/platform/money"
	"github.com/oncecart/oncecart/internal/shop/sheet"
)

// form is what was typed into one form, and what is wrong with it. Its readers
// record a fault and carry on.
type form struct {
	Name        string
	CSRF, Token string
	Problem     string
	// Changes are what someone else saved while the form was open.
	Changes []change

	values   url.Values
	wrong    fault.Fields
	currency money.Currency
}

// Get returns a field's text.
func (f *form) Get(name string) string { return strings.TrimSpace(lineFeeds(f.values.Get(name))) }

// A browser sends every line break as CRLF, which would make untouched text look edited.
var lineFeeds = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace

func (f *form) checked(name string) bool { return f.Get(name) != "" }

// amount reads money in major units, spelt in any way that the import accepts.
func (f *form) amount(name string, least int64) int64 {
	amount, err := sheet.ParsePrice(f.currency, f.Get(name))
	if err != nil {
		f.wrong.Add(name, "%v", err)
	} else if amount < least {
		f.wrong.Add(name, "must be at least %s", f.currency.Format(least))
	}
	return amount
}

func (f *form) optionalAmount(name string, least int64) *int64 {
	if f.Get(name) == "" {
		return nil
	}
	return new(f.amount(name, least))
}

func (f *form) number(name string) int64 {
	number, err := strconv.ParseInt(f.Get(name), 10, 64)
	if err != nil {
		f.wrong.Add(name, "must be a whole number")
	}
	return number
}

func (f *form) optionalNumber(name string) *int64 {
	if f.Get(name) == "" {
		return nil
	}
	return new(f.number(name))
}

// How a datetime-local field writes its value.
const minuteLayout, secondLayout = "2006-01-02T15:04", "2006-01-02T15:04:05"

func (f *form) optionalTime(name string) *time.Time {
	for _, layout := range []string{minuteLayout, secondLayout} {
		if moment, err := time.Parse(layout, f.Get(name)); err == nil {
			return &moment
		}
	}
	if f.Get(name) != "" {
		f.wrong.Add(name, "must be a date and a time, such as 2030-01-31T23:59")
	}
	return nil
}

// field describes an input. Kind is text, money, number, paragraphs, checkbox, or an input's type.
type field struct{ Name, Label, Kind, Hint string }

// input is a field with its state, as the "field" template draws it.
type input struct {
	field
	ID, Value, Error string
	Focus            bool
}

// Field returns an input as it was typed.
func (f *form) Field(name, label, kind, hint string) input {
	in := input{field: field{name, label, kind, hint}, ID: f.Name + "-" + name, Value: f.values.Get(name)}
	if at := slices.IndexFunc(f.wrong, func(e fault.FieldError) bool { return e.Field == name }); at >= 0 {
		in.Error, in.Focus = f.wrong[at].Message, at == 0
	}
	return in
}

// Sent reports whether the form has come back refused.
func (f *form) Sent() bool { return f.Problem != "" }
