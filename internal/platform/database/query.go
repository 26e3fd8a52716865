package database

import (
	"context"
	stdsql "database/sql"

	"github.com/jackc/pgx/v5"
	"gorm.io/gorm"
)

// Statements use PostgreSQL's own $1 placeholders. GORM leaves those alone, so
// a slice arrives as an array, a struct as JSON, and the text runs in psql as
// it stands. It does rewrite "?" and "@": keep both out of the SQL.

// All returns every row of a statement, never nil. T is a struct or a scalar.
func All[T any](q *gorm.DB, sql string, args ...any) (found []T, err error) {
	ctx := q.Statement.Context
	line, inTx := q.Statement.ConnPool.(*pipeline)
	if !inTx {
		if _, limited := ctx.Deadline(); !limited {
			var cancel context.CancelFunc
			ctx, cancel = context.WithTimeout(ctx, readTimeout)
			defer cancel()
		}
		conn, err := q.Statement.ConnPool.(*stdsql.DB).Conn(ctx)
		if err != nil {
			return nil, err
		}
		defer conn.Close()
		line = &pipeline{Conn: conn}
	}
	_, err = line.send(ctx, sql, args, func(rows pgx.Rows) (err error) {
		found, err = scan[T](rows)
		return err
	})
	return found, err
}

// Maybe returns the first row of a statement, or nil if there is none.
func Maybe[T any](q *gorm.DB, sql string, args ...any) (*T, error) {
	rows, err := All[T](q, sql, args...)
	if err != nil || len(rows) == 0 {
		return nil, err
	}
	return &rows[0], nil
}

// OneOr returns the first row of a statement, or missing if there is none.
func OneOr[T any](q *gorm.DB, missing error, sql string, args ...any) (row T, err error) {
	found, err := Maybe[T](q, sql, args...)
	switch {
	case err != nil:
		return row, err
	case found == nil:
		return row, missing
	}
	return *found, nil
}

// One returns the row of a statement that always yields one.
func One[T any](q *gorm.DB, sql string, args ...any) (T, error) {
	return OneOr[T](q, gorm.ErrRecordNotFound, sql, args...)
}

// Changed runs a guarded write, and reports whether its WHERE clause let it through.
func (tx Tx) Changed(sql string, args ...any) (bool, error) {
	changed, err := tx.Count(sql, args...)
	return changed > 0, err
}

// Count runs a write, and returns the number of rows that it changed.
func (tx Tx) Count(sql string, args ...any) (int64, error) {
	tag, err := tx.line().send(tx.Statement.Context, sql, args, nil)
	return tag.RowsAffected(), err
}

// FirstOr returns the first row of a query that GORM builds, or missing if there is none.
func FirstOr[T any](q *gorm.DB, missing error) (row T, err error) {
	found := q.Limit(1).Find(&row)
	if found.Error == nil && found.RowsAffected == 0 {
		return row, missing
	}
	return row, found.Error
}
