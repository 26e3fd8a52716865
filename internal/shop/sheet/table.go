package sheet

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/oncecart/oncecart/internal/platform/money"
)

// table yields the rows under a file's header.
type table struct {
	header  header
	split   splitter
	charset charset
	rows    int
	width   int // of the header or the first row, whichever is wider
}

func openTable(file io.Reader, currency money.Currency) (*table, error) {
	text, err := openText(file)
	if err != nil {
		return nil, err
	}
	head, err := peek(text)
	if err != nil {
		return nil, err
	}
	h, err := findHeader(head, currency)
	if err != nil {
		return nil, err
	}
	t := &table{header: h, split: splitter{text: text, delimiter: h.delimiter, row: h.row}}
	if _, err := text.Discard(h.end); err != nil {
		return nil, err
	}
	return t, t.charset.decode(h.row, h.cells)
}

// next returns the next row that holds anything, or io.EOF. After a *problem, reading can go on.
func (t *table) next() (row, error) {
	for {
		cells, err := t.split.next()
		if err == nil {
			err = t.charset.decode(t.split.row, cells)
		}
		if err != nil {
			return row{}, err
		}
		sameTitle := func(a, b string) bool { return clean(a) == clean(b) }
		if !slices.ContainsFunc(cells, filled) || slices.EqualFunc(cells, t.header.cells, sameTitle) {
			continue // empty, or the header again where two files were joined
		}
		if t.rows++; t.rows > MaxRows {
			return row{}, refuse("has more than %d rows: split it", MaxRows)
		}
		return row{number: t.split.row, cells: cells, header: &t.header}, t.checkWidth(cells)
	}
}

// checkWidth catches a delimiter in an unquoted cell, which shifts the rest of
// the row: a price of 12,50 would become a price of 12 and a stock of 50.
func (t *table) checkWidth(cells []string) error {
	titled := len(t.header.cells)
	if t.rows == 1 {
		t.width = max(titled, len(cells))
	}
	if len(cells) <= titled || (len(cells) <= t.width && !slices.ContainsFunc(cells[titled:], filled)) {
		return nil
	}
	return &problem{row: t.split.row, message: fmt.Sprintf(
		"has %d cells and the header has %d: put quotes around a cell that contains %q", len(cells), titled, t.header.delimiter)}
}

// remark says what was assumed about the file, so that a preview can be checked against it.
func (t *table) remark(notes *Remarks) {
	if t.charset.windowsRow > 0 {
		notes.addForFile("Read as Windows-1252. If accents look wrong, save the file as CSV UTF-8")
	}
	if unused := t.header.unused(); len(unused) > 0 && t.header.format == &plainFormat {
		notes.addForFile("Columns not read: " + strings.Join(unused, ", "))
	}
}

// row is one row under the header. Cells missing from its end are empty.
type row struct {
	number int
	cells  []string
	header *header
}

func (r row) get(c column) string {
	if at, ok := r.header.at[c]; ok && at < len(r.cells) {
		return unescape(clean(r.cells[at]))
	}
	return ""
}

// given returns value if the file has one of the columns, and nil otherwise.
func (r row) given(value string, columns ...column) *string {
	if slices.ContainsFunc(columns, r.header.has) {
		return &value
	}
	return nil
}

// sku drops the apostrophe that keeps a spreadsheet from reading 007 as 7.
func (r row) sku() string {
	sku := r.get(colSKU)
	if len(sku) > 1 && sku[0] == '\'' && isDigit(rune(sku[1])) {
		return sku[1:]
	}
	return sku
}

func filled(cell string) bool { return clean(cell) != "" }

// clean trims what cannot be seen, and spells each accent one way.
func clean(cell string) string {
	const invisible = "\u200b\u200e\u200f\u2060\ufeff\x1a"
	return norm.NFC.String(strings.TrimFunc(cell, func(r rune) bool {
		return unicode.IsSpace(r) || strings.ContainsRune(invisible, r)
	}))
}

// unescape undoes the two ways in which exports keep a cell from becoming a formula or a number.
func unescape(cell string) string {
	switch {
	case len(cell) > 1 && cell[0] == '\'' && strings.ContainsAny(cell[1:2], "=+-@"):
		return cell[1:]
	case len(cell) > 2 && strings.HasPrefix(cell, `="`) && strings.HasSuffix(cell, `"`):
		return clean(cell[2 : len(cell)-1])
	}
	return cell
}

// yes reads a yes-or-no cell. An empty one is nil.
func (r *reader) yes(row row, c column) *bool {
	switch cell := row.get(c); strings.ToLower(cell) {
	case "":
	case "1", "1.0", "true", "t", "yes", "y", "x", "on", "active", "wahr", "ja", "vrai", "oui", "verdadero", "sí":
		return new(true)
	case "0", "0.0", "false", "f", "no", "n", "off", "inactive", "falsch", "nein", "faux", "non", "falso":
		return new(false)
	default:
		r.wrong(row.number, c, "%s is neither true nor false", quote(cell))
	}
	return nil
}
