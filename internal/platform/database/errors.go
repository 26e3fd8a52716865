package database

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"io"
	"net"
	"slices"

	"github.com/jackc/pgx/v5/pgconn"
)

const (
	deadlockDetected = "40P01"
	noSuchSavepoint  = "3B001"
)

// Violates reports whether err is a violation of one of the named constraints.
func Violates(err error, constraints ...string) bool {
	refusal, ok := errors.AsType[*pgconn.PgError](err)
	return ok && slices.Contains(constraints, refusal.ConstraintName)
}

// Unavailable reports whether err says that the database is down or too busy,
// so that the same request may well succeed in a moment.
func Unavailable(err error) bool {
	if state := sqlState(err); state != "" {
		return slices.Contains(unavailableStates, state) || slices.Contains(unavailableStates, state[:2])
	}
	_, network := errors.AsType[net.Error](err)
	_, connecting := errors.AsType[*pgconn.ConnectError](err)
	return network || connecting ||
		slices.ContainsFunc(brokenConnection, func(broken error) bool { return errors.Is(err, broken) })
}

var unavailableStates = []string{
	"08",    // connection lost
	"53",    // out of connections, memory or disk
	"55000", // database not accepting connections
	"55P03", // lock timeout
	"57",    // starting, stopping or cancelled
	"25006", // a primary that has become a replica
	"25P03", // idle in a transaction for too long
	deadlockDetected,
}

var brokenConnection = []error{
	driver.ErrBadConn, sql.ErrConnDone, pgconn.ErrConnClosed, io.EOF, io.ErrUnexpectedEOF, context.Canceled,
}

func sqlState(err error) string {
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		return refusal.Code
	}
	return ""
}
