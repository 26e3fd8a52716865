package lab

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"slices"
	"strings"

	"github.com/oncecart/oncecart/internal"
)

// Quote is one declaration with its comment, cut from the source of this binary.
type Quote struct {
	File string `json:"file"`
	Line int    `json:"line"`
	Name string `json:"name"`
	Code string `json:"code"`
}

// Code is what an experiment runs.
type Code struct {
	Naive []Quote `json:"naive"`
	Real  []Quote `json:"real"`
	Story []Quote `json:"story"`
}

// code takes the naive side and the story from the experiment's own file, where
// the names of the naive functions start with "naive".
func (e *experiment) code() (code Code, err error) {
	own, err := declarations("dev/lab/experiment_" + strings.ReplaceAll(e.name, "-", "_") + ".go")
	if err != nil {
		return code, err
	}
	for _, quote := range own[1:] { // the first is the experiment's description
		if strings.HasPrefix(quote.Name, "naive") {
			code.Naive = append(code.Naive, quote)
		} else {
			code.Story = append(code.Story, quote)
		}
	}

	for _, wanted := range e.quotes {
		file, name, _ := strings.Cut(wanted, " ")
		found, err := declarations(file)
		if err != nil {
			return code, err
		}
		i := slices.IndexFunc(found, func(quote Quote) bool { return quote.Name == name })
		if i < 0 {
			return code, fmt.Errorf("%s quotes %s, which %s does not declare", e.name, name, file)
		}
		code.Real = append(code.Real, found[i])
	}
	return code, nil
}

// declarations cuts a file into its functions and variables.
func declarations(file string) (quotes []Quote, err error) {
	source, err := internal.Source.ReadFile(file)
	if err != nil {
		return nil, err
	}
	positions := token.NewFileSet()
	parsed, err := parser.ParseFile(positions, file, source, parser.ParseComments|parser.SkipObjectResolution)
	if err != nil {
		return nil, err
	}
	for _, declaration := range parsed.Decls {
		name, comment := nameOf(declaration)
		if name == "" {
			continue
		}
		start, end := positions.Position(declaration.Pos()), positions.Position(declaration.End())
		if comment != nil {
			start = positions.Position(comment.Pos())
		}
		quotes = append(quotes, Quote{File: "internal/" + file, Line: start.Line, Name: name, Code: string(source[start.Offset:end.Offset])})
	}
	return quotes, nil
}

func nameOf(declaration ast.Decl) (string, *ast.CommentGroup) {
	switch d := declaration.(type) {
	case *ast.FuncDecl:
		return d.Name.Name, d.Doc
	case *ast.GenDecl:
		if value, ok := d.Specs[0].(*ast.ValueSpec); ok {
			return value.Names[0].Name, d.Doc
		}
	}
	return "", nil
}
