// Package audit checks the rules that span tables, which no constraint can.
//
// Each rule is a file in rules/: a query for the rows that break it. All of them
// read one snapshot, so a live shop's half-finished work is never mistaken for damage.
package audit

import (
	"context"
	"embed"
	"fmt"
	"io/fs"
	"strings"
	"time"

	"gorm.io/gorm"

	"github.com/oncecart/oncecart/internal/platform/database"
)

//go:embed rules/*.sql
var rules embed.FS

const (
	// Past this many it is one cause, and more rows would only hide the other rules.
	maxPerRule = 100
	// The rules read whole tables.
	timeLimit = 10 * time.Minute
)

// Result is what an audit found.
type Result struct {
	OK         bool        `json:"ok"`
	Violations []Violation `json:"violations"`
}

// Violation is one row that breaks one rule.
type Violation struct {
	Rule string `json:"rule"`
	// Subject names the row, as in "order 0198…".
	Subject string `json:"subject"`
	Detail  string `json:"detail"`
}

// Rules lists the rules by name.
func Rules() []string {
	files, _ := fs.ReadDir(rules, "rules") // embedded, so it is there
	names := make([]string, len(files))
	for i, file := range files {
		names[i] = strings.TrimSuffix(file.Name(), ".sql")
	}
	return names
}

// Run checks every rule.
func Run(ctx context.Context, db *database.DB) (Result, error) {
	ctx, cancel := context.WithTimeout(ctx, timeLimit)
	defer cancel()
	violations := []Violation{}
	err := db.InSnapshot(ctx, func(q *gorm.DB) error {
		for _, rule := range Rules() {
			query, _ := rules.ReadFile("rules/" + rule + ".sql")
			found, err := database.All[Violation](q,
				"SELECT $1::text AS rule, * FROM ("+string(query)+") broken (subject, detail) LIMIT $2", rule, maxPerRule)
			if err != nil {
				return fmt.Errorf("audit rule %s: %w", rule, err)
			}
			violations = append(violations, found...)
		}
		return nil
	})
	return Result{OK: err == nil && len(violations) == 0, Violations: violations}, err
}
