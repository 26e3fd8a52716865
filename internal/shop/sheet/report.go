package sheet

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/oncecart/oncecart/internal/platform/fault"
)

const (
	// More than this is one mistake repeated, so reading stops and the answer comes sooner.
	maxProblems = 50
	// Enough to recognise the kind of row, and still one screen.
	maxExamples = 20
	// Enough of a cell to find it again.
	maxQuoted = 40
)

// Remark is one thing that was done to some rows, or to the file if Count is 0.
type Remark struct {
	Reason   string    `json:"reason"`
	Count    int       `json:"count"`
	Examples []Example `json:"examples"` // the first few
}

// Example names a row by its SKU, or failing that by its name.
type Example struct {
	Row  int    `json:"row"`
	Name string `json:"name"`
}

// Remarks has one entry a reason.
type Remarks []Remark

// Rows counts the rows remarked on.
func (r *Remarks) Rows() (total int) {
	for _, remark := range *r {
		total += remark.Count
	}
	return total
}

func (r *Remarks) addForFile(reason string) {
	*r = append(*r, Remark{Reason: reason, Examples: []Example{}})
}

func (r *Remarks) add(reason string, row int, name string) {
	at := slices.IndexFunc(*r, func(remark Remark) bool { return remark.Reason == reason })
	if at < 0 {
		at = len(*r)
		r.addForFile(reason)
	}
	remark := &(*r)[at]
	if remark.Count++; remark.Count <= maxExamples {
		remark.Examples = append(remark.Examples, Example{Row: row, Name: printable(name)})
	}
}

// problem is what is wrong with one cell, or with a whole row if column is empty.
type problem struct {
	row             int
	column, message string
}

func (p *problem) Error() string { return p.place() + " " + p.message }

func (p *problem) place() string {
	if p.column == "" {
		return fmt.Sprintf("row %d", p.row)
	}
	return fmt.Sprintf("row %d, %s", p.row, p.column)
}

type problems []problem

func (p problems) full() bool { return len(p) >= maxProblems }

func (p problems) err() error {
	slices.SortStableFunc(p, func(a, b problem) int { return cmp.Compare(a.row, b.row) })
	count := "1 problem"
	if p.full() {
		count = fmt.Sprintf("%d problems or more", maxProblems)
	} else if len(p) > 1 {
		count = fmt.Sprintf("%d problems", len(p))
	}
	refusal := fault.New(fault.ValidationFailed, "Nothing was imported. The file has %s, starting at %s: %s.", count, p[0].place(), p[0].message)
	for _, one := range p[:min(len(p), maxProblems)] {
		refusal.Fields = append(refusal.Fields, fault.FieldError{Field: one.place(), Message: one.message})
	}
	return refusal
}

func (r *reader) wrong(row int, c column, format string, args ...any) {
	r.problems = append(r.problems, problem{row, r.header.title(c), fmt.Sprintf(format, args...)})
}

// refuse turns down the file as a whole.
func refuse(format string, args ...any) error {
	why := fmt.Sprintf(format, args...)
	refusal := fault.New(fault.ValidationFailed, "Nothing was imported. The file %s.", why)
	refusal.Fields = []fault.FieldError{{Field: "file", Message: why}}
	return refusal
}

func quote(cell string) string { return strconv.Quote(shorten(cell, maxQuoted)) }

// printable makes a cell safe to show on a terminal.
func printable(cell string) string {
	return strings.Map(func(r rune) rune {
		if strconv.IsGraphic(r) {
			return r
		}
		return ' '
	}, shorten(cell, 2*maxQuoted))
}

// shorten cuts text to limit characters, the last of them an ellipsis.
func shorten(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	if letters := []rune(text); len(letters) > limit {
		return string(letters[:limit-1]) + "…"
	}
	return text
}
