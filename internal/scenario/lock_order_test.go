package scenario

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/oncecart/oncecart/internal/dev/racing"
	"github.com/oncecart/oncecart/internal/dev/testkit"
	"github.com/oncecart/oncecart/internal/platform/database"
)

// assertLocksLowestFirst sends a request that needs both rows of a table. While
// it waits for the lower id it must not hold the higher: whoever has the lower
// may want that next, and the two would deadlock.
func assertLocksLowestFirst(t *testing.T, shop *testkit.Shop, table, id string, request func() testkit.Reply) {
	t.Helper()
	lowest := fmt.Sprintf(`%s = (SELECT %[1]s FROM %s ORDER BY 1 LIMIT 1)`, id, table)
	// The update stores that row last, and the statistics make PostgreSQL read the rows as they are stored.
	shop.Exec(fmt.Sprintf(`UPDATE %s SET %s = %[2]s WHERE %s; ANALYZE %[1]s`, table, id, lowest))
	commit := holdOpen(t, shop, func(tx database.Tx) error {
		return tx.Exec(`SET LOCAL idle_in_transaction_session_timeout = 0; SELECT FROM ` + table + ` WHERE ` + lowest + ` FOR UPDATE`).Error
	})

	reply := racing.Go(request)
	racing.UntilBlocked(t, shop.DB, 1)
	free := shop.Count(`(SELECT FROM ` + table + ` FOR UPDATE SKIP LOCKED) AS free`)
	commit()

	assert.Equal(t, 1, free, "the higher id was locked first")
	(<-reply).Require(http.StatusCreated)
}

func TestAnOrderLocksStockInTheOrderOfItsIDs(t *testing.T) {
	t.Parallel()
	shop := testkit.NewShop(t, testkit.NoWorkers())
	shop.AddProduct("lamp", 3000, 10)
	basket := shop.NewCustomer().NewCart(testkit.CartBody(testkit.Item("lamp", 1), testkit.Item("mug", 1)))

	assertLocksLowestFirst(t, shop, "stock", "product_id", basket.TryOrder)
}

func TestATransferLocksWalletsInTheOrderOfTheirIDs(t *testing.T) {
	t.Parallel()
	shop := testkit.NewShop(t, testkit.NoWorkers())
	both := []testkit.Customer{topUp(shop, shop.NewCustomer(), 500), topUp(shop, shop.NewCustomer(), 500)}

	for i, sender := range both {
		assertLocksLowestFirst(t, shop, "wallets", "customer_id", func() testkit.Reply {
			return sender.Post("/v1/wallet/transfers", testkit.JSON{"to_customer_id": both[1-i].ID, "amount": 100})
		})
	}
}
