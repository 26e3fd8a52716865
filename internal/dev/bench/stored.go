package bench

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/oncecart/oncecart/internal/dev/rig"
)

// samplePurchases are made over HTTP, and then copied. Enough to spread over every product.
const samplePurchases = 250

// storeOrders fills a shop with copies of real purchases: every row that they
// left in any table, so that a new table or column is copied too. A copy has ids
// of its own, but its times and the JSON inside it are the original's.
func (b *bench) storeOrders(ctx context.Context) error {
	started, copies, url := time.Now(), (b.Stored+samplePurchases-1)/samplePurchases, b.url(fullDatabase)
	fmt.Fprintf(b.out, "Storing %d orders, which takes about 7 kB of disk for each\n", copies*samplePurchases)
	if err := b.withNewShop(ctx, fullDatabase, nil, func(s shop) error { return b.buySample(ctx, s) }); err != nil {
		return err
	}
	// With these, a table that is filled in the transaction that emptied it is written once, not twice.
	err := b.restartWith(ctx, `ALTER SYSTEM SET wal_level = minimal`, `ALTER SYSTEM SET max_wal_senders = 0`,
		`ALTER SYSTEM SET maintenance_work_mem = '256MB'`, `ALTER SYSTEM SET autovacuum = off`)
	if err != nil {
		return err
	}
	if err := multiply(ctx, url, copies); err != nil {
		return err
	}
	if err := b.restartWith(ctx, `ALTER SYSTEM RESET ALL`); err != nil {
		return err
	}
	fmt.Fprintf(b.out, "Stored in %.0f s; auditing them\n", time.Since(started).Seconds())
	violations, err := b.rig.Audit(ctx, url)
	if len(violations) > 0 {
		err = fmt.Errorf("the audit finds %d violations, such as %v", len(violations), violations[0])
	}
	return err
}

func (b *bench) buySample(ctx context.Context, s shop) error {
	var begun atomic.Int64
	r := load{clients: b.Clients, duration: answerWithin, step: func(c *client, ctx context.Context) (string, error) {
		if begun.Add(1) > samplePurchases {
			return "", errSpent
		}
		return c.purchase(ctx)
	}}.drive(ctx, s)
	_, err := s.catchUp(ctx)
	if len(r.orders) != samplePurchases {
		err = fmt.Errorf("only %d of %d purchases were made", len(r.orders), samplePurchases)
	}
	return cmp.Or(r.firstFailure, err)
}

func (b *bench) restartWith(ctx context.Context, settings ...string) error {
	if err := b.exec(ctx, settings...); err != nil {
		return err
	}
	return b.rig.Postgres.Restart(ctx)
}

// definition is an index or a key, which is quicker to build afterwards than to keep up.
type definition struct {
	Table, Drop, Create string
	Foreign             bool
}

