package testdb

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"sync"

	"github.com/jackc/pgx/v5"

	"github.com/oncecart/oncecart/internal/platform/database"
	"github.com/oncecart/oncecart/migrations"
)

// migratedTemplate names a database with every migration applied. Copying it is
// much quicker than migrating, and it stays on the server for the next run.
var migratedTemplate = sync.OnceValues(func() (string, error) {
	name, err := templateName(migrations.FS)
	if err != nil {
		return "", err
	}
	return name, ensureTemplate(name)
})

// templateName changes with the migrations, so an old template is never used.
func templateName(files fs.FS) (string, error) {
	names, err := fs.Glob(files, "*.sql")
	if err != nil {
		return "", err
	}
	hash := sha256.New()
	for _, name := range names {
		text, err := fs.ReadFile(files, name)
		if err != nil {
			return "", err
		}
		_, _ = fmt.Fprintf(hash, "%q%q", name, text)
	}
	return fmt.Sprintf("oncecart_template_%.8x", hash.Sum(nil)), nil
}

// ensureTemplate is safe when many test binaries start at once, or one is
// killed: a lock admits one builder, and the name appears only with the result.
func ensureTemplate(name string) error {
	return asAdmin(func(ctx context.Context, conn *pgx.Conn) error {
		if _, err := conn.Exec(ctx, `SELECT pg_advisory_lock(hashtext($1))`, name); err != nil {
			return err
		}
		var exists bool
		err := conn.QueryRow(ctx, `SELECT EXISTS (SELECT FROM pg_database WHERE datname = $1)`, name).Scan(&exists)
		if err != nil || exists {
			return err
		}
		draft := name + "_draft"
		if err := executeAll(ctx, conn,
			"DROP DATABASE IF EXISTS "+draft+" WITH (FORCE)",
			"CREATE DATABASE "+draft+" TEMPLATE template0",
		); err != nil {
			return err
		}
		if err := database.MigrateUp(databaseURL(draft)); err != nil {
			return err
		}
		return executeAll(ctx, conn,
			"ALTER DATABASE "+draft+" ALLOW_CONNECTIONS false", // One open connection would block every copy.
			"ALTER DATABASE "+draft+" RENAME TO "+name,
		)
	})
}

func executeAll(ctx context.Context, conn *pgx.Conn, statements ...string) error {
	for _, sql := range statements {
		if _, err := conn.Exec(ctx, sql); err != nil {
			return fmt.Errorf("%s: %w", sql, err)
		}
	}
	return nil
}
