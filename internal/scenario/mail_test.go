package scenario

import (
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/oncecart/oncecart/internal/app"
	"github.com/oncecart/oncecart/internal/dev/racing"
	"github.com/oncecart/oncecart/internal/dev/testkit"
	"github.com/oncecart/oncecart/internal/dev/testsmtp"
	"github.com/oncecart/oncecart/internal/platform/database"
	"github.com/oncecart/oncecart/internal/platform/fault"
	"github.com/oncecart/oncecart/internal/shop/email"
)

func shopWithMailServer(t *testing.T, with ...testkit.Option) (*testkit.Shop, *testsmtp.Server) {
	t.Helper()
	inbox := testsmtp.Start(t)
	return testkit.NewShop(t, append(with, testkit.Setting("SMTP_URL", inbox.URL()))...), inbox
}

func awaitMail(shop *testkit.Shop, status string, n int) {
	shop.T.Helper()
	racing.Until(shop.T, "the mail is "+status, func() bool { return shop.Count("emails WHERE status = $1", status) == n })
}

func TestTheReceiptShowsWhatWasChargedAndOpensItsOrder(t *testing.T) {
	t.Parallel()
	shop, inbox := shopWithMailServer(t, testkit.Setting("PUBLIC_URL", "https://shop.example"))
	shop.SetPrice("mug", 1999)
	shop.Admin.Put("/v1/admin/coupons/QUARTER", testkit.JSON{"percent_off": 25}).Require(http.StatusOK)
	cart := testkit.CartBody(testkit.Item("mug", 1))
	cart["coupon_code"] = "quarter"
	placed := shop.NewCustomer().NewCart(cart).PlaceOrder()

	placed.Pay(testkit.Visa)
	awaitMail(shop, "SENT", 1)

	receipt := inbox.Mails()[0]
	assert.EqualValues(t, 1499, placed.Kept())
	assert.Equal(t, []string{"shopper@example.com"}, receipt.Recipients)
	assert.Equal(t, `"Oncecart" <no-reply@shop.example>`, receipt.Header.Get("From"))
	assert.Equal(t, "Your receipt for order #"+placed.Number, receipt.Subject)
	assert.Contains(t, receipt.Text, "1 × A mug: $19.99\n\nSubtotal: $19.99\nDiscount (QUARTER): -$5.00\nShipping: $0.00\nTotal paid: $14.99\n")
	assert.Contains(t, receipt.HTML, "$14.99")

	link, err := url.Parse(regexp.MustCompile(`https://\S+`).FindString(receipt.Text))
	require.NoError(t, err)
	assert.Contains(t, receipt.HTML, link.String())
	key := link.Query().Get("key")
	shop.As("").Get("/v1"+link.Path, "Order-Key", key).Require(http.StatusOK)
	assert.Zero(t, shop.Count("emails WHERE strpos(emails::text, $1) > 0", key), "the key is not stored")
}

func TestTheShopperHearsOfTheParcelAndOfEachRefund(t *testing.T) {
	t.Parallel()
	shop, inbox := shopWithMailServer(t)
	placed := shop.NewCustomer().CartWith("mug", 3).PlaceOrder()
	placed.Pay(testkit.Visa)

	placed.Refund(testkit.JSON{"items": []testkit.JSON{testkit.Item("mug", 1)}})
	shop.Admin.Post(placed.AdminPath()+"/ship", testkit.JSON{"carrier": "Post", "tracking_number": "RR1"}).Require(http.StatusOK)
	placed.Refund(testkit.JSON{"amount": 300, "to": "wallet"})
	awaitMail(shop, "SENT", 4)

	var all string
	for _, mail := range inbox.Mails() {
		all += mail.Text
	}
	for _, said := range []string{"2 × A mug\n", "Tracking:\n  Post\n  RR1\n", "1 × A mug: $25.00\n\nRefunded: $25.00", "store credit.\n\nRefunded: $3.00"} {
		assert.Equal(t, 1, strings.Count(all, said), "%q in %s", said, all)
	}
}

func TestWhatWasTypedStaysTextInTheMail(t *testing.T) {
	t.Parallel()
	const typed = `<b>Zoë</b> & "{{.Link}}"`
	shop, inbox := shopWithMailServer(t, testkit.Demo(), testkit.Setting("SHOP_NAME", "Tom's <Shop>\r\nBcc: other@example.com"))
	cart, address := testkit.CartBody(testkit.Item("mug", 1)), testkit.Address()
	address["name"], cart["shipping_address"] = typed, address
	placed := shop.NewCustomer().NewCart(cart).PlaceOrder()
	// The API refuses a line break in a name. A fork's own code might not.
	shop.Exec(`UPDATE order_lines SET name = $1`, "Mug\r\nTotal paid: $0.01")

	placed.Pay(testkit.Visa)
	awaitMail(shop, "SENT", 1)

	receipt := inbox.Mails()[0]
	assert.Equal(t, []string{"shopper@example.com"}, receipt.Recipients)
	assert.Empty(t, receipt.Header.Get("Bcc"))
	assert.Contains(t, receipt.Text, typed)
	assert.Equal(t, 1, strings.Count(receipt.Text, "\nTotal paid"))
	assert.Contains(t, receipt.HTML, "&lt;b&gt;Zoë&lt;/b&gt; &amp; &#34;{{.Link}}&#34;")
	assert.NotContains(t, receipt.HTML, "<Shop>")
	for _, path := range []string{"/demo/mail", "/demo/mail?text", "/demo/mail?id=unknown"} {
		page := string(shop.As("").Get(path).Require(http.StatusOK).Body)
		assert.Contains(t, page, "Zoë")
		assert.NotContains(t, page, "<b>")
	}
}

