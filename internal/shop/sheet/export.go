package sheet

import (
	"cmp"
	"slices"
	"strings"

	"golang.org/x/net/html"
)

// What the exports of other shops have in common: variants, and HTML.

const (
	colOption1 column = "option1"
	colOption2 column = "option2"
	colOption3 column = "option3"
)

// options lists what sets a variant apart, such as "Blue, Large".
func options(row row) string {
	var values []string
	for _, c := range []column{colOption1, colOption2, colOption3} {
		// "Default Title" is Shopify's way to say that there is no choice.
		if value := row.get(c); value != "" && !strings.EqualFold(value, "Default Title") {
			values = append(values, value)
		}
	}
	return strings.Join(values, ", ")
}

func variantName(name, options string) string {
	if name == "" || options == "" {
		return name
	}
	return name + " - " + options
}

// describe turns an export's HTML into a description that fits. The other shop
// had no such limit, so refusing would leave the merchant to edit each by hand.
func (r *reader) describe(row row, markup string) string {
	text := plainText(markup)
	short := shorten(text, r.rules.MaxDescription)
	if short != text {
		r.Notes.add("Its description was cut to fit", row.number, cmp.Or(row.sku(), row.get(colName)))
	}
	return short
}

var (
	paragraphTags = strings.Fields("p div ul ol table blockquote h1 h2 h3 h4 h5 h6 hr")
	unseenTags    = strings.Fields("script style iframe noscript title")
)

// plainText keeps the words, paragraphs and list items of some HTML.
func plainText(markup string) string {
	if !strings.ContainsAny(markup, "<&") {
		return strings.Join(strings.Fields(markup), " ")
	}
	var text strings.Builder
	tokens := html.NewTokenizer(strings.NewReader(markup))
	unseen := false
	for kind := tokens.Next(); kind != html.ErrorToken; kind = tokens.Next() {
		if kind == html.TextToken {
			if !unseen {
				text.WriteString(strings.ReplaceAll(string(tokens.Text()), "\n", " "))
			}
			continue
		}
		tag, _ := tokens.TagName()
		opens := kind != html.EndTagToken
		unseen = opens && slices.Contains(unseenTags, string(tag))
		text.WriteString(spacing(string(tag), opens))
	}
	return tidy(text.String())
}

func spacing(tag string, opens bool) string {
	switch {
	case slices.Contains(paragraphTags, tag):
		return "\n\n"
	case !opens:
		return ""
	case tag == "li":
		return "\n• "
	case tag == "br" || tag == "tr":
		return "\n"
	case tag == "td" || tag == "th":
		return " "
	}
	return ""
}

// tidy leaves one space between words, and at most one empty line between paragraphs.
func tidy(text string) string {
	var tidied strings.Builder
	gap := ""
	for line := range strings.Lines(text) {
		line = strings.Join(strings.Fields(line), " ")
		switch {
		case line == "•": // an item whose text is in a paragraph of its own
			tidied.WriteString(gap + "• ")
			gap = ""
		case line != "":
			tidied.WriteString(gap + line)
			gap = "\n"
		case gap != "":
			gap = "\n\n"
		}
	}
	return strings.TrimSpace(tidied.String())
}
