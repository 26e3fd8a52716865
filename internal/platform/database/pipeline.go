package database

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"strings"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/jackc/pgx/v5/stdlib"
)

// Bounds what a loop of queued writes holds in memory.
const maxQueued = 64

// pipeline is one connection, on which a statement whose result nobody reads
// waits for the next one, and travels with it.
//
// A round trip costs more than most statements do, and a row stays locked for
// every trip until the commit. PostgreSQL still runs the statements one by one,
// in order and each with its own snapshot, so no guarantee changes. But a
// connection prepares a new statement before it runs any: if behind PgBouncer
// that waits for a table's lock, only the transaction's deadline ends the wait.
type pipeline struct {
	*sql.Conn
	queued pgx.Batch
	// A tracer has to see each statement when it runs, so then nothing waits.
	traced bool
}

// Queue runs a write whose result is not needed, at the latest with the commit.
// Its failure may therefore be reported by a later statement.
func (tx Tx) Queue(sql string, args ...any) error {
	return tx.line().queue(tx.Statement.Context, sql, args)
}

func (tx Tx) line() *pipeline { return tx.Statement.ConnPool.(*pipeline) }

func (p *pipeline) queue(ctx context.Context, sql string, args []any) error {
	switch {
	case p.traced || p.queued.Len() >= maxQueued:
		_, err := p.send(ctx, sql, args, nil)
		return err
	case len(args) > 0:
		p.queued.Queue(sql, encodable(args)...)
	default:
		for statement := range strings.SplitSeq(sql, "; ") {
			p.queued.Queue(statement)
		}
	}
	return nil
}

// send runs what is queued, and then sql. read gets its rows, unless it is nil.
func (p *pipeline) send(ctx context.Context, sql string, args []any, read func(pgx.Rows) error) (tag pgconn.CommandTag, err error) {
	args = encodable(args)
	err = p.onWire(func(conn *pgx.Conn) (err error) {
		switch {
		case p.queued.Len() > 0 && read != nil:
			p.queued.Queue(sql, args...).Query(read)
		case p.queued.Len() > 0:
			p.queued.Queue(sql, args...).Exec(func(result pgconn.CommandTag) error { tag = result; return nil })
		case read != nil:
			rows, _ := conn.Query(ctx, sql, args...) // rows reports the error too
			defer rows.Close()
			return read(rows)
		default:
			tag, err = conn.Exec(ctx, sql, args...)
			return err
		}
		return p.sendQueued(ctx, conn)
	})
	return tag, err
}

func (p *pipeline) sendQueued(ctx context.Context, conn *pgx.Conn) error {
	batch := p.queued
	if p.queued = (pgx.Batch{}); batch.Len() == 0 {
		return nil
	}
	return conn.SendBatch(ctx, &batch).Close()
}

func (p *pipeline) flush(ctx context.Context) error {
	return p.onWire(func(conn *pgx.Conn) error { return p.sendQueued(ctx, conn) })
}

// abandon rolls back what has begun. If that fails, the pool discards the connection.
func (p *pipeline) abandon(ctx context.Context) {
	_ = p.onWire(func(conn *pgx.Conn) (err error) {
		if conn.PgConn().TxStatus() != 'I' {
			_, err = conn.Exec(ctx, `ROLLBACK`)
		}
		return err
	})
}

func (p *pipeline) onWire(use func(*pgx.Conn) error) error {
	return p.Raw(func(conn any) error { return use(conn.(*stdlib.Conn).Conn()) })
}

// ExecContext is how GORM writes. Without arguments, sql may be several statements.
func (p *pipeline) ExecContext(ctx context.Context, sql string, args ...any) (sql.Result, error) {
	if len(args) == 0 {
		if err := p.flush(ctx); err != nil {
			return nil, err
		}
	}
	tag, err := p.send(ctx, sql, args, nil)
	return driver.RowsAffected(tag.RowsAffected()), err
}

// QueryContext is how GORM reads, and it must see what is queued.
func (p *pipeline) QueryContext(ctx context.Context, sql string, args ...any) (*sql.Rows, error) {
	if err := p.flush(ctx); err != nil {
		return nil, err
	}
	return p.Conn.QueryContext(ctx, sql, args...)
}

// QueryRowContext is QueryContext for one row.
func (p *pipeline) QueryRowContext(ctx context.Context, sql string, args ...any) *sql.Row {
	_ = p.flush(ctx) // a failure aborts the transaction, so the query fails too
	return p.Conn.QueryRowContext(ctx, sql, args...)
}

// encodable spares pgx from writing each id as text, only to parse it again.
func encodable(args []any) []any {
	converted := make([]any, len(args))
	for i, arg := range args {
		if id, ok := arg.(uuid.UUID); ok {
			arg = pgtype.UUID{Bytes: id, Valid: true}
		}
		converted[i] = arg
	}
	return converted
}
