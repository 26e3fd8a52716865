package bench

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/oncecart/oncecart/internal/dev/rig"
)

const (
	// The workers poll twice a second, so most recordings have nothing of theirs.
	recordings = 20
	// The NOTIFY that follows an order has gone by then.
	betweenRecordings = 100 * time.Millisecond
)

// recordScript watches a guest, a cart and an order on the wire, and turns them
// into a script. Background work can only add to a recording, so the shortest is pure.
func (b *bench) recordScript(ctx context.Context) (recorded script, err error) {
	var wire wiretap
	err = b.withNewShop(ctx, runDatabase, wire.tap, func(s shop) error {
		// Depose the relay, which every order would wake.
		err := rig.Exec(ctx, s.databaseURL, `UPDATE leases SET token = token + 1, expires_at = now() + interval '1 hour'`)
		c := client{address: s.instance.Address}
		defer c.close()
		var seen [][]trip
		for carts(); err == nil && len(seen) < recordings && rig.Sleep(ctx, betweenRecordings); {
			wire.take()
			_, err = c.cartAndOrder(ctx)
			seen = append(seen, wire.take())
		}
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		slices.SortFunc(seen, func(a, b []trip) int { return len(a) - len(b) })
		if !slices.EqualFunc(slices.Concat(seen[0]...), slices.Concat(seen[1]...), func(a, b statement) bool { return a.sql == b.sql }) {
			return errors.New("the two shortest recordings differ, so the machine may be too busy")
		}
		conn, err := pgx.Connect(ctx, s.databaseURL)
		if err != nil {
			return err
		}
		defer conn.Close(ctx)
		recorded, err = writeScript(ctx, conn, seen[0])
		return err
	})
	return recorded, cmp.Or(err, b.save("floor.sql", []byte(recorded.text)))
}

// pgbench runs the script beside an idle instance, whose relay and workers do
// for its orders what they do for those that come over HTTP.
func (b *bench) pgbench(ctx context.Context, s shop) error {
	program, err := rig.Program("pgbench", b.rig.Postgres.BinDir())
	if err != nil {
		return err
	}
	file := filepath.Join(b.rig.Dir, "floor.sql")
	if err := os.WriteFile(file, []byte(b.floor.text), 0o600); err != nil {
		return err
	}
	database, err := url.Parse(s.databaseURL)
	if err != nil {
		return err
	}
	password, _ := database.User.Password()
	database.User = url.User(database.User.Username())
	cmd := exec.CommandContext(ctx, program, slices.Concat(b.floor.defines, []string{
		"--no-vacuum", "--protocol=prepared", "--file", file,
		"--client", strconv.Itoa(b.Clients), "--jobs", strconv.Itoa(min(b.Clients, runtime.NumCPU())),
		"--time", fmt.Sprint(math.Ceil((b.WarmUp + b.Duration).Seconds())), database.String(),
	})...)
	cmd.Env = rig.Environment("PGPASSWORD=" + password)
	from := time.Now().Add(b.WarmUp)
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%w\n%s", err, output)
	}

	// A wrong parameter could make a statement match nothing, and be quick for it.
	orders, err := rig.Query[struct{ Made, Whole int }](ctx, s.databaseURL, `
		SELECT count(*), count(*) FILTER (WHERE EXISTS (SELECT FROM carts WHERE id = o.cart_id AND order_id = o.id)
			AND (SELECT count(*) FROM cart_items JOIN reservations USING (product_id) WHERE cart_id = o.cart_id AND order_id = o.id) = 2
			AND (SELECT count(*) FROM idempotency_keys WHERE owner = o.customer_id AND body IS NOT NULL) = 2)
		FROM orders o WHERE created_at BETWEEN $1 AND $2`, from, from.Add(b.Duration))
	if err != nil {
		return err
	}
	if orders[0].Whole != orders[0].Made {
		return fmt.Errorf("only %d of its %d orders have all their rows", orders[0].Whole, orders[0].Made)
	}
	return b.finish(ctx, s, pgbenchRun, result{clients: b.Clients, perSecond: float64(orders[0].Made) / b.Duration.Seconds()})
}
