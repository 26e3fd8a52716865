package stripe

import (
	"bufio"
	"errors"
	"io"
	"net/url"
	"os/exec"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	sdk "github.com/stripe/stripe-go/v85"

	"github.com/oncecart/oncecart/internal/checkout"
	"github.com/oncecart/oncecart/internal/dev/needs"
	"github.com/oncecart/oncecart/internal/shop/payment"
)

// startMock runs Stripe's own mock, which holds each request to Stripe's OpenAPI file.
func startMock(t *testing.T) *url.URL {
	t.Helper()
	// Without both addresses it would listen on every interface.
	mock := exec.CommandContext(t.Context(), needs.Program(t, "stripe-mock"), "-http-addr", "127.0.0.1:0", "-https-addr", "127.0.0.1:0")
	output, err := mock.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, mock.Start())
	t.Cleanup(func() { _ = mock.Wait() }) // the test's context has killed it

	for lines := bufio.NewScanner(output); lines.Scan(); {
		if address, ok := strings.CutPrefix(lines.Text(), "Listening for HTTP at address: "); ok {
			go func() { _, _ = io.Copy(io.Discard, output) }()
			return &url.URL{Scheme: "http", Host: address}
		}
	}
	require.FailNow(t, "stripe-mock ended before it listened")
	return nil
}

func TestEveryRequestPassesStripesOwnMock(t *testing.T) {
	t.Parallel()
	mock := startMock(t)
	provider, ctx := providerAt(t, mock.String()), t.Context()
	card := payment.Payment{
		ID: uuid.New(), OrderID: uuid.New(), Attempt: 1, Method: payment.Card, Amount: 2500, Currency: "USD", ProviderID: "pi_1",
		Description: "Shop order 1001", Email: "shopper@example.com", PaymentMethod: "pm_card_visa",
		ReturnURL: "https://shop.example/orders/1", CreatedAt: time.Now(),
	}
	hosted := card
	hosted.Method, hosted.ProviderID = payment.Hosted, "cs_1"
	refund := payment.Refund{ID: uuid.New(), OrderID: card.OrderID, Amount: 100, IntentID: "pi_1"}
	only := func(_ any, err error) error { return err }
	movements := func(cursor string) error {
		_, _, err := provider.Movements(ctx, time.Now(), cursor)
		return err
	}

	calls := map[string][]error{
		"Open":         {only(provider.Open(ctx, card)), only(provider.Open(ctx, hosted))},
		"Confirm":      {only(provider.Confirm(ctx, card))},
		"Inspect":      {only(provider.Inspect(ctx, card)), only(provider.Inspect(ctx, hosted))},
		"Cancel":       {only(provider.Cancel(ctx, card)), only(provider.Cancel(ctx, hosted))},
		"Intent":       {only(provider.Intent(ctx, "pi_1"))},
		"Refund":       {only(provider.Refund(ctx, refund))},
		"FindRefund":   {only(provider.FindRefund(ctx, refund))},
		"Movements":    {movements(""), movements("txn_1")},
		"ParseWebhook": nil, // sends nothing
	}
	for method := range reflect.TypeFor[checkout.Provider]().Methods() {
		assert.Contains(t, calls, method.Name)
		assert.NoError(t, errors.Join(calls[method.Name]...), method.Name)
	}

	for name, value := range map[string]string{"colour": "red", "capture_method": "whenever"} {
		params := &sdk.PaymentIntentCreateParams{Amount: &card.Amount, Currency: new("usd")}
		_, err := readIntent(provider.client.V1PaymentIntents.Create(ctx, params))
		require.NoError(t, err)
		params.AddExtra(name, value)
		_, err = readIntent(provider.client.V1PaymentIntents.Create(ctx, params))
		assert.ErrorAs(t, err, new(checkout.Refusal), "the mock does refuse a bad %s", name)
	}
}
