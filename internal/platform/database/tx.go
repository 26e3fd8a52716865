package database

import (
	"context"
	"errors"
	"fmt"
	"time"

	"gorm.io/gorm"
)

const (
	begin         = `BEGIN ISOLATION LEVEL READ COMMITTED`
	beginSnapshot = `BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY`

	// A queue for connections this long means overload: refuse, and let it drain.
	poolWait = 5 * time.Second
	// Room for one full lock wait and the work around it. A caller that needs
	// more, such as an import, passes a context with a later deadline.
	txTimeout = 15 * time.Second
	// The lock order rules deadlocks out. The retry is for code that breaks it.
	deadlockTries = 3
)

// ErrCommitUnknown means that COMMIT got no answer: it may have happened.
var ErrCommitUnknown = errors.New("the commit's result is unknown")

// Tx is an open transaction. It is a type of its own so that handing the pool
// to a function that must run in a transaction does not compile.
type Tx struct {
	*gorm.DB
	channels *[]string // to notify after the commit
}

// InTx runs work in a READ COMMITTED transaction, and commits if it returns nil.
// work runs again after a deadlock, so it must do nothing but SQL.
func (db *DB) InTx(ctx context.Context, work func(Tx) error) error {
	for try := 1; ; try++ {
		err := db.transact(ctx, begin, func(tx Tx) error {
			if check, ok := ctx.Value(preconditionKey{}).(func(Tx) error); ok {
				if err := check(tx); err != nil {
					return err
				}
			}
			return work(tx)
		})
		if sqlState(err) != deadlockDetected {
			return err
		}
		db.deadlocks.Add(1)
		if try == deadlockTries {
			return err
		}
	}
}

// Returning is InTx for work that has a result.
func Returning[T any](ctx context.Context, db *DB, work func(Tx) (T, error)) (result T, err error) {
	err = db.InTx(ctx, func(tx Tx) error {
		result, err = work(tx)
		return err
	})
	return result, err
}

// InSnapshot runs reads that all see the database as it was at one instant.
func (db *DB) InSnapshot(ctx context.Context, read func(*gorm.DB) error) error {
	return db.transact(ctx, beginSnapshot, func(tx Tx) error { return read(tx.DB) })
}

type preconditionKey struct{}

// WithPrecondition makes check the first step of every InTx under the returned
// context. A lease fences a whole job this way, with no write left out.
func WithPrecondition(ctx context.Context, check func(Tx) error) context.Context {
	return context.WithValue(ctx, preconditionKey{}, check)
}

func (db *DB) transact(ctx context.Context, begin string, work func(Tx) error) error {
	waiting, stopWaiting := context.WithTimeout(ctx, poolWait)
	defer stopWaiting()
	conn, err := db.pool.Conn(waiting)
	if err != nil {
		return fmt.Errorf("get a connection: %w", err)
	}
	defer conn.Close()

	// From here on a caller that hangs up no longer interrupts us, since that
	// would cost the connection and leave the commit in doubt.
	deadline := time.Now().Add(txTimeout)
	if wanted, ok := ctx.Deadline(); ok && wanted.After(deadline) {
		deadline = wanted
	}
	ctx, cancel := context.WithDeadline(context.WithoutCancel(ctx), deadline)
	defer cancel()

	line := &pipeline{Conn: conn, traced: db.traced}
	committed := false
	defer func() {
		if !committed { // an error or a panic
			line.abandon(ctx)
		}
	}()

	var channels []string
	tx := Tx{db.Read(ctx), &channels}
	tx.Statement.ConnPool = line
	if err := line.begin(ctx, begin); err != nil {
		return fmt.Errorf("begin: %w", err)
	}
	if err := work(tx); err != nil {
		return err
	}
	outcome, err := line.send(ctx, `COMMIT`, nil, nil)
	committed = err == nil
	db.notifySoon(channels)
	switch {
	case Unavailable(err):
		return fmt.Errorf("%w: %w", ErrCommitUnknown, err)
	case outcome.String() == "ROLLBACK": // which PostgreSQL does not call an error
		return errors.New("a statement of the transaction failed, and its error was ignored")
	}
	return err
}

// Savepoint runs work so that its failure undoes only its own writes. Without
// one, any failed statement aborts the whole transaction.
func (tx Tx) Savepoint(work func() error) error {
	if err := tx.Queue(`SAVEPOINT attempt`); err != nil {
		return err
	}
	err := work()
	if err == nil {
		return nil // COMMIT releases it, which saves a round trip
	}
	// A failure before the queued SAVEPOINT ran leaves none to go back to, and is the one to report.
	if undoErr := tx.Exec(`ROLLBACK TO SAVEPOINT attempt`).Error; undoErr != nil && sqlState(undoErr) != noSuchSavepoint {
		return undoErr
	}
	return err
}
