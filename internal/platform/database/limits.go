package database

import (
	"context"

	"github.com/jackc/pgx/v5"
)

// No transaction waits long for a lock, or sits idle on one. The idle limit is
// shorter than any lease, so a paused process cannot block its replacement.
const (
	lockLimit = `lock_timeout = '10s'`
	idleLimit = `idle_in_transaction_session_timeout = '7s'`

	sessionLimits     = `SET ` + lockLimit + `; SET ` + idleLimit
	transactionLimits = `SET LOCAL ` + lockLimit + `; SET LOCAL ` + idleLimit

	limitedKey = "limited"
)

// limitSession sets the limits once, if conn has a session to itself. Behind
// PgBouncer it has not, and the process id that it was greeted with is made up.
func limitSession(ctx context.Context, conn *pgx.Conn) error {
	var pid int64
	err := conn.QueryRow(ctx, `SELECT pg_backend_pid()`, pgx.QueryExecModeExec).Scan(&pid)
	if err != nil || pid != int64(conn.PgConn().PID()) {
		return err
	}
	conn.PgConn().CustomData()[limitedKey] = true
	_, err = conn.Exec(ctx, sessionLimits)
	return err
}

// begin opens a transaction, with limits of its own if its session has none.
func (p *pipeline) begin(ctx context.Context, sql string) error {
	err := p.onWire(func(conn *pgx.Conn) error {
		if conn.PgConn().CustomData()[limitedKey] == nil {
			sql += "; " + transactionLimits
		}
		return nil
	})
	if err != nil {
		return err
	}
	return p.queue(ctx, sql, nil)
}
