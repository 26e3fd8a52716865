package bench

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/oncecart/oncecart/internal/dev/rig"
)

const (
	products = 100
	// More than any run, or all the stored orders, can buy of one product.
	unitsEach = 100_000_000

	templateDatabase, runDatabase, fullDatabase = "stocked", "run", "full_shop"

	// productID and the number in a SKU make that product's id.
	productID = "00000000-0000-7000-8000-000000000"
)

// shop is an instance with its sandbox, for one run.
type shop struct {
	instance, sandbox *rig.Process
	databaseURL       string
	profileAddress    string
}

func (b *bench) url(database string) string {
	return strings.Replace(b.rig.Postgres.URL(), "/postgres?", "/"+database+"?", 1)
}

func (b *bench) exec(ctx context.Context, statements ...string) error {
	for _, statement := range statements {
		if err := rig.Exec(ctx, b.rig.Postgres.URL(), statement); err != nil {
			return err
		}
	}
	return nil
}

// makeTemplate stocks a shop through its API. It then gives the products ids
// that pgbench can compute, since pgbench cannot pick from a list.
func (b *bench) makeTemplate(ctx context.Context) error {
	if err := b.exec(ctx, `CREATE DATABASE `+templateDatabase); err != nil {
		return err
	}
	return b.withShop(ctx, templateDatabase, nil, func(s shop) error {
		if err := rig.Stock(ctx, s.instance, slices.Repeat([]int64{unitsEach}, products)); err != nil {
			return err
		}
		return rig.Exec(ctx, s.databaseURL, `
			WITH renamed AS (SELECT id AS was, ('`+productID+`' || right(sku, 3))::uuid AS becomes FROM products),
				counts AS (UPDATE stock SET product_id = becomes FROM renamed WHERE product_id = was),
				causes AS (UPDATE stock_adjustments SET product_id = becomes FROM renamed WHERE product_id = was)
			UPDATE products SET id = becomes FROM renamed WHERE id = was`)
	})
}

// withNewShop is withShop on a new copy of the template.
func (b *bench) withNewShop(ctx context.Context, database string, tap func() rig.Tap, use func(shop) error) error {
	err := b.exec(ctx, `DROP DATABASE IF EXISTS `+database+` WITH (FORCE)`, `CREATE DATABASE `+database+` TEMPLATE `+templateDatabase)
	if err != nil {
		return err
	}
	return b.withShop(ctx, database, tap, use)
}

// withShop serves a database while use runs. If there is a tap, it sees the instance's statements.
func (b *bench) withShop(ctx context.Context, database string, tap func() rig.Tap, use func(shop) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	s := shop{databaseURL: b.url(database)}
	address, err := rig.FreeAddress(ctx)
	if err != nil {
		return err
	}
	if s.sandbox, err = b.rig.Sandbox(ctx, "sandbox", "http://"+address); err != nil {
		return err
	}
	defer s.sandbox.Kill()
	through := s.databaseURL
	if tap != nil {
		if through, err = rig.Proxy(ctx, s.databaseURL, tap); err != nil {
			return err
		}
	}
	if s.profileAddress, err = rig.FreeAddress(ctx); err != nil {
		return err
	}
	s.instance, err = b.rig.Instance(ctx, "instance", address, s.sandbox, append(slices.Clone(b.Settings),
		"DATABASE_URL="+through, "DATABASE_DIRECT_URL="+s.databaseURL, "PROFILE_LISTEN="+s.profileAddress)...)
	if err != nil {
		return err
	}
	err = use(s)
	s.instance.Kill()
	// Or the next instance would wait ten seconds for this one's leases.
	return cmp.Or(err, rig.Exec(ctx, s.databaseURL, `UPDATE leases SET expires_at = now()`))
}

// Many times what a shop that keeps up needs.
const catchUpWithin = time.Minute

// catchUp waits until every webhook and every event has been dealt with, and says how long that took.
func (s shop) catchUp(ctx context.Context) (time.Duration, error) {
	started := time.Now()
	if err := rig.Control(ctx, s.sandbox, http.MethodPost, "webhooks/drain", nil, nil); err != nil {
		return 0, err
	}
	for time.Since(started) < catchUpWithin {
		behind, err := rig.Value[bool](ctx, s.databaseURL, `SELECT EXISTS (SELECT FROM outbox WHERE sent_at IS NULL)`)
		if err != nil || !behind {
			return time.Since(started), err
		}
		rig.Sleep(ctx, 100*time.Millisecond)
	}
	return 0, errors.New("the outbox does not empty")
}

// confirm fails unless the database has every one of the orders, paid if they should be.
func (s shop) confirm(ctx context.Context, orders []string, paid bool) error {
	found, err := rig.Value[int](ctx, s.databaseURL, `
		SELECT count(*) FROM orders o WHERE id = ANY ($1::uuid[]) AND (NOT $2 OR status = 'PAID'
			AND (SELECT count(*) FROM payments WHERE order_id = o.id AND status = 'SUCCEEDED') = 1
			AND (SELECT count(*) FROM emails WHERE order_id = o.id) = 1
			AND (SELECT count(*) FROM shipments WHERE order_id = o.id) = 1)`, orders, paid)
	if err == nil && found != len(orders) {
		err = fmt.Errorf("the database confirms %d of the %d orders that were acknowledged", found, len(orders))
	}
	return err
}

var highWaterMark = regexp.MustCompile(`VmHWM:\s*(\d+) kB`)

// peakMB is the most memory that the instance has had resident. Only Linux tells: elsewhere it is 0.
func (s shop) peakMB() float64 {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", s.instance.Pid()))
	match := highWaterMark.FindSubmatch(status)
	if match == nil {
		return 0
	}
	kibibytes, _ := strconv.ParseFloat(string(match[1]), 64)
	return kibibytes * 1024 / 1e6
}
