package report

import (
	"context"
	"encoding/json"
	"sync"

	"gorm.io/gorm"

	"github.com/oncecart/oncecart/internal/once"
	"github.com/oncecart/oncecart/internal/platform/database"
)

// Duplicates counts what each layer catches, across instances and restarts.
//
// A write for each duplicate would make a storm of them queue for one row. So an
// instance counts in memory, and Flush adds that to the table. These are
// statistics: a crash loses what was not flushed, and a flush whose commit goes
// unanswered may be added twice.
type Duplicates struct {
	DB *database.DB

	mu      sync.Mutex
	pending map[once.Layer]int64
}

// Add counts duplicates.
func (d *Duplicates) Add(layer once.Layer, caught int64) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.pending == nil {
		d.pending = map[once.Layer]int64{}
	}
	d.pending[layer] += caught
}

// Flush stores what has been counted, or keeps it for the next time.
func (d *Duplicates) Flush(ctx context.Context) error {
	d.mu.Lock()
	batch := d.pending
	d.pending = nil
	d.mu.Unlock()
	if batch == nil {
		return nil
	}

	counts, _ := json.Marshal(batch) // strings and integers always encode
	// Not cancelled, since that could leave the commit unanswered.
	err := d.DB.InTx(context.WithoutCancel(ctx), func(tx database.Tx) error {
		// Sorted, so that two instances lock the rows in the same order.
		return tx.Exec(`
			INSERT INTO duplicates (day, layer, caught)
			SELECT (now() AT TIME ZONE 'UTC')::date, key, value::bigint FROM json_each_text($1::text::json) ORDER BY key
			ON CONFLICT (day, layer) DO UPDATE SET caught = duplicates.caught + excluded.caught`, string(counts)).Error
	})
	if err != nil {
		for layer, caught := range batch {
			d.Add(layer, caught)
		}
	}
	return err
}

// Caught returns each layer's count over the last few days.
func Caught(q *gorm.DB, days int) (map[once.Layer]int64, error) {
	type row struct {
		Layer  once.Layer
		Caught int64
	}
	rows, err := database.All[row](q, `
		SELECT layer, sum(caught)::bigint AS caught FROM duplicates
		WHERE day > (now() AT TIME ZONE 'UTC')::date - $1::int GROUP BY layer`, days)
	counts := map[once.Layer]int64{}
	for _, r := range rows {
		counts[r.Layer] = r.Caught
	}
	return counts, err
}
