package scenario

import (
	"math"
	"math/rand/v2"
	"net/http"
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/oncecart/oncecart/internal/dev/racing"
	"github.com/oncecart/oncecart/internal/dev/sandbox"
	"github.com/oncecart/oncecart/internal/dev/testkit"
	"github.com/oncecart/oncecart/internal/platform/database"
	"github.com/oncecart/oncecart/internal/platform/fault"
	"github.com/oncecart/oncecart/internal/platform/money"
	"github.com/oncecart/oncecart/internal/shop/order"
	"github.com/oncecart/oncecart/internal/shop/payment"
	"github.com/oncecart/oncecart/internal/shop/wallet"
)

var fromTheWallet = testkit.JSON{"method": "wallet"}

func creditsPath(customer uuid.UUID) string {
	return "/v1/admin/customers/" + customer.String() + "/wallet-credits"
}

func topUp(shop *testkit.Shop, customer testkit.Customer, amounts ...int64) testkit.Customer {
	shop.T.Helper()
	for _, amount := range amounts {
		shop.Admin.Post(creditsPath(customer.ID), testkit.JSON{"amount": amount, "reference": uuid.New()}).Require(http.StatusCreated)
	}
	return customer
}

func walletOf(customer testkit.Customer) int {
	return testkit.Decode[struct{ Balance int }](customer.Get("/v1/wallet"), http.StatusOK).Balance
}

func sumOfEntries(customer testkit.Customer) (sum int) {
	for cursor := new(""); cursor != nil; {
		page := testkit.Decode[database.List[wallet.Entry]](customer.Get("/v1/wallet/entries?cursor="+*cursor), http.StatusOK)
		for _, entry := range page.Data {
			sum += int(entry.Amount)
		}
		cursor = page.NextCursor
	}
	return sum
}

// behindLock starts n requests, and lets them go on only when all have got as
// far as they can without the rows that lock selects.
func behindLock(shop *testkit.Shop, lock string, n int, request func(int) testkit.Reply) []testkit.Reply {
	var replies <-chan []testkit.Reply
	require.NoError(shop.T, shop.DB.InTx(shop.T.Context(), func(tx database.Tx) error {
		require.NoError(shop.T, tx.Exec(`SET LOCAL idle_in_transaction_session_timeout = 0; `+lock).Error)
		replies = racing.Go(func() []testkit.Reply { return racing.All(n, request) })
		racing.UntilBlocked(shop.T, shop.DB, n)
		return nil
	}))
	return <-replies
}

func TestTwoOrdersCannotSpendTheSameCredit(t *testing.T) {
	t.Parallel()
	shop := testkit.NewShop(t, testkit.Instances(2))
	buyer := topUp(shop, shop.NewCustomer(), 2000, 400, 300)
	orders := []testkit.Order{buyer.CartWith("mug", 1).PlaceOrder(), buyer.CartWith("mug", 1).PlaceOrder()}

	replies := behindLock(shop, `SELECT FROM wallets FOR UPDATE`, 2, func(i int) testkit.Reply { return orders[i].TryPay(fromTheWallet) })

	assert.Equal(t, map[string]int{"Created": 1, "insufficient_funds": 1}, testkit.Tally(replies, testkit.Reply.Outcome))
	assert.ElementsMatch(t, []order.Status{order.Paid, order.PendingPayment}, []order.Status{orders[0].Now().Status, orders[1].Now().Status})
	assert.Equal(t, 200, walletOf(buyer))
	assert.Empty(t, shop.Sandbox.Calls())
}

func TestTheSameKeySucceedsAfterATopUp(t *testing.T) {
	t.Parallel()
	shop := testkit.NewShop(t)
	placed := shop.NewOrder()
	pay := func() testkit.Reply { return placed.Owner.PostKey("pay", placed.Path()+"/payments", fromTheWallet) }

	pay().Refused(http.StatusConflict, fault.InsufficientFunds)
	topUp(shop, placed.Owner, 2499)
	pay().Refused(http.StatusConflict, fault.InsufficientFunds)
	assert.Empty(t, placed.Now().Payments)

	topUp(shop, placed.Owner, 2501)
	assert.Empty(t, pay().Require(http.StatusCreated).Guard())
	assert.Equal(t, "idempotency-key", pay().Guard())
	assert.Equal(t, "payment-record", placed.TryPay(fromTheWallet).Guard())
	assert.Equal(t, 2500, walletOf(placed.Owner))
}

func TestWalletAndCardRacingPayOnce(t *testing.T) {
	t.Parallel()
	shop := testkit.NewShop(t, testkit.Instances(2))
	methods := []testkit.JSON{fromTheWallet, testkit.ByCard(testkit.Visa)}

	for range 4 {
		placed := topUp(shop, shop.NewCustomer(), 5000).CartWith("mug", 1).PlaceOrder()
		replies := behindLock(shop, `SELECT FROM orders WHERE status = 'PENDING_PAYMENT' FOR UPDATE`, 4,
			func(i int) testkit.Reply { return placed.TryPay(methods[i%2]) })

		for _, reply := range replies {
			assert.Contains(t, []string{"Created", "payment_in_progress"}, reply.Outcome())
		}
		racing.Until(t, "the order is paid", func() bool { return placed.Now().Status == order.Paid })
		assert.Equal(t, 2500, int(placed.Kept())+5000-walletOf(placed.Owner), "taken from card and wallet together")
	}
}