func TestWorkersOnTwoInstancesSendEachMailOnce(t *testing.T) {
	t.Parallel()
	shop, inbox := shopWithMailServer(t, testkit.Instances(2))
	// The first mail is still on its way while a later one is claimed and sent.
	gate, slow := racing.NewGate(t), shop.NewOrder()
	inbox.Answer(func(testsmtp.Mail) int {
		inbox.Answer(nil)
		gate.Wait()
		return 250
	})
	slow.Pay(testkit.Visa)
	<-gate.Reached

	racing.All(3, func(int) any { return shop.NewOrder().Pay(testkit.Visa) })
	racing.Until(t, "the others are sent", func() bool { return shop.Count("emails WHERE status = 'SENT' AND order_id <> $1", slow.ID) == 3 })
	gate.Open()

	awaitMail(shop, "SENT", 4)
	assert.Len(t, inbox.Mails(), 4)
}

func TestAMailIsRetriedUnderOneMessageID(t *testing.T) {
	t.Parallel()
	shop, inbox := shopWithMailServer(t)
	inbox.Answer(func(testsmtp.Mail) int {
		inbox.Answer(nil)
		return 451
	})
	placed := shop.NewOrder()
	placed.Pay(testkit.Visa)
	awaitMail(shop, "SENT", 1)

	// What a worker leaves behind when it is killed before recording the server's yes.
	shop.Exec(`UPDATE emails SET status = 'PENDING', due_at = now()`)
	awaitMail(shop, "SENT", 1)

	ids := testkit.Tally(inbox.Mails(), func(mail testsmtp.Mail) string { return mail.Header.Get("Message-ID") })
	assert.Equal(t, map[string]int{"<" + placed.Mail()[0].ID.String() + "@localhost>": 3}, ids)
}

func TestARefusedMailFailsAndTheAdminCanSendItAgain(t *testing.T) {
	t.Parallel()
	shop, inbox := shopWithMailServer(t)
	inbox.Answer(func(testsmtp.Mail) int { return 550 })
	shop.NewOrder().Pay(testkit.Visa)
	awaitMail(shop, "FAILED", 1)
	list := func(query string) []email.Email {
		return testkit.Decode[database.List[email.Email]](shop.Admin.Get("/v1/admin/emails?"+query), http.StatusOK).Data
	}
	failed := list("status=failed")[0]
	assert.Equal(t, 1, failed.Tries)
	assert.Contains(t, failed.Error, "550")
	assert.Empty(t, list("status=SENT"))

	inbox.Answer(nil)
	retry := "/v1/admin/emails/" + failed.ID.String() + "/retry"
	shop.Admin.Post(retry, nil).Require(http.StatusOK)
	awaitMail(shop, "SENT", 1)

	assert.Equal(t, "SENT", testkit.Decode[email.Email](shop.Admin.Post(retry, nil), http.StatusOK).Status, "a repeat sends nothing")
	problem := shop.Admin.Get("/v1/admin/emails?status=lost&order_id=7").Refused(http.StatusUnprocessableEntity, fault.ValidationFailed)
	assert.Len(t, problem.Errors, 2)
}

func TestAServerThatAlwaysSaysLaterIsGivenUpOn(t *testing.T) {
	t.Parallel()
	shop, inbox := shopWithMailServer(t)
	inbox.Answer(func(testsmtp.Mail) int { return 451 })
	shop.NewOrder().Pay(testkit.Visa)
	racing.Until(t, "the first try has failed", func() bool { return shop.Count("emails WHERE status = 'PENDING' AND error IS NOT NULL") == 1 })

	shop.Exec(`UPDATE emails SET tries = 100`)

	awaitMail(shop, "FAILED", 1)
}

func TestAReceiptIsSentAgainAtMostOnceAMinute(t *testing.T) {
	t.Parallel()
	shop := testkit.NewShop(t, testkit.Instances(2))
	placed := shop.NewOrder()
	ask := func(int) testkit.Reply { return placed.Owner.Post(placed.Path()+"/receipt", nil) }
	ask(0).Refused(http.StatusConflict, fault.InvalidTransition)
	placed.Pay(testkit.Visa)
	shop.NewCustomer().Post(placed.Path()+"/receipt", nil).Refused(http.StatusNotFound, fault.NotFound)

	replies := racing.All(10, ask)

	assert.Equal(t, map[string]int{"Accepted": 1, "repeat_submit": 9}, testkit.Tally(replies, testkit.Reply.Outcome))
	shop.AwaitEvents()
	assert.Equal(t, map[bool]int{false: 1, true: 1}, testkit.Tally(placed.Mail(), func(e email.Email) bool { return e.Resend }))
	assert.Equal(t, 2, shop.Count("emails WHERE status = 'PENDING' AND tries = 0"), "without a server, mail waits")
	shop.As("").Get("/demo/mail").Require(http.StatusNotFound)
}

func TestBadMailAndKafkaSettingsAreAllNamed(t *testing.T) {
	t.Parallel()
	environment := app.Environment{
		"SMTP_URL": "127.0.0.1:25", "MAIL_FROM": "the shop",
		"KAFKA_BROKERS": "127.0.0.1:x", "KAFKA_TLS": "perhaps", "KAFKA_TOPIC": "a b", "KAFKA_SASL_MECHANISM": "PLAIN",
	}

	_, err := app.LoadSettings(environment, "", nil)

	for name := range environment {
		assert.ErrorContains(t, err, "\n  "+name+" ")
	}
}
