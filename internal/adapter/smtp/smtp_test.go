package smtp_test

import (
	"context"
	"net/url"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/oncecart/oncecart/internal/adapter/smtp"
	"github.com/oncecart/oncecart/internal/dev/testsmtp"
	"github.com/oncecart/oncecart/internal/shop/email"
)

var receipt = email.Message{
	ID: uuid.New(), Date: time.Now(), To: "o'x+tag@example.com", Subject: "Reçu", Text: "€25\n.\nend", HTML: "<p>€25</p>",
}

func send(ctx context.Context, t *testing.T, address string, message email.Message) error {
	t.Helper()
	server, err := smtp.New(address, "Café <shop@shop.example>")
	require.NoError(t, err)
	return server.Send(ctx, message)
}

func TestAMailArrivesAsTextAndHTMLWithItsRowsID(t *testing.T) {
	t.Parallel()
	inbox := testsmtp.Start(t)

	require.NoError(t, send(t.Context(), t, "smtp://"+url.UserPassword("shop", testsmtp.Password).String()+"@"+inbox.Addr, receipt))

	got := inbox.Mails()[0]
	assert.Equal(t, "shop", got.Login)
	assert.Equal(t, []string{receipt.To}, got.Recipients)
	assert.Equal(t, []string{receipt.Subject, receipt.Text, receipt.HTML}, []string{got.Subject, got.Text, got.HTML})
	assert.Equal(t, "<"+receipt.ID.String()+"@shop.example>", got.Header.Get("Message-ID"))
}

func TestALineBreakStartsNoHeader(t *testing.T) {
	t.Parallel()
	inbox := testsmtp.Start(t)
	inSubject, inAddress := receipt, receipt
	inSubject.Subject = "Hello\r\nBcc: other@example.com"
	inAddress.To = "a@example.com\r\nBcc: other@example.com"

	require.NoError(t, send(t.Context(), t, inbox.URL(), inSubject))
	require.ErrorIs(t, send(t.Context(), t, inbox.URL(), inAddress), email.ErrRefused)

	require.Len(t, inbox.Mails(), 1)
	assert.Empty(t, inbox.Mails()[0].Header.Get("Bcc"))
	assert.Equal(t, inSubject.Subject, inbox.Mails()[0].Subject)
}

func TestOnlyARefusalOfTheMailItselfIsFinal(t *testing.T) {
	t.Parallel()
	inbox := testsmtp.Start(t)
	inbox.Answer(func(testsmtp.Mail) int { return 550 })
	require.ErrorIs(t, send(t.Context(), t, inbox.URL(), receipt), email.ErrRefused)

	inbox.Answer(func(testsmtp.Mail) int { return 451 })
	for address, cause := range map[string]string{
		inbox.URL():                        "451",
		"smtp://shop:wrong@" + inbox.Addr:  "535",
		inbox.URL() + "?starttls=required": "STARTTLS",
		"smtps://" + inbox.Addr:            "tls",
	} {
		err := send(t.Context(), t, address, receipt)
		require.ErrorContains(t, err, cause)
		assert.NotErrorIs(t, err, email.ErrRefused, address)
	}
}

func TestASilentServerIsLeftWhenTheContextEnds(t *testing.T) {
	t.Parallel()
	inbox := testsmtp.Start(t)
	ctx, giveUp := context.WithCancel(t.Context())
	inbox.Answer(func(testsmtp.Mail) int {
		giveUp()
		<-t.Context().Done()
		return 250
	})

	assert.ErrorContains(t, send(ctx, t, inbox.URL(), receipt), "closed network connection")
}

func TestBadSettingsAreNamedWithoutThePassword(t *testing.T) {
	t.Parallel()
	for _, address := range []string{
		"127.0.0.1:25", "http://127.0.0.1", "smtp://", "smtp://u:hunter2@127.0.0.1:99999", "smtp://u:hunter2@127.0.0.1?x=1", "smtp://u:hunter2%@127.0.0.1",
	} {
		_, err := smtp.New(address, "nobody")

		require.ErrorContains(t, err, "SMTP_URL")
		require.ErrorContains(t, err, "MAIL_FROM")
		assert.NotContains(t, err.Error(), "hunter2")
	}
}
