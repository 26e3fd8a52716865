package docs_test

import (
	"fmt"
	"io/fs"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"
)

// A kind of name that a page may mention: how it does, and which files declare one how.
var kinds = []struct{ mention, file, declaration *regexp.Regexp }{
	{re(`\b((?:Test|Fuzz|Benchmark)[A-Z]\w+)`), re(`_test\.go$`), re(`(?m)^func (\w+)\(`)},
	{re(`/lab#([a-z-]+)`), re(`^internal/dev/lab/experiment_`), re(`\bname: +"([a-z-]+)"`)},
	{re(`(?m)(?:^|&& |\$ )make ([a-z][a-z-]*)`), re(`^Makefile$`), re(`(?m)^([a-z-]+):`)},
}

var (
	re = regexp.MustCompile

	quotedLanguages = []string{"go", "sql", "js", "javascript"}
	htmlLink        = re(`\b(?:src|href)="([^"]+)"`)
	notInAnchor     = re(`[^\pL\pN_ -]`)
)

// tree is a repository, and for each of kinds the names that it declares.
type tree struct {
	fs.FS
	declared [][]string
}

func readTree(files fs.FS) (tree, error) {
	t := tree{files, make([][]string, len(kinds))}
	err := fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.IsDir() && name != "." && strings.HasPrefix(entry.Name(), ".") {
			return fs.SkipDir
		}
		for i, kind := range kinds {
			if !kind.file.MatchString(name) {
				continue
			}
			source, err := fs.ReadFile(files, name)
			if err != nil {
				return err
			}
			for _, match := range kind.declaration.FindAllStringSubmatch(string(source), -1) {
				t.declared[i] = append(t.declared[i], match[1])
			}
		}
		return nil
	})
	return t, err
}

// check returns what is wrong with one page.
func (t tree) check(name string) (problems []error) {
	p, err := t.readPage(name)
	if err != nil {
		return []error{err}
	}
	for _, link := range p.links {
		problems = append(problems, t.checkLink(name, link))
	}
	for _, block := range p.quotations {
		problems = append(problems, t.checkQuotation(block))
	}
	mentions := strings.Join(slices.Concat(p.code, p.links), "\n")
	for i, kind := range kinds {
		for _, match := range kind.mention.FindAllStringSubmatch(mentions, -1) {
			if !slices.Contains(t.declared[i], match[1]) {
				problems = append(problems, fmt.Errorf("%s does not exist", match[0]))
			}
		}
	}
	return slices.DeleteFunc(problems, func(err error) bool { return err == nil })
}

func (t tree) checkLink(from, link string) error {
	to, err := url.Parse(link)
	if err != nil || to.Scheme != "" {
		return err
	}
	target := from
	if to.Path != "" {
		target = path.Join(path.Dir(from), to.Path)
	}
	if _, err := fs.Stat(t, target); err != nil {
		return fmt.Errorf("the link to %s leads nowhere", link)
	}
	if to.Fragment == "" {
		return nil
	}
	if p, err := t.readPage(target); err != nil || !slices.Contains(p.anchors, to.Fragment) {
		return fmt.Errorf("the link to %s names no heading", link)
	}
	return nil
}

func (t tree) checkQuotation(block string) error {
	first, quotation, _ := strings.Cut(block, "\n")
	mark := strings.TrimSpace(strings.TrimLeft(first, "/-"))
	if strings.HasPrefix(mark, "Example") {
		return nil
	}
	source, err := fs.ReadFile(t, mark)
	if err != nil {
		return fmt.Errorf(`the block at %q must open with a comment: its source file's path, or "Example"`, first)
	}
	rest := bareLines(string(source))
	for part := range strings.SplitSeq(bareLines(quotation), "\n...\n") {
		part = strings.Trim(part, "\n")
		_, after, found := strings.Cut(rest, "\n"+part+"\n")
		if !found {
			return fmt.Errorf("%s does not have these lines:\n%s", mark, part)
		}
		rest = "\n" + after
	}
	return nil
}

// bareLines drops spacing and empty lines. A backtick ends a line too, as it ends SQL in Go.
func bareLines(source string) string {
	lines := []string{""}
	for line := range strings.Lines(strings.ReplaceAll(source, "`", "\n")) {
		if words := strings.Fields(line); len(words) > 0 {
			lines = append(lines, strings.Join(words, " "))
		}
	}
	return strings.Join(lines, "\n") + "\n"
}

// page is what can be checked of a Markdown file.
type page struct {
	links, anchors []string
	quotations     []string // the blocks in one of quotedLanguages
	code           []string // all other code, in blocks and in sentences
}

func (t tree) readPage(name string) (p page, err error) {
	source, err := fs.ReadFile(t, name)
	if err != nil {
		return p, err
	}
	for _, match := range htmlLink.FindAllSubmatch(source, -1) {
		p.links = append(p.links, string(match[1]))
	}
	document := goldmark.New(goldmark.WithExtensions(extension.GFM)).Parser().Parse(text.NewReader(source))
	err = ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if entering {
			p.add(node, source)
		}
		return ast.WalkContinue, nil
	})
	return p, err
}

func (p *page) add(node ast.Node, source []byte) {
	switch node := node.(type) {
	case *ast.Link:
		p.links = append(p.links, string(node.Destination))
	case *ast.Image:
		p.links = append(p.links, string(node.Destination))
	case *ast.AutoLink:
		p.code = append(p.code, string(node.URL(source)))
	case *ast.Heading:
		p.addAnchor(words(node, source))
	case *ast.CodeSpan:
		p.code = append(p.code, words(node, source))
	case *ast.FencedCodeBlock:
		if block := string(node.Lines().Value(source)); slices.Contains(quotedLanguages, string(node.Language(source))) {
			p.quotations = append(p.quotations, block)
		} else {
			p.code = append(p.code, block)
		}
	}
}

// addAnchor names a heading as GitHub does.
func (p *page) addAnchor(heading string) {
	plain := strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(heading), ""), " ", "-")
	anchor := plain
	for n := 1; slices.Contains(p.anchors, anchor); n++ {
		anchor = fmt.Sprintf("%s-%d", plain, n)
	}
	p.anchors = append(p.anchors, anchor)
}

// words is a node's text, without its markup.
func words(node ast.Node, source []byte) string {
	if leaf, ok := node.(*ast.Text); ok {
		return string(leaf.Value(source))
	}
	var all strings.Builder
	for child := node.FirstChild(); child != nil; child = child.NextSibling() {
		all.WriteString(words(child, source))
	}
	return all.String()
}
