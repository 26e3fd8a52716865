package email

import (
	"embed"
	"errors"
	html "html/template"
	"strings"
	text "text/template"
)

// Letterhead is what makes the mail one shop's own. The colours are CSS hex.
type Letterhead struct{ Shop, Color, Ink string }

// Letter is what a mail says. Every kind of mail has this one shape.
type Letter struct {
	Letterhead
	Subject string
	Heading string
	Intro   string
	Items   []Row
	// Sums stand under the items, and the last one is stressed.
	Sums  []Row
	Notes []Note
	Link  string
}

// Row is a label with an amount, which may be empty.
type Row struct{ Label, Amount string }

// Note is a titled block such as an address. Empty lines are left out.
type Note struct {
	Title string
	Lines []string
}

// IsLast reports whether the sum at index i is the stressed one.
func (l Letter) IsLast(i int) bool { return i == len(l.Sums)-1 }

var (
	//go:embed letter.txt letter.html
	files embed.FS

	asText = text.Must(text.New("letter.txt").Funcs(text.FuncMap{"line": oneLine}).ParseFS(files, "letter.txt"))
	asHTML = html.Must(html.ParseFS(files, "letter.html"))
)

// oneLine keeps what somebody typed from starting a line of its own.
func oneLine(typed string) string { return strings.Join(strings.Fields(typed), " ") }

// Render lays the letter out, as text and as HTML.
func (l Letter) Render(e Email) (Message, error) {
	var plain, rich strings.Builder
	err := errors.Join(asText.Execute(&plain, l), asHTML.Execute(&rich, l))
	return Message{
		ID: e.ID, Date: e.CreatedAt, To: e.Recipient, Subject: oneLine(l.Subject), Text: plain.String(), HTML: rich.String(),
	}, err
}
