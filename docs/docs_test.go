// Package docs_test keeps the README and the docs true to the source.
//
// A block of Go, SQL or JavaScript opens with a comment. That is either the path
// of the file that it is quoted from, or starts with "Example". A quotation is
// whole lines, at any indentation, and a line of "..." skips some.
package docs_test

import (
	"io/fs"
	"os"
	"path"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheDocsMatchTheSource(t *testing.T) {
	t.Parallel()
	tree, err := readTree(os.DirFS(".."))
	require.NoError(t, err)
	pages := []string{"README.md"}
	require.NoError(t, fs.WalkDir(tree, "docs", func(name string, _ fs.DirEntry, err error) error {
		if path.Ext(name) == ".md" {
			pages = append(pages, name)
		}
		return err
	}))
	require.Contains(t, pages, "docs/guide/README.md")

	for _, name := range pages {
		for _, problem := range tree.check(name) {
			t.Errorf("%s: %s", name, problem)
		}
	}
}

func TestEachKindOfDriftIsNoticed(t *testing.T) {
	t.Parallel()
	code := func(language string, lines ...string) string {
		return "```" + language + "\n" + strings.Join(lines, "\n") + "\n```"
	}
	const from = "-- internal/pay.go"
	for _, page := range []struct{ text, problem string }{
		{"[a](other.md#the-intx-rule) [b](other.md#twice-1) [c](../internal) [d](https://example.com/x)", ""},
		{"[a](gone.md)", "gone.md"},
		{"![a](gone.png)", "gone.png"},
		{`<img src="gone.png">`, "gone.png"},
		{"| a |\n|---|\n| [a](gone.md) |", "gone.md"},
		{"[a](other.md#gone)", "#gone"},
		{"# Here\n[a](#here) [b](#gone)", "#gone"},

		{code("sql", from, "UPDATE wallets", "  SET balance = 0", "WHERE id = $1"), ""},
		{code("sql", from, "UPDATE wallets", "...", "WHERE id = $1"), ""},
		{code("sql", from, "UPDATE wallets", "WHERE id = $1"), "does not have"},
		{code("sql", from, "WHERE id = $1", "...", "UPDATE wallets"), "does not have"},
		{code("sql", from, "SET balance"), "does not have"},
		{code("sql", from), "does not have"},
		{code("sql", "-- internal/gone.go", "SELECT 1"), "must open with"},
		{code("go", "pay()"), "must open with"},
		{code("js", "pay()"), "must open with"},
		{code("go", "// Example: a test", "func TestNew() {}"), ""},

		{"`TestPay`, `make run`, and [lab](http://127.0.0.1:8080/lab#double-click). We make sure.", ""},
		{"`TestPayTwice`", "TestPayTwice"},
		{code("sh", "go test -run TestGone"), "TestGone"},
		{"`make gone`", "make gone"},
		{code("sh", "cd shop && make gone"), "make gone"},
		{"[lab](http://127.0.0.1:8080/lab#gone)", "lab#gone"},
	} {
		tree, err := readTree(fstest.MapFS{
			"Makefile":             {Data: []byte("run: build\n")},
			"docs/page.md":         {Data: []byte(page.text)},
			"docs/other.md":        {Data: []byte("# The `InTx` rule!\n## Twice\n## Twice")},
			"internal/pay.go":      {Data: []byte("exec(`UPDATE wallets\n\t\tSET balance = 0\n\t\tWHERE id = $1`, id)")},
			"internal/pay_test.go": {Data: []byte("func TestPay(t *testing.T) {}")},

			"internal/dev/lab/experiment_click.go": {Data: []byte(`name: "double-click",`)},
		})
		require.NoError(t, err)

		problems := tree.check("docs/page.md")

		if page.problem == "" {
			assert.Empty(t, problems, page.text)
		} else if assert.Len(t, problems, 1, page.text) {
			assert.ErrorContains(t, problems[0], page.problem)
		}
	}
}