func multiply(ctx context.Context, url string, copies int) error {
	// The catalogue's tables have fewer rows than this.
	tables, err := rig.Column[string](ctx, url, `
		SELECT tablename::text FROM pg_tables WHERE schemaname = 'public'
			AND query_to_xml(format('SELECT FROM %I OFFSET %s LIMIT 1', tablename, $1::int - 1), false, true, '')::text <> ''
		ORDER BY pg_table_size(tablename::regclass) DESC`, samplePurchases)
	if err != nil {
		return err
	}
	definitions, err := rig.Query[definition](ctx, url, `
		SELECT conrelid::regclass::text, format('ALTER TABLE %s DROP CONSTRAINT %I;', conrelid::regclass, conname),
			format('ALTER TABLE %s ADD CONSTRAINT %I %s;', conrelid::regclass, conname, pg_get_constraintdef(oid)), contype = 'f'
		FROM pg_constraint WHERE contype = 'f' OR contype IN ('p', 'u') AND conrelid::regclass::text = ANY ($1)
		UNION ALL
		SELECT tablename, format('DROP INDEX %I;', indexname), indexdef || ';', false
		FROM pg_indexes WHERE tablename = ANY ($1) AND indexname NOT IN (SELECT conname FROM pg_constraint)`, tables)
	if err != nil {
		return err
	}
	before, after := fmt.Sprintf(`UPDATE stock SET available = %[1]d - (%[1]d - available) * %[2]d;`, unitsEach, copies), ""
	dropOf, createOf := map[string]string{}, map[string]string{}
	for _, d := range definitions {
		if d.Foreign {
			before, after = before+d.Drop, after+d.Create
		} else {
			dropOf[d.Table], createOf[d.Table] = dropOf[d.Table]+d.Drop, createOf[d.Table]+d.Create
		}
	}
	if err := rig.Exec(ctx, url, before); err != nil {
		return err
	}
	// The first four bytes of a time-ordered UUID count in 65 s. The copies take the counts before ours.
	firstTick := int(time.Now().Add(-time.Hour).UnixMilli()>>16) - copies
	filling, running := errgroup.WithContext(ctx)
	filling.SetLimit(3) // two to compute, and one to wait for the disk
	for _, table := range tables {
		filling.Go(func() error {
			fill, err := fillStatements(running, url, table, copies, firstTick)
			if err == nil {
				err = rig.Exec(running, url, dropOf[table]+fill+createOf[table])
			}
			if err != nil {
				return fmt.Errorf("%s: %w", table, err)
			}
			return rig.Exec(running, url, `VACUUM ANALYZE `+table)
		})
	}
	if err := filling.Wait(); err != nil {
		return err
	}
	return rig.Exec(ctx, url, after)
}

// How a copy gets its own value in a unique column that is no time-ordered UUID.
var uniqueColumns = map[string]string{
	"orders.number":        `nextval('order_numbers')`,
	"orders.checkout_id":   `md5(checkout_id::text || copy)::uuid`,
	"idempotency_keys.key": `md5(key || copy)::uuid`,
	"customer_tokens.hash": `sha256(hash || int4send(copy))`,
	"payments.provider_id": `'pi_' || left(md5(provider_id || copy), 24)`,
	"payments.intent_id":   `'pi_' || left(md5(intent_id || copy), 24)`,
	"webhook_events.id":    `'evt_' || left(md5(id || copy), 24)`,
}

func fillStatements(ctx context.Context, url, table string, copies, firstTick int) (string, error) {
	columns, err := rig.Query[struct {
		Name, Type string
		Identity   bool
	}](ctx, url, `
		SELECT column_name::text, data_type::text, is_identity = 'YES' FROM information_schema.columns
		WHERE table_schema = 'public' AND table_name = $1 ORDER BY ordinal_position`, table)
	var values []string
	var restart string
	for _, column := range columns {
		value := cmp.Or(uniqueColumns[table+"."+column.Name], column.Name)
		switch {
		case column.Identity:
			value = fmt.Sprintf(`%[1]s + (copy - 1) * (SELECT max(%[1]s) FROM sample)`, column.Name)
			restart = fmt.Sprintf(`SELECT setval(pg_get_serial_sequence('%[1]s', '%[2]s'), max(%[2]s) * %[3]d) FROM sample;`, table, column.Name, copies)
		case column.Type == "uuid" && value == column.Name && column.Name != "product_id":
			value = fmt.Sprintf(`encode(int4send(%d + copy) || substr(uuid_send(%s), 5), 'hex')::uuid`, firstTick, column.Name)
		}
		values = append(values, value)
	}
	return fmt.Sprintf(`
		CREATE TEMPORARY TABLE sample AS TABLE %[1]s;
		TRUNCATE %[1]s;
		INSERT INTO %[1]s OVERRIDING SYSTEM VALUE
		SELECT copied.* FROM generate_series(1, %[2]d) copy, LATERAL (SELECT %[3]s FROM sample OFFSET 0) copied;`,
		table, copies, strings.Join(values, ", ")) + restart, err
}
