package lab

import (
	"context"
	"crypto/rand"
	"net/url"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/oncecart/oncecart/internal/platform/database"
)

// Dropping some forty empty tables takes far less, even on a slow disk.
const dropLimit = 20 * time.Second

// openSchema gives the stage tables of its own. The schema is alone on its
// connections' search path, so no statement can reach the demo shop's tables.
// A database each would cost a checkpoint for every drop.
func (s *stage) openSchema(databaseURL string) {
	name := "oncecart_lab_" + strings.ToLower(rand.Text())
	address := got(url.Parse(databaseURL))
	settings := address.Query()
	settings.Set("search_path", name)
	settings.Set("synchronous_commit", "off") // actors crash, but PostgreSQL does not
	address.RawQuery = settings.Encode()
	s.databaseURL = address.String()

	s.db = got(connect(s.ctx, s.databaseURL, nil))
	s.onStrike(func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(s.ctx), dropLimit)
		defer cancel()
		_, _ = s.db.Exec(ctx, `DROP SCHEMA IF EXISTS `+name+` CASCADE`) // or else Sweep will
		_ = s.db.Close(ctx)
	})
	// The lock says "in use" for exactly as long as this process has the connection.
	s.exec(`SELECT pg_advisory_lock(hashtextextended($1, 0))`, name)
	s.exec(`CREATE SCHEMA ` + name)
}

// Sweep drops the schemas of runs whose process was killed.
func Sweep(ctx context.Context, databaseURL string) error {
	return try(func() {
		conn := got(connect(ctx, databaseURL, nil))
		defer conn.Close(ctx)
		abandoned := got(conn.Query(ctx, `
			WITH ours AS MATERIALIZED (SELECT nspname FROM pg_namespace WHERE starts_with(nspname, 'oncecart_lab_'))
			SELECT quote_ident(nspname) FROM ours WHERE pg_try_advisory_lock(hashtextextended(nspname, 0))`))
		for _, name := range got(pgx.CollectRows(abandoned, pgx.RowTo[string])) {
			got(conn.Exec(ctx, `DROP SCHEMA IF EXISTS `+name+` CASCADE`))
		}
	})
}

func connect(ctx context.Context, databaseURL string, tracer pgx.QueryTracer) (*pgx.Conn, error) {
	config, err := database.ParseURL(databaseURL)
	if err != nil {
		return nil, err
	}
	config.Tracer = tracer
	return pgx.ConnectConfig(ctx, config)
}
