package bench

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/oncecart/oncecart/internal/dev/rig"
)

// statement is SQL as it went to PostgreSQL.
type statement struct {
	sql    string
	values [][]byte
	// formats says which values are binary, as in the protocol's Bind message.
	formats []int16
	// commits is set on a COMMIT, and on a write outside a transaction.
	commits bool
}

// trip is the statements that were sent together, and answered together.
type trip []statement

// wiretap reads the instance's side of its database connections. What is
// counted, and what pgbench runs, therefore cannot drift from the code.
type wiretap struct {
	mu    sync.Mutex
	trips []trip
}

// take returns the round trips since it was last called.
func (w *wiretap) take() (trips []trip) {
	w.mu.Lock()
	defer w.mu.Unlock()
	trips, w.trips = w.trips, nil
	return trips
}

func (w *wiretap) tap() rig.Tap {
	c := &connection{wiretap: w, prepared: map[string]string{}}
	return rig.Tap{ToServer: c.read, ToClient: func([]byte) bool { return true }}
}

type connection struct {
	*wiretap
	unread        []byte
	greeted       bool
	prepared      map[string]string
	pending       trip
	inTransaction bool
}

// read splits the stream into messages: a type, a length that counts itself, and a body.
func (c *connection) read(chunk []byte) (understood bool) {
	const header = 5
	if !c.greeted { // the first message alone has no type
		c.unread, c.greeted = []byte{0}, true
	}
	for c.unread = append(c.unread, chunk...); len(c.unread) >= header; {
		end := 1 + int(binary.BigEndian.Uint32(c.unread[1:]))
		if end > len(c.unread) {
			break
		}
		if end < header || c.handle(c.unread[0], bytes.Clone(c.unread[header:end])) != nil {
			return false
		}
		c.unread = c.unread[end:]
	}
	return true
}

func (c *connection) handle(kind byte, body []byte) (err error) {
	switch kind {
	case 'P':
		var parse pgproto3.Parse
		err = parse.Decode(body)
		c.prepared[parse.Name] = parse.Query
	case 'B':
		var bind pgproto3.Bind
		err = bind.Decode(body)
		c.add(statement{sql: c.prepared[bind.PreparedStatement], values: bind.Parameters, formats: bind.ParameterFormatCodes})
	case 'Q':
		for sql := range strings.SplitSeq(strings.TrimSuffix(string(body), "\x00"), ";") {
			c.add(statement{sql: sql})
		}
		c.endTrip()
	case 'S':
		c.endTrip()
	}
	return err
}

var writes = regexp.MustCompile(`\b(INSERT INTO|DELETE FROM|UPDATE \w+ SET)\b`)

func (c *connection) add(s statement) {
	switch s.sql = strings.TrimSpace(s.sql); {
	case s.sql == "" || s.sql == "-- ping":
		return
	case strings.HasPrefix(s.sql, "BEGIN"):
		c.inTransaction = true
	case s.sql == "COMMIT" || s.sql == "ROLLBACK":
		c.inTransaction, s.commits = false, s.sql == "COMMIT"
	default:
		s.commits = !c.inTransaction && writes.MatchString(s.sql)
	}
	c.pending = append(c.pending, s)
}

func (c *connection) endTrip() {
	if c.pending == nil {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.trips, c.pending = append(c.trips, c.pending), nil
}

// census is what some work cost the database.
type census struct{ statements, trips, commits float64 }

func count(trips []trip, per int) (c census) {
	share := 1 / float64(per)
	for _, t := range trips {
		c.trips += share
		for _, s := range t {
			if c.statements += share; s.commits {
				c.commits += share
			}
		}
	}
	return c
}

// takeCensus counts under the spread load, in a run of its own, since the tap
// slows it. The webhook, the relay, the consumers and the idle polls all count.
func (b *bench) takeCensus(ctx context.Context) (perPurchase census, err error) {
	var wire wiretap
	err = b.withNewShop(ctx, runDatabase, wire.tap, func(s shop) error {
		l := b.usualLoad()
		l.warmUp, l.duration = 0, min(b.Duration, 3*time.Second)
		wire.take()
		r := l.drive(ctx, s)
		_, err := s.catchUp(ctx)
		perPurchase = count(wire.take(), len(r.orders))
		return cmp.Or(r.firstFailure, err)
	})
	return perPurchase, err
}
