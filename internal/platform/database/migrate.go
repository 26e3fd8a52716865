package database

import (
	"errors"
	"fmt"

	"github.com/golang-migrate/migrate/v4"
	migratepgx "github.com/golang-migrate/migrate/v4/database/pgx/v5"
	"github.com/golang-migrate/migrate/v4/source/iofs"
	"github.com/jackc/pgx/v5/stdlib"

	"github.com/oncecart/oncecart/migrations"
)

// MigrateUp applies the pending migrations. Instances that start together take
// turns, on golang-migrate's advisory lock.
func MigrateUp(url string) error {
	return Migrate(url, (*migrate.Migrate).Up)
}

// Migrate hands action a migrator for the embedded migrations. It has
// connections of its own, because golang-migrate closes the pool it is given.
func Migrate(url string, action func(*migrate.Migrate) error) error {
	config, err := ParseURL(url)
	if err != nil {
		return err
	}
	source, err := iofs.New(migrations.FS, ".")
	if err != nil {
		return err
	}
	pool := stdlib.OpenDB(*config)
	defer pool.Close()
	target, err := migratepgx.WithInstance(pool, &migratepgx.Config{})
	if err != nil {
		return fmt.Errorf("connect to PostgreSQL: %w", err)
	}
	defer target.Close()
	migrator, err := migrate.NewWithInstance("embedded", source, "postgres", target)
	if err != nil {
		return err
	}

	err = action(migrator)
	if dirty, ok := errors.AsType[migrate.ErrDirty](err); ok {
		return fmt.Errorf("migration %d was interrupted: it applied whole or not at all, so look for its tables, "+
			"then run `oncecart migrate force N` with the last version that did apply", dirty.Version)
	}
	if errors.Is(err, migrate.ErrNoChange) {
		return nil
	}
	return err
}
