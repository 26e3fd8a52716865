package sheet

import (
	"bufio"
	"bytes"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/width"

	"github.com/oncecart/oncecart/internal/platform/money"
)

// column is what a column means, whatever a format calls it.
type column string

// The columns that are fields of a product. A format may have more of its own.
const (
	colSKU         column = "sku"
	colName        column = "name"
	colPrice       column = "price"
	colStock       column = "stock"
	colDescription column = "description"
	colImage       column = "image_url"
	colActive      column = "active"
)

// format is one layout of columns.
type format struct {
	name string
	// titles lists what each column may be called, the usual name first.
	titles   map[column][]string
	required []column
	// mark is the column that gives the format away.
	mark  column
	start func(*reader) rows
}

// rows turns the rows of one format into drafts.
type rows interface {
	add(row)
	finish()
}

// header says where a file keeps each column.
type header struct {
	format    *format
	cells     []string
	at        map[column]int
	repeated  string // the title of a column that is there twice
	delimiter byte
	row       int
	end       int // the offset of the first byte after it
}

// Room for a title, a date and some notes above the header.
const maxHeaderRow = 50

// findHeader tries each early line with each delimiter. The first that has all
// the columns of a format wins; failing that, the nearest miss is explained.
func findHeader(head []byte, currency money.Currency) (header, error) {
	if len(bytes.TrimSpace(head)) == 0 {
		return header{}, refuse("is empty")
	}
	var nearest header
	for row, end := 1, 0; row <= maxHeaderRow && end < len(head); row++ {
		line := firstLine(head[end:])
		end += len(line)
		for _, delimiter := range []byte(",;\t|") {
			split := splitter{text: bufio.NewReader(bytes.NewReader(line)), delimiter: delimiter}
			cells, err := split.next()
			if err != nil {
				continue // not a header, at least with this delimiter
			}
			h := readHeader(cells, currency)
			h.delimiter, h.row, h.end = delimiter, row, end
			if len(h.missing()) == 0 {
				return h, h.err()
			}
			if len(h.at) > len(nearest.at) {
				nearest = h
			}
		}
	}
	if len(nearest.at) < 2 {
		return header{}, refuse("is not a product CSV: none of its first %d rows is a header such as sku,name,price,stock, "+
			"or that of a WooCommerce or Shopify export in English", maxHeaderRow)
	}
	return header{}, nearest.err()
}

func firstLine(text []byte) []byte {
	end := bytes.IndexAny(text, "\r\n")
	if end < 0 {
		return text
	}
	if bytes.HasPrefix(text[end:], []byte("\r\n")) {
		end++
	}
	return text[:end+1]
}

// readHeader prefers an export that is complete, then a plain file that is,
// and then whichever format the line is most likely meant to be.
func readHeader(cells []string, currency money.Currency) header {
	keys := make([]string, len(cells))
	for i, cell := range cells {
		keys[i] = titleKey(cell)
		if sign, ok := strings.CutPrefix(keys[i], "price"); ok && slices.Contains(signsOf(currency), sign) {
			keys[i] = "price" // as in "Price (USD)"
		}
	}
	plain := plainFormat.match(cells, keys)
	for _, export := range []*format{&wooFormat, &shopifyFormat} {
		h := export.match(cells, keys)
		if h.has(export.mark) && (len(h.missing()) == 0 || len(plain.missing()) > 0) {
			return h
		}
	}
	return plain
}

func (f *format) match(cells, keys []string) header {
	h := header{format: f, cells: cells, at: map[column]int{}}
	for c, titles := range f.titles {
		for _, title := range titles {
			key := titleKey(title)
			if at := slices.Index(keys, key); at >= 0 {
				h.at[c] = at
				if slices.Contains(keys[at+1:], key) {
					h.repeated = max(h.repeated, title)
				}
				break
			}
		}
	}
	return h
}

// titleKey drops case, spaces and punctuation: "Image URL" is "image_url".
func titleKey(title string) string {
	return strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.Letter, unicode.Digit, unicode.Sc) {
			return unicode.ToLower(r)
		}
		return -1
	}, width.Fold.String(title))
}

func (h header) has(c column) bool {
	_, ok := h.at[c]
	return ok
}

// title is what this file calls a column.
func (h header) title(c column) string {
	if at, ok := h.at[c]; ok {
		return printable(clean(h.cells[at]))
	}
	return string(c)
}

func (h header) missing() (titles []string) {
	for _, c := range h.format.required {
		if !h.has(c) {
			titles = append(titles, quote(h.format.titles[c][0]))
		}
	}
	return titles
}

func (h header) err() error {
	if missing := h.missing(); len(missing) > 0 {
		return refuse("has no column %s in its header, row %d", strings.Join(missing, " and no column "), h.row)
	}
	if h.repeated != "" {
		return refuse("has the column %s twice in its header, row %d: remove one", quote(h.repeated), h.row)
	}
	return nil
}

// unused lists the titles of the columns that are not read.
func (h header) unused() (titles []string) {
	used := map[int]bool{}
	for _, at := range h.at {
		used[at] = true
	}
	for at, cell := range h.cells {
		if !used[at] && clean(cell) != "" && len(titles) < maxExamples {
			titles = append(titles, quote(clean(cell)))
		}
	}
	return titles
}
