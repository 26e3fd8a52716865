package sheet

import (
	"bufio"
	"errors"
	"io"
)

const (
	// Far above any real row, page-builder HTML included. Past it, a quote was left open.
	maxRowBytes = 1 << 20
	// The widest sheet that Excel can hold.
	maxCells = 16_384
)

// splitter cuts text into rows and cells.
//
// encoding/csv offers two modes, and neither will do: the strict one refuses
// 12" pizza, and the lazy one lets an unclosed quote swallow the rows after it.
// Here a quote is special only at the start of a cell, and must then be closed.
type splitter struct {
	text      *bufio.Reader
	delimiter byte
	row       int // empty rows count, and a line break inside a cell does not
	rowBytes  int
	cell      []byte
}

// next returns the cells of the next row, or io.EOF.
func (s *splitter) next() (cells []string, err error) {
	if _, err := s.text.Peek(1); err != nil {
		return nil, err
	}
	s.row, s.rowBytes = s.row+1, 0
	for len(cells) < maxCells {
		end, err := s.readCell()
		if err != nil && !errors.Is(err, io.EOF) {
			return nil, err
		}
		cells = append(cells, string(s.cell))
		if end != s.delimiter {
			return cells, nil
		}
	}
	return nil, refuse("has more than %d cells in row %d", maxCells, s.row)
}

// readCell fills s.cell, and returns the delimiter or line break that ended it.
func (s *splitter) readCell() (byte, error) {
	s.cell = s.cell[:0]
	closed := false
	for {
		b, err := s.readByte()
		switch {
		case err != nil || b == s.delimiter || b == '\n':
			return b, err
		case b == ' ' && (closed || len(s.cell) == 0):
		case closed:
			return 0, refuse(`has text after a closing quote in row %d: close every quoted cell, and write a quote inside one as ""`, s.row)
		case b == '"' && len(s.cell) == 0:
			if err := s.readQuoted(); err != nil {
				return 0, err
			}
			closed = true
		default:
			s.cell = append(s.cell, b)
		}
	}
}

func (s *splitter) readQuoted() error {
	for {
		b, err := s.readByte()
		if errors.Is(err, io.EOF) {
			return refuse("has a quote in row %d that is never closed", s.row)
		}
		if err != nil {
			return err
		}
		if b == '"' {
			if doubled, err := s.skip('"'); !doubled {
				return err
			}
		}
		s.cell = append(s.cell, b)
	}
}

// readByte returns every kind of line break as '\n'.
func (s *splitter) readByte() (byte, error) {
	b, err := s.text.ReadByte()
	s.rowBytes++
	switch {
	case err != nil:
		return 0, err
	case s.rowBytes > maxRowBytes:
		return 0, refuse("has more than 1 MiB in row %d: look for a quote that is never closed", s.row)
	case b == 0:
		return 0, refuse("is not text: row %d has a NUL byte. Save it as CSV UTF-8", s.row)
	case b == '\r':
		_, err := s.skip('\n')
		return '\n', err
	}
	return b, nil
}

// skip reads past the next byte if it is the wanted one.
func (s *splitter) skip(wanted byte) (bool, error) {
	b, err := s.text.ReadByte()
	switch {
	case errors.Is(err, io.EOF):
		return false, nil
	case err != nil:
		return false, err
	case b != wanted:
		return false, s.text.UnreadByte()
	}
	return true, nil
}