func TestTheWalletWaitsForACardThatMayStillSucceed(t *testing.T) {
	t.Parallel()
	shop := testkit.NewShop(t)
	placed := topUp(shop, shop.NewCustomer(), 2500).CartWith("mug", 1).PlaceOrder()
	atProvider := racing.NewGate(t)
	shop.Sandbox.SetHooks(sandbox.Hooks{Before: func(sandbox.Call) {
		shop.Sandbox.SetHooks(sandbox.Hooks{})
		atProvider.Wait()
	}})
	declined := racing.Go(func() testkit.Reply { return placed.TryPay(testkit.ByCard(testkit.DeclinedCard)) })
	<-atProvider.Reached

	placed.TryPay(fromTheWallet).Refused(http.StatusConflict, fault.PaymentInProgress)
	atProvider.Open()
	require.Equal(t, payment.Failed, testkit.Decode[payment.Payment](<-declined, http.StatusCreated).Status)

	placed.TryPay(fromTheWallet).Require(http.StatusCreated)
	assert.Equal(t, payment.Wallet, placed.Pay(testkit.Visa).Method, "a card gets the payment that has been made")
	assert.Zero(t, placed.Charges())
	assert.Zero(t, walletOf(placed.Owner))
}

func TestACardPaymentIsRefundedToTheWalletNoMoreThanOnce(t *testing.T) {
	t.Parallel()
	shop := testkit.NewShop(t, testkit.Instances(2))
	placed := shop.NewOrder()
	placed.Pay(testkit.Visa)

	replies := behindLock(shop, `SELECT FROM orders FOR UPDATE`, 2, func(int) testkit.Reply {
		return placed.TryRefund(testkit.JSON{"amount": 1500, "to": "wallet"})
	})

	assert.Equal(t, map[string]int{"Created": 1, "refund_exceeds_payment": 1}, testkit.Tally(replies, testkit.Reply.Outcome))
	assert.EqualValues(t, 2500, placed.Kept())
	placed.TryRefund(testkit.JSON{"amount": 1001}).Refused(http.StatusConflict, fault.RefundExceedsPayment)
	shop.Admin.Post(placed.AdminPath()+"/cancel", nil).Require(http.StatusOK)
	racing.Until(t, "the rest is back on the card", func() bool { return placed.Now().Refunded == 2500 })
	assert.EqualValues(t, 1500, placed.Kept())
	assert.Equal(t, 1500, walletOf(placed.Owner))
}

func TestAWalletPaymentGoesBackToTheWallet(t *testing.T) {
	t.Parallel()
	shop := testkit.NewShop(t, testkit.Instances(2))
	placed := topUp(shop, shop.NewCustomer(), 2500).CartWith("mug", 1).PlaceOrder()
	placed.TryPay(fromTheWallet).Require(http.StatusCreated)

	for range 2 {
		shop.Admin.PostKey("refund", placed.AdminPath()+"/refunds", testkit.JSON{"amount": 700}).Require(http.StatusCreated)
	}
	assert.Equal(t, 700, walletOf(placed.Owner))
	racing.All(4, func(int) testkit.Reply { return shop.Admin.Post(placed.AdminPath()+"/cancel", nil) })

	assert.Equal(t, 2500, walletOf(placed.Owner))
	assert.Empty(t, shop.Sandbox.Calls())
}

func TestAReferenceIsCreditedOnceForEver(t *testing.T) {
	t.Parallel()
	shop := testkit.NewShop(t, testkit.Instances(2))
	customer, credit := shop.NewCustomer(), testkit.JSON{"amount": 500, "reference": "ticket 7"}

	replies := racing.All(10, func(int) testkit.Reply { return shop.Admin.Post(creditsPath(customer.ID), credit) })
	assert.Equal(t, map[string]int{"": 1, "business-key": 9}, testkit.Tally(replies, testkit.Reply.Guard))

	shop.Exec(`UPDATE idempotency_keys SET created_at = now() - interval '1 year'`)
	shop.RunJob("prune")
	require.Zero(t, shop.Count("idempotency_keys"))

	assert.JSONEq(t, string(replies[0].Body), string(shop.Admin.Post(creditsPath(customer.ID), credit).Require(http.StatusCreated).Body))
	shop.Admin.Post(creditsPath(customer.ID), testkit.JSON{"amount": 600, "reference": " ticket 7 "}).
		Refused(http.StatusUnprocessableEntity, fault.ReferenceReused)
	assert.Equal(t, 500, walletOf(customer))
	assert.Empty(t, shop.Admin.Post(creditsPath(shop.NewCustomer().ID), credit).Require(http.StatusCreated).Guard(),
		"another customer's reference is another credit")
}

