// Package database opens PostgreSQL and owns every transaction boundary.
//
// A function that only reads takes a *gorm.DB, so it runs on the pool (DB.Read)
// or inside a transaction (Tx.DB). A function that writes takes a Tx.
package database

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/jackc/pgx/v5/stdlib"
	"gorm.io/driver/postgres"
	"gorm.io/gorm"
	"gorm.io/gorm/logger"
)

const (
	// A server that has not answered by now is down, and a 503 beats a longer wait.
	connectTimeout = 3 * time.Second
	// Bounds a read whose context has no deadline, the wait for a connection included.
	readTimeout = 5 * time.Second
	// Lets the pool follow a failover or a changed DNS record without a restart.
	connectionLifetime = 30 * time.Minute
)

// DB is a pool of connections.
type DB struct {
	gorm      *gorm.DB
	pool      *sql.DB
	traced    bool
	deadlocks atomic.Int64
	notifying sync.Map // the channels whose NOTIFY is about to be sent
}

// Option adjusts every connection of a pool.
type Option func(*pgx.ConnConfig)

// WithTracer shows every statement, BEGIN and COMMIT included, to tracer.
func WithTracer(tracer pgx.QueryTracer) Option {
	return func(config *pgx.ConnConfig) { config.Tracer = tracer }
}

// Open connects to url with a pool of at most maxConns connections.
func Open(ctx context.Context, url string, maxConns int, options ...Option) (*DB, error) {
	config, err := ParseURL(url)
	if err != nil {
		return nil, err
	}
	for _, option := range options {
		option(config)
	}
	pool := stdlib.OpenDB(*config, stdlib.OptionAfterConnect(func(ctx context.Context, conn *pgx.Conn) error {
		scanTimesInUTC(conn)
		return limitSession(ctx, conn)
	}))
	pool.SetMaxOpenConns(maxConns)
	pool.SetMaxIdleConns(maxConns)
	pool.SetConnMaxLifetime(connectionLifetime)

	orm, err := gorm.Open(postgres.New(postgres.Config{Conn: pool}), &gorm.Config{
		SkipDefaultTransaction: true,
		DisableAutomaticPing:   true,
		DefaultContextTimeout:  readTimeout,
		Logger:                 logger.Discard, // it would log arguments: addresses and e-mail
		NowFunc:                func() time.Time { return time.Now().UTC() },
	})
	if err == nil {
		err = pool.PingContext(ctx)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("connect to PostgreSQL: %w", err), pool.Close())
	}
	return &DB{gorm: orm, pool: pool, traced: config.Tracer != nil}, nil
}

// ParseURL reads a connection string. Its error never repeats the password.
func ParseURL(url string) (*pgx.ConnConfig, error) {
	config, err := pgx.ParseConfig(url)
	if err != nil {
		return nil, errors.New("not a PostgreSQL URL such as postgres://user:password@host:5432/name")
	}
	if config.ConnectTimeout == 0 {
		config.ConnectTimeout = connectTimeout
	}
	config.RuntimeParams["timezone"] = "UTC"
	return config, nil
}

func scanTimesInUTC(conn *pgx.Conn) {
	conn.TypeMap().RegisterType(&pgtype.Type{
		Name:  "timestamptz",
		OID:   pgtype.TimestamptzOID,
		Codec: &pgtype.TimestamptzCodec{ScanLocation: time.UTC},
	})
}

// Read returns a handle on the pool, for statements that need no transaction.
func (db *DB) Read(ctx context.Context) *gorm.DB {
	return db.gorm.Session(&gorm.Session{Context: ctx, NewDB: true})
}

// Stats describes the pool.
func (db *DB) Stats() sql.DBStats { return db.pool.Stats() }

// Deadlocks counts the transactions that PostgreSQL broke up. The lock order
// should keep it at zero, and the tests insist on that.
func (db *DB) Deadlocks() int64 { return db.deadlocks.Load() }

// Close closes every connection.
func (db *DB) Close() error { return db.pool.Close() }
