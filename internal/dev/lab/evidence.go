package lab

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/oncecart/oncecart/internal/platform/money"
)

// Table is some of the rows that a play has left, as text.
type Table struct {
	Name    string     `json:"name"`
	Columns []string   `json:"columns"`
	Rows    [][]string `json:"rows"`
}

// The columns that both sides' tables have.
var tables = map[string]string{
	"orders":           `SELECT number, customer_id, cart_id, status FROM orders ORDER BY number`,
	"payments":         `SELECT order_id, intent_id, status FROM payments`,
	"shipments":        `SELECT order_id, status FROM shipments`,
	"emails":           `SELECT order_id, kind FROM emails`,
	"stock":            `SELECT available FROM stock`,
	"products":         `SELECT sku, name, price FROM products`,
	"wallets":          `SELECT customer_id, balance FROM wallets ORDER BY balance`,
	"idempotency_keys": `SELECT key FROM idempotency_keys ORDER BY key`,
	"reports":          `SELECT id, orders FROM reports ORDER BY id`,
}

// count counts rows, as in count("orders WHERE status = 'PAID'").
func (s *stage) count(from string) int { return peek[int](s, `SELECT count(*) FROM `+from) }

func (s *stage) balance(of shopper) int64 {
	return peek[int64](s, `SELECT balance FROM wallets WHERE customer_id = $1`, of.id)
}

func oneOrder(s *stage) (held bool, summary string) {
	orders := s.count("orders")
	return orders == 1, "One cart became " + counted(orders, "order") + "."
}

func paidOnce(s *stage) (held bool, summary string) {
	var kept int64
	for _, charge := range s.charges() {
		kept += charge.Kept()
	}
	status := peek[string](s, `SELECT status FROM orders`)
	return kept == mugPrice && status == "PAID", fmt.Sprintf("Alice is out %s for a %s mug, after %s. The order is %s.",
		dollars(kept), dollars(mugPrice), counted(len(s.charges()), "charge"), status)
}

func oneReceipt(s *stage) (held bool, summary string) {
	paid, receipts := s.count("orders WHERE status = 'PAID'"), s.count("emails WHERE kind = 'receipt'")
	return paid == 1 && receipts == 1, fmt.Sprintf("%s got %s.", counted(paid, "paid order"), counted(receipts, "receipt"))
}

func bobGets(meant int64) func(*stage) (held bool, summary string) {
	return func(s *stage) (bool, string) {
		sent, received := openingBalance-s.balance(s.alice), s.balance(s.bob)-openingBalance
		return sent == meant && received == meant,
			fmt.Sprintf("Alice meant to send %s, and Bob got %s.", dollars(meant), dollars(received))
	}
}

func dollars(cents int64) string { return money.Currency("USD").Format(cents) }

// report judges the play, and gathers what the page shows of it.
func (s *stage) report(e *experiment) (side Side) {
	side.Held, side.Summary = e.check(s)
	readable := s.namer()
	for _, a := range s.actors {
		side.Actors = append(side.Actors, a.name)
	}
	// A request that polls a row says nothing new by it.
	side.Steps = slices.CompactFunc(s.steps, func(a, b *Step) bool { return *a == *b })
	for _, step := range side.Steps {
		step.Guard = s.naive == nil && step.Kind != kindWake && strings.Contains(step.Text+step.Detail, e.guard)
		step.Result, step.Detail = readable(step.Result), readable(step.Detail)
	}

	for _, name := range e.tables {
		side.Tables = append(side.Tables, s.table(name))
	}
	charges := Table{Name: "charges at the provider", Columns: []string{"order_id", "intent_id", "amount", "kept"}}
	for _, charge := range s.charges() {
		charges.Rows = append(charges.Rows, []string{charge.OrderID, charge.IntentID, dollars(charge.Amount), dollars(charge.Kept())})
	}
	if charges.Rows != nil {
		side.Tables = append(side.Tables, charges)
	}
	for _, table := range side.Tables {
		for _, row := range table.Rows {
			for i := range row {
				row[i] = readable(row[i])
			}
		}
	}
	return side
}

func (s *stage) table(name string) Table {
	rows := got(s.db.Query(s.ctx, tables[name], pgx.QueryResultFormats{pgx.TextFormatCode}))
	table := Table{Name: name}
	for _, column := range rows.FieldDescriptions() {
		table.Columns = append(table.Columns, column.Name)
	}
	table.Rows = got(pgx.CollectRows(rows, func(row pgx.CollectableRow) (cells []string, _ error) {
		for _, value := range row.RawValues() {
			cells = append(cells, string(value))
		}
		return cells, nil
	}))
	return table
}

var longID = regexp.MustCompile(`[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{8}([0-9a-f]{4})|\b(pi_|ch_|re_|evt_)\w{8,}(\w{4})`)

// namer puts names in place of the ids that have one, and shortens the rest.
func (s *stage) namer() func(string) string {
	names := peek[[]string](s, `
		SELECT ARRAY(SELECT unnest(ARRAY[id::text, 'order-' || number]) FROM orders)`)
	for name, who := range map[string]shopper{"alice": s.alice, "bob": s.bob} {
		names = append(names, who.id.String(), name, who.cart.String(), name+"-cart", who.secondCart.String(), name+"-cart-2")
	}
	known := strings.NewReplacer(names...)
	return func(text string) string { return longID.ReplaceAllString(known.Replace(text), "$2…$1$3") }
}
