package bench

import (
	"context"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/oncecart/oncecart/internal/dev/rig"
)

// script is recorded round trips in pgbench's language.
//
// The SQL is unchanged but for its parameters. A value that any purchase could
// have stays a parameter. pgbench computes only numbers, so a value that must be
// new each time, or that names a product, is put together by the server from one.
type script struct {
	text    string
	defines []string
	cost    census

	// chosen maps the recording's two products, by the number in their SKU, to variables.
	chosen map[string]string
}

// :n has twelve digits, is new each time, and grows, as the end of a time-ordered UUID does.
var preamble = fmt.Sprintf(`\set turn :turn + 1
\set n 100000000000 + :turn * 1000 + :client_id
\set product0 %[1]d + random(0, %[2]d - 1)
\set product1 %[1]d + (:product0 - %[1]d + random(1, %[2]d - 1)) %% %[2]d
`, rig.FirstSKU, products)

var (
	placeholder = regexp.MustCompile(`\$\d+`)
	// A SKU, a UUID, or a value that is a SHA-256.
	varying = regexp.MustCompile(`item-\d{3}|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|^\\x[0-9a-f]{64}$`)
)

func writeScript(ctx context.Context, conn *pgx.Conn, trips []trip) (script, error) {
	s := script{text: preamble, defines: []string{"--define=turn=0"}, cost: count(trips, 1), chosen: map[string]string{}}
	for _, t := range trips {
		var lines string
		for _, recorded := range t {
			sql, err := s.translate(ctx, conn, recorded)
			if err != nil {
				return s, fmt.Errorf("%w, in %s", err, recorded.sql)
			}
			lines += sql + ";\n"
		}
		if len(t) > 1 {
			lines = "\\startpipeline\n" + lines + "\\endpipeline\n"
		}
		s.text += lines
	}
	if len(s.chosen) != 2 {
		return s, fmt.Errorf("the recording names %d products, and a cart has 2", len(s.chosen))
	}
	return s, nil
}

// translate has the server say what type each value has, and how it reads as text.
func (s *script) translate(ctx context.Context, conn *pgx.Conn, recorded statement) (string, error) {
	described, err := conn.PgConn().Prepare(ctx, "", recorded.sql, nil)
	if err != nil {
		return "", err
	}
	expressions := map[string]string{}
	for i, value := range recorded.values {
		format := recorded.formats
		if len(format) > 1 {
			format = format[i : i+1]
		}
		read := conn.PgConn().ExecParams(ctx, `SELECT $1::text, pg_typeof($1)::text`, [][]byte{value}, described.ParamOIDs[i:i+1], format, nil).Read()
		if read.Err != nil {
			return "", read.Err
		}
		expression := "NULL::" + string(read.Rows[0][1])
		if value != nil {
			expression = s.expression(string(read.Rows[0][0]), string(read.Rows[0][1]))
		}
		expressions["$"+strconv.Itoa(i+1)] = expression
	}
	return placeholder.ReplaceAllStringFunc(recorded.sql, func(p string) string { return "(" + expressions[p] + ")" }), nil
}

func (s *script) expression(value, sqlType string) string {
	var parts []string
	rest := 0
	for _, at := range varying.FindAllStringIndex(value, -1) {
		fixed, computed := s.vary(value[at[0]:at[1]])
		if computed == "" {
			continue
		}
		if before := value[rest:at[0]] + fixed; before != "" {
			parts = append(parts, s.constant(before)+"::text")
		}
		parts, rest = append(parts, computed), at[1]
	}
	if parts == nil {
		return s.constant(value) + "::" + sqlType
	}
	if rest < len(value) {
		parts = append(parts, s.constant(value[rest:])+"::text")
	}
	// As a subquery it is computed once, like a parameter, and not for each row of a scan.
	joined := "(" + strings.Join(parts, " || ") + ")::" + sqlType
	if strings.HasSuffix(sqlType, "[]") {
		return "(SELECT " + joined + ")::" + sqlType
	}
	return joined
}

// vary splits a recorded value into a start that stays and an end to compute.
// What was random stays random, and what grew keeps growing, as the indexes feel it.
func (s *script) vary(value string) (fixed, computed string) {
	switch id, _ := uuid.Parse(value); {
	case strings.HasPrefix(value, "item-") || strings.HasPrefix(value, productID):
		fixed, number := value[:len(value)-3], value[len(value)-3:]
		if s.chosen[number] == "" {
			s.chosen[number] = fmt.Sprintf(":product%d::text", len(s.chosen))
		}
		return fixed, s.chosen[number]
	case strings.HasPrefix(value, `\x`):
		return "", "sha256((:n::text || '" + value[2:10] + "')::bytea)"
	case id == uuid.Nil:
		return "", ""
	case id.Version() == 7:
		return value[:len(value)-12], ":n::text"
	}
	return "", "md5(:n::text || '" + value[:8] + "')"
}

func (s *script) constant(value string) (variable string) {
	name := "v" + strconv.Itoa(len(s.defines))
	if value == "" { // which pgbench cannot define
		return "''"
	}
	s.defines = append(s.defines, "--define="+name+"="+value)
	return ":" + name
}
