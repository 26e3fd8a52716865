package backoffice

import (
	"cmp"
	"net/url"

	"github.com/gin-gonic/gin"
	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"github.com/oncecart/oncecart/internal/platform/database"
	"github.com/oncecart/oncecart/internal/platform/fault"
	"github.com/oncecart/oncecart/internal/platform/money"
	"github.com/oncecart/oncecart/internal/server/httpkit"
)

// editor is the form that creates and edits one kind of row.
//
// Two merchants with the same form open would each save over the other. So a
// form carries the values that it was opened with, and a save compares them with
// the locked row. If they differ, nothing is saved: the form comes back naming
// each change, with what was typed kept and the other fields brought up to date.
// A change that was made and undone in between goes unnoticed, and harms nothing.
type editor[Row any] struct {
	section, noun, table string
	// key names a row. It is typed once, as are the firstFields.
	key                 field
	fields, firstFields []field
	defaults            url.Values

	get    func(q *gorm.DB, key string) (Row, error)
	values func(Row, money.Currency) url.Values
	// save stores the form. current is nil for a new row.
	save func(tx database.Tx, f *form, key string, current *Row) error
	// page, if set, shows more around the form of an existing row.
	page func(*office, *gin.Context, Row, editing) (page, error)
}

// editing is what the "editor" template shows.
type editing struct {
	Section, Noun, Key string
	Fields             []field
	Form               *form
	stored             url.Values
}

// change is one field that someone else has saved.
type change struct{ Label, From, To string }

// mount adds the editor's routes, and returns the page of an existing row.
func (e editor[Row]) mount(router gin.IRouter, o *office) loader {
	blank := func(*gin.Context) (page, error) {
		fields := append(append([]field{e.key}, e.fields...), e.firstFields...)
		return page{"edit", editing{Section: e.section, Noun: e.noun, Fields: fields, stored: e.defaults}}, nil
	}
	existing := func(c *gin.Context) (page, error) {
		row, err := e.get(o.read(c), httpkit.Param(c, "key"))
		if err != nil {
			return page{}, err
		}
		stored := e.values(row, o.shop.Currency)
		shown := editing{Section: e.section, Noun: e.noun, Key: stored.Get(e.key.Name), Fields: e.fields, stored: stored}
		if e.page != nil {
			return e.page(o, c, row, shown)
		}
		return page{"edit", shown}, nil
	}
	// Not under the section, where "new" could be a SKU.
	router.GET("/new/"+e.section, o.show(blank))
	router.POST("/new/"+e.section, o.submit(e.create(o), blank))
	router.GET("/"+e.section+"/:key", o.show(existing))
	router.POST("/"+e.section+"/:key", o.submit(e.update(o), func(c *gin.Context) (page, error) {
		shown, err := existing(c)
		if fault.Is(err, fault.NotFound) { // deleted meanwhile: offer to create it as typed
			return blank(c)
		}
		return shown, err
	}))
	return existing
}

func (e editor[Row]) create(o *office) action {
	return func(c *gin.Context, f *form) (outcome, error) {
		key := f.Get(e.key.Name)
		return done(home+"/"+e.section, "Added the %s %s.", e.noun, key), o.once(c, f, func(tx database.Tx) error {
			// There is no row to lock yet, so two who add the same key queue for its name.
			if err := tx.Exec(`SELECT pg_advisory_xact_lock(hashtext($1), hashtext(lower($2)))`, e.table, key).Error; err != nil {
				return err
			}
			if _, err := e.get(tx.DB, key); !fault.Is(err, fault.NotFound) {
				return cmp.Or(err, fault.Field(e.key.Name, "is taken by another %s", e.noun))
			}
			return e.save(tx, f, key, nil)
		})
	}
}

func (e editor[Row]) update(o *office) action {
	return func(c *gin.Context, f *form) (outcome, error) {
		key := httpkit.Param(c, "key")
		f.values.Set(e.key.Name, key)
		return done(rowPath(e.section, key), "Saved the %s.", e.noun), o.once(c, f, func(tx database.Tx) error {
			current, err := e.get(tx.Clauses(clause.Locking{Strength: "NO KEY UPDATE", Table: clause.Table{Name: e.table}}), key)
			if err != nil {
				return err
			}
			if f.merge(e.fields, e.values(current, f.currency)); len(f.Changes) > 0 {
				return fault.New(fault.VersionConflict, "Not saved yet: this %s changed while you were editing it. "+
					"What you typed is kept, and the rest is up to date. Check it, then save again.", e.noun)
			}
			return e.save(tx, f, key, &current)
		})
	}
}

// merge lists what has changed since the form was opened, and takes over the
// changes to fields that the merchant left alone.
func (f *form) merge(fields []field, stored url.Values) {
	seen, _ := url.ParseQuery(f.Get("seen")) // what cannot be read counts as changed
	for _, field := range fields {
		before, now := seen.Get(field.Name), stored.Get(field.Name)
		if before == now {
			continue
		}
		f.Changes = append(f.Changes, change{field.Label, field.say(before), field.say(now)})
		if f.Get(field.Name) == before {
			f.values.Set(field.Name, now)
		}
	}
	f.values.Set("seen", stored.Encode())
}

func (f field) say(value string) string {
	switch {
	case f.Kind == "checkbox":
		return cmp.Or(value, "off")
	case value == "", f.Kind == "money", f.Kind == "number":
		return cmp.Or(value, "empty")
	}
	return "“" + value + "”"
}

// Fill adds the form, with the stored values unless it has come back refused.
func (e editing) Fill(f *form) editing {
	if !f.Sent() {
		f.values = url.Values{"seen": {e.stored.Encode()}}
		for name := range e.stored {
			f.values.Set(name, e.stored.Get(name))
		}
	}
	e.Form = f
	return e
}

// Action is where the form goes.
func (e editing) Action() string {
	if e.Key == "" {
		return home + "/new/" + e.Section
	}
	return rowPath(e.Section, e.Key)
}

func rowPath(section, key string) string { return home + "/" + section + "/" + url.PathEscape(key) }

// checkbox is a checkbox's value.
func checkbox(checked bool) string {
	if checked {
		return "on"
	}
	return ""
}

// optional writes a value that may be absent.
func optional[T any](value *T, write func(T) string) string {
	if value == nil {
		return ""
	}
	return write(*value)
}
