package sheet

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/oncecart/oncecart/internal/platform/fault"
)

// The header must start and end within this much of the file.
const headBytes = 64 << 10

// ErrTooLarge refuses a file of more than MaxBytes.
var ErrTooLarge = fault.New(fault.BodyTooLarge, "Nothing was imported. The file is larger than %d MiB: split it.", MaxBytes>>20)

// What people upload in place of CSV, by its first bytes.
var otherKinds = map[string]string{
	"PK\x03\x04":       "an Excel, Numbers or OpenDocument workbook or a ZIP archive",
	"\xd0\xcf\x11\xe0": "an Excel workbook",
	"%PDF-":            "a PDF",
	"\x1f\x8b":         "a gzip archive",
	"<?xml":            "XML",
}

// openText returns the file with UTF-16 decoded and any byte order mark removed.
func openText(file io.Reader) (*bufio.Reader, error) {
	raw := bufio.NewReaderSize(&capped{file: file}, headBytes)
	head, err := peek(raw)
	if err != nil {
		return nil, err
	}
	for magic, kind := range otherKinds {
		if bytes.HasPrefix(head, []byte(magic)) {
			return nil, refuse("is %s, not CSV: save the sheet as CSV", kind)
		}
	}
	order := unicode.LittleEndian
	switch {
	case bytes.HasPrefix(head, []byte("\ufeff")):
		_, err := raw.Discard(len("\ufeff"))
		return raw, err
	case len(head) < 2:
		return raw, nil
	case head[0] == 0 || string(head[:2]) == "\xfe\xff":
		order = unicode.BigEndian
	case head[1] != 0 && string(head[:2]) != "\xff\xfe":
		return raw, nil
	}
	return bufio.NewReaderSize(unicode.UTF16(order, unicode.UseBOM).NewDecoder().Reader(raw), headBytes), nil
}

func peek(text *bufio.Reader) ([]byte, error) {
	head, err := text.Peek(headBytes)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return head, err
}

// capped fails past MaxBytes, where io.LimitReader would pass half a file off as the whole.
type capped struct {
	file io.Reader
	read int
}

func (c *capped) Read(p []byte) (int, error) {
	n, err := c.file.Read(p)
	if c.read += n; c.read > MaxBytes {
		return 0, ErrTooLarge
	}
	return n, err
}

// charset tells UTF-8 from Windows-1252 row by row, since the first accent may
// come long after the head of the file. It remembers the first row of each.
type charset struct{ utf8Row, windowsRow int }

// decode turns the cells of a row into UTF-8.
func (c *charset) decode(row int, cells []string) error {
	accented, valid := false, true
	for _, cell := range cells {
		accented = accented || longestNonASCIIRun(cell) > 0
		valid = valid && utf8.ValidString(cell)
	}
	switch {
	case !accented:
		return nil
	case valid && c.utf8Row == 0:
		c.utf8Row = row
	case !valid && c.windowsRow == 0:
		c.windowsRow = row
	}
	if c.utf8Row > 0 && c.windowsRow > 0 {
		return refuse("mixes encodings: row %d is UTF-8 and row %d is not. Save it as CSV UTF-8", c.utf8Row, c.windowsRow)
	}
	if valid {
		return nil
	}
	for i, cell := range cells {
		text, err := charmap.Windows1252.NewDecoder().String(cell)
		if err != nil || strings.ContainsRune(text, utf8.RuneError) || longestNonASCIIRun(cell) > maxAccentsInARow {
			return refuse("is neither UTF-8, UTF-16 nor Windows-1252 in row %d: save it as CSV UTF-8", row)
		}
		cells[i] = text
	}
	return nil
}

// Western words have few accents in a row, even with a curly quote beside them.
// Cyrillic, Greek or Japanese in an old code page has nothing else.
const maxAccentsInARow = 4

func longestNonASCIIRun(text string) (longest int) {
	run := 0
	for i := range len(text) {
		if run++; text[i] < utf8.RuneSelf {
			run = 0
		}
		longest = max(longest, run)
	}
	return longest
}