// It does not run in parallel, since its crowd would starve the other tests.
func TestAThousandTransfersAtOnceLoseNothing(t *testing.T) {
	shop := testkit.NewShop(t, testkit.Instances(2))
	customers, want := make([]testkit.Customer, 10), make([]int, 10)
	for i := range customers {
		customers[i], want[i] = shop.NewCustomer(), i%2*2000 // half of them have no wallet row yet
		if want[i] > 0 {
			topUp(shop, customers[i], int64(want[i]))
		}
	}
	type transfer struct{ from, to, amount int }
	transfers, random := make([]transfer, 1000), rand.New(rand.NewPCG(4, 4))
	for i := range transfers {
		from := random.IntN(10)
		transfers[i] = transfer{from, (from + 1 + random.IntN(9)) % 10, 1 + random.IntN(600)}
	}

	replies := racing.All(len(transfers), func(i int) testkit.Reply {
		body := testkit.JSON{"to_customer_id": customers[transfers[i].to].ID, "amount": transfers[i].amount}
		return customers[transfers[i].from].Post("/v1/wallet/transfers", body)
	})

	for i, reply := range replies {
		if reply.Status != http.StatusCreated {
			reply.Refused(http.StatusConflict, fault.InsufficientFunds)
			continue
		}
		want[transfers[i].from] -= transfers[i].amount
		want[transfers[i].to] += transfers[i].amount
	}
	assert.Len(t, testkit.Tally(replies, testkit.Reply.Outcome), 2, "some went through, and some met an empty wallet")
	for i, customer := range customers {
		assert.GreaterOrEqual(t, want[i], 0)
		assert.Equal(t, want[i], walletOf(customer))
		assert.Equal(t, want[i], sumOfEntries(customer))
	}
}

func TestTheDatabaseKeepsTheLedgerHonest(t *testing.T) {
	t.Parallel()
	shop := testkit.NewShop(t)
	topUp(shop, shop.NewCustomer(), 500)

	for sql, refusal := range map[string]string{
		`UPDATE ledger_entries SET amount = amount * 2`: "append-only",
		`UPDATE ledger_movements SET reference = 'x'`:   "append-only",
		`DELETE FROM ledger_entries`:                    "append-only",
		`TRUNCATE ledger_entries`:                       "append-only",
		`UPDATE wallets SET balance = -1`:               "ck_wallets_not_negative",

		`INSERT INTO ledger_entries SELECT gen_random_uuid(), id, customer_id, 1 FROM ledger_movements`: "sum to zero",
	} {
		assert.ErrorContains(t, shop.DB.Read(t.Context()).Exec(sql).Error, refusal, sql)
	}
}

func TestBadWalletInputMovesNoMoney(t *testing.T) {
	t.Parallel()
	shop := testkit.NewShop(t)
	sender, receiver := topUp(shop, shop.NewCustomer(), 500), shop.NewCustomer()
	transfer := func(to, amount any) testkit.Reply {
		return sender.Post("/v1/wallet/transfers", testkit.JSON{"to_customer_id": to, "amount": amount})
	}
	credit := func(to uuid.UUID, amount, reference any) testkit.Reply {
		return shop.Admin.Post(creditsPath(to), testkit.JSON{"amount": amount, "reference": reference})
	}
	names := func(field string, reply testkit.Reply) {
		t.Helper()
		assert.Equal(t, field, reply.Refused(http.StatusUnprocessableEntity, fault.ValidationFailed).Errors[0].Field)
	}

	for _, amount := range []any{0, -1, money.Max + 1, int64(math.MaxInt64), uint64(math.MaxUint64), 1.5, "5", nil} {
		names("amount", transfer(receiver.ID, amount))
		names("amount", credit(receiver.ID, amount, "ticket"))
	}
	for _, to := range []any{sender.ID, uuid.New(), uuid.Nil, "nobody", nil} {
		names("to_customer_id", transfer(to, 1))
	}
	for _, reference := range []any{nil, " ", "a\x00b"} {
		names("reference", credit(receiver.ID, 1, reference))
	}
	credit(uuid.New(), 1, "ticket").Refused(http.StatusNotFound, fault.NotFound)
	transfer(receiver.ID, 501).Refused(http.StatusConflict, fault.InsufficientFunds)
	sender.Post(creditsPath(sender.ID), testkit.JSON{"amount": 1, "reference": "mine"}).Require(http.StatusUnauthorized)
	sender.On(shop.StartInstance(map[string]string{"WALLET_TRANSFERS": ""})).
		Post("/v1/wallet/transfers", testkit.JSON{"to_customer_id": receiver.ID, "amount": 1}).
		Refused(http.StatusForbidden, fault.TransfersDisabled)

	assert.Equal(t, []int{500, 0}, []int{walletOf(sender), walletOf(receiver)})
	assert.Equal(t, 1, shop.Count("ledger_movements"))
}
