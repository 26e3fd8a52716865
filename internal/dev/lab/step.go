package lab

import (
	"database/sql/driver"
	"fmt"
	"reflect"
	"regexp"
	"strings"

	"github.com/jackc/pgx/v5"
)

// Step is one entry of the time line.
type Step struct {
	// Actor is empty for a note.
	Actor  string `json:"actor"`
	Kind   string `json:"kind"`
	Text   string `json:"text"`
	Result string `json:"result"`
	Failed bool   `json:"failed"`
	// Guard marks a step in which the shop's safeguard is at work.
	Guard bool `json:"guard"`
	// Detail is the whole statement or request.
	Detail string `json:"detail"`
}

const (
	kindRequest  = "request"
	kindSQL      = "sql"
	kindCommit   = "commit"
	kindProvider = "provider"
	kindPause    = "pause"
	kindWait     = "wait"
	kindWake     = "wake"
	kindCrash    = "crash"
	kindReply    = "reply"
	kindLost     = "lost"
	kindNote     = "note"
)

// record adds a step, unless the actor is dead.
func (a *actor) record(step Step) *Step {
	step.Actor = a.name
	a.stage.changes++
	if !a.crashed {
		a.stage.steps = append(a.stage.steps, &step)
	}
	return &step
}

var (
	writes    = regexp.MustCompile(`(INSERT|DELETE) (?:INTO|FROM) (\w+)|(UPDATE) (\w+)\s+SET`)
	reads     = regexp.MustCompile(`(?:FROM|JOIN) "?(\w+)`)
	locks     = regexp.MustCompile(`FOR (NO KEY UPDATE|UPDATE|SHARE)`)
	innermost = regexp.MustCompile(`\([^()]*\)`)
	indent    = regexp.MustCompile(`(?m)^\t\t`)
)

func stepOf(query pgx.TraceQueryStartData) Step {
	sql := strings.TrimSpace(indent.ReplaceAllString(query.SQL, ""))
	if sql == "COMMIT" {
		return Step{Kind: kindCommit, Text: sql}
	}
	return Step{Kind: kindSQL, Text: headline(sql), Detail: sql + parameters(query.Args)}
}

// headline names a statement by its first write, or else by its main table.
func headline(sql string) string {
	if strings.HasPrefix(sql, "BEGIN") {
		return "BEGIN"
	}
	if write := writes.FindStringSubmatch(sql); write != nil {
		return write[1] + write[3] + " " + write[2] + write[4]
	}
	outer := sql
	for innermost.MatchString(outer) {
		outer = innermost.ReplaceAllString(outer, "")
	}
	for _, text := range []string{outer, sql} {
		if read := reads.FindStringSubmatch(text); read != nil {
			return strings.TrimSpace("SELECT " + read[1] + " " + locks.FindString(sql))
		}
	}
	return sql
}

// Enough for an id or an amount. A longer value is a document, which would bury the statement.
const longestValue = 48

func parameters(args []any) string {
	var values []string
	for _, arg := range args {
		if _, option := arg.(pgx.QueryResultFormatsByOID); !option {
			values = append(values, fmt.Sprintf("$%d = %s", len(values)+1, show(arg)))
		}
	}
	if values == nil {
		return ""
	}
	return "\n\n-- " + strings.Join(values, ", ")
}

func show(arg any) string {
	value := reflect.Indirect(reflect.ValueOf(arg))
	if !value.IsValid() {
		return "NULL"
	}
	if valuer, ok := arg.(driver.Valuer); ok {
		stored, _ := valuer.Value() // the statement itself reports a value that cannot be stored
		return show(stored)
	}
	if bytes, ok := arg.([]byte); ok {
		return counted(len(bytes), "byte")
	}
	if text := fmt.Sprint(value); len(text) <= longestValue {
		return text
	}
	return "…"
}

func counted(n int, noun string) string {
	switch n {
	case 0:
		return "no " + noun
	case 1:
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
