package scenario

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/oncecart/oncecart/internal/dev/sandbox"
	"github.com/oncecart/oncecart/internal/dev/testkit"
)

// A refund has two guards, its key and the look before each send. Each of these
// tests leaves only one of them to do the work.

func TestTwoDriversThatBothFindNoRefundMakeOne(t *testing.T) {
	t.Parallel()
	shop := payShop(t)
	placed, _ := payNewOrder(shop, 1, testkit.Visa)
	sending := payGateBefore(shop, sandbox.CreateRefund)

	shop.WithoutWaiting(func() {
		placed.Refund(testkit.JSON{"amount": 1000})
		<-sending.Reached
		shop.RunJob("recover-payments")
		sending.Open()
	})

	require.Len(t, placed.ProviderKeys(sandbox.CreateRefund), 2, "both sent it")
	assert.EqualValues(t, 1500, placed.Kept())
}

func TestARefundWhoseReplyWasLostIsFoundAndNotSentAgain(t *testing.T) {
	t.Parallel()
	shop := payShop(t)
	placed, _ := payNewOrder(shop, 1, testkit.Visa)
	placed.ProviderFault(sandbox.Fault{Kind: sandbox.LoseReply, Operation: sandbox.CreateRefund, Times: 1})
	shop.WithoutWaiting(func() { placed.Refund(testkit.JSON{"amount": 1000}) })
	require.Zero(t, placed.Now().Refunded, "the shop has not heard")

	require.NoError(t, shop.Sandbox.ForgetKeys())
	shop.RunJob("recover-payments")

	assert.EqualValues(t, 1500, placed.Kept())
	assert.EqualValues(t, 1000, placed.Now().Refunded)
}
