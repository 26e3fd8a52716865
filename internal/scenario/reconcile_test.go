package scenario

import (
	"net/http"
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/oncecart/oncecart/internal/app"
	"github.com/oncecart/oncecart/internal/dev/sandbox"
	"github.com/oncecart/oncecart/internal/dev/testkit"
	"github.com/oncecart/oncecart/internal/platform/database"
	"github.com/oncecart/oncecart/internal/platform/fault"
	"github.com/oncecart/oncecart/internal/shop/finding"
	"github.com/oncecart/oncecart/internal/shop/order"
)

func reconcileRuns(shop *testkit.Shop) []finding.Reconciliation {
	return testkit.Decode[database.List[finding.Reconciliation]](shop.Admin.Get("/v1/admin/reconciliations"), http.StatusOK).Data
}

func TestReconciliationFindsEachDifferenceOnceAcrossPages(t *testing.T) {
	t.Parallel()
	shop := payShop(t)
	provider := shop.Sandbox
	provider.HoldRefunds(true)
	must := func(_ any, err error) { require.NoError(t, err) }
	want := map[uuid.UUID][]finding.Kind{}
	next := func(card string, kinds ...finding.Kind) (testkit.Order, string) {
		require.NoError(t, provider.AddBalanceNoise(45))
		placed := shop.NewOrder()
		if len(kinds) > 0 {
			want[placed.ID] = kinds
		}
		if card == "" {
			return placed, ""
		}
		return placed, string(placed.Pay(card).ProviderID)
	}

	missed, _ := next("", finding.MissedCharge)
	payUnheard(shop, missed)
	missedPage, _ := next("", finding.MissedCharge)
	require.NoError(t, provider.CompleteSession(string(missedPage.PayHosted().ProviderID), sandbox.Paid))
	sound, _ := next(testkit.Visa)
	sound.Refund(testkit.JSON{"amount": 100})
	twice, _ := next(testkit.Visa, finding.SurplusCharge)
	must(provider.OutsideCharge(2500, "usd", map[string]string{"order_id": twice.ID.String()}))
	stray, _ := next("", finding.StrayCharge)
	must(provider.OutsideCharge(2500, "usd", map[string]string{"order_id": stray.ID.String()}))
	_, intent := next(testkit.Visa, finding.AmountMismatch)
	require.NoError(t, provider.AlterCharge(intent, 2400))
	lagging, laggingIntent := next(testkit.Visa, finding.MissingCharge)
	require.NoError(t, provider.HideBalanceTransaction(laggingIntent, true))
	refunded, _ := next(testkit.Visa, finding.MissingRefund)
	require.NoError(t, provider.HideBalanceTransaction(string(refunded.Refund(testkit.JSON{"amount": 100}).ProviderID), true))
	_, intent = next(testkit.Visa, finding.OutsideRefund)
	must(provider.DashboardRefund(intent, 100))
	_, intent = next(testkit.Visa, finding.Dispute)
	must(provider.OpenDispute(intent))
	bounced, _ := next(testkit.FailingRefundCard, finding.RefundFailed)
	bounced.Refund(testkit.JSON{"amount": 100})
	require.NoError(t, provider.ResolveRefunds())

	shop.RunJob("reconcile")
	first, found := reconcileRuns(shop)[0], map[uuid.UUID][]finding.Kind{}
	for _, f := range first.Findings {
		found[f.OrderID] = append(found[f.OrderID], f.Kind)
	}
	assert.Equal(t, want, found)
	assert.Greater(t, first.Movements, int64(500), "six pages")
	payAssertOnce(t, missed)
	payAssertOnce(t, missedPage)
	assert.EqualValues(t, 2500, twice.Kept())
	assert.Equal(t, order.PendingPayment, stray.Now().Status)

	rows := func() []int {
		return []int{shop.Count("findings"), shop.Count("refunds"), shop.Count("order_history"), shop.Count("outbox"), len(provider.Events(""))}
	}
	before := rows()
	require.NoError(t, provider.ForgetKeys())
	shop.RunJob("reconcile")
	assert.Equal(t, before, rows(), "a second run changes nothing")
	assert.Empty(t, reconcileRuns(shop)[0].Findings)

	require.NoError(t, provider.HideBalanceTransaction(laggingIntent, false))
	stray.Pay(testkit.Visa)
	shop.RunJob("reconcile")
	assert.Empty(t, lagging.OpenFindings(), "its row has turned up")
	assert.Empty(t, stray.OpenFindings(), "it is surplus now")
	assert.EqualValues(t, 2500, stray.Kept())

	open := func() []finding.Finding {
		return testkit.Decode[database.List[finding.Finding]](shop.Admin.Get("/v1/admin/findings?open=true"), http.StatusOK).Data
	}
	require.Len(t, open(), 5)
	shop.Admin.Post("/v1/admin/findings/"+open()[0].ID.String()+"/resolve", nil).Require(http.StatusOK)
	shop.RunJob("reconcile")
	assert.Len(t, open(), 4, "what a person has resolved stays so")
}

func TestReconciliationLeavesYoungMovementsAlone(t *testing.T) {
	t.Parallel()
	shop := payShop(t)
	unheard := shop.NewOrder()
	payUnheard(shop, unheard)
	_, lagging := payNewOrder(shop, 1, testkit.Visa)
	require.NoError(t, shop.Sandbox.HideBalanceTransaction(string(lagging.ProviderID), true))

	patient := shop.StartInstance(app.Environment{"RECONCILE_GRACE": "2h"})
	shop.Admin.On(patient).Post("/v1/admin/jobs/reconcile/run", nil).Require(http.StatusOK)
	assert.Zero(t, shop.Count("findings"))

	shop.RunJob("reconcile")
	assert.Equal(t, 2, shop.Count("findings"))
}

func TestAReportThatCannotBeReadAccusesNobody(t *testing.T) {
	t.Parallel()
	shop := payShop(t)
	unheard := shop.NewOrder()
	payUnheard(shop, unheard)
	payNewOrder(shop, 1, testkit.Visa)
	foreign, err := shop.Sandbox.OutsideCharge(900, "usd", nil)
	require.NoError(t, err)
	_, err = shop.Sandbox.DashboardRefund(foreign.ID, 0) // the first row, whose intent has to be read
	require.NoError(t, err)
	fails := func(kind sandbox.FaultKind, operation sandbox.Operation) {
		require.NoError(t, shop.Sandbox.AddFault(sandbox.Fault{Kind: kind, Operation: operation, Times: 1}))
		shop.Admin.Post("/v1/admin/jobs/reconcile/run", nil).Refused(http.StatusServiceUnavailable, fault.Unavailable)
		assert.Contains(t, reconcileRuns(shop)[0].Error, "no usable answer")
		assert.Zero(t, shop.Count("findings WHERE resolved_at IS NULL"))
	}

	fails(sandbox.Garbled, sandbox.ListBalance)
	fails(sandbox.Down, sandbox.GetIntent)

	payAssertOnce(t, unheard, "one bad row does not hold up those behind it")
}
