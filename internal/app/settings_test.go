package app

import (
	"maps"
	"os"
	"regexp"
	"testing"
	"time"

	"github.com/caarlos0/env/v11"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func load(changed Environment) (Settings, error) {
	environment := Environment{
		"DATABASE_URL": "postgres://127.0.0.1/shop", "ADMIN_API_KEY": "0123456789abcdef",
		"STRIPE_SECRET_KEY": "sk_test_1", "STRIPE_WEBHOOK_SECRET": "whsec_1",
	}
	maps.Copy(environment, changed)
	return LoadSettings(environment, ":8080", NeedsAll)
}

func TestFourSettingsAreEnough(t *testing.T) {
	t.Parallel()
	settings, err := load(Environment{"STRIPE_WEBHOOK_SECRET": "whsec_new, whsec_old", "ORDER_HOLD": " ", "RECONCILE_GRACE": "0s"})

	require.NoError(t, err)
	assert.Equal(t, []string{"whsec_new", "whsec_old"}, settings.StripeWebhookSecrets)
	assert.Equal(t, "http://localhost:8080", settings.PublicURL)
	assert.Equal(t, settings.DatabaseURL, settings.DatabaseDirectURL)
	assert.Equal(t, 30*time.Minute, settings.OrderHold)
	assert.Equal(t, 200, settings.RateLimit)
	assert.False(t, settings.WalletTransfers)
}

func TestOneMessageNamesEveryWrongSettingAndNoSecret(t *testing.T) {
	t.Parallel()
	wrong := Environment{
		"DATABASE_URL": "postgres://shop:hunter2@host:port/x", "ADMIN_API_KEY": "hunter2", "STRIPE_SECRET_KEY": "",
		"STRIPE_WEBHOOK_SECRET": "hunter2,", "PUBLIC_URL": "shop.example", "CORS_ORIGINS": "*", "TRUSTED_PROXIES": "proxy",
		"CURRENCY": "KWD", "PRICES_INCLUDE_TAX": "maybe", "ORDER_HOLD": "30", "PAYMENT_WAIT": "0s", "RECONCILE_GRACE": "-1s",
		"RATE_LIMIT": "-1", "DATABASE_POOL": "many", "SHOP_COLOR": "green", "LOG_LEVEL": "loud",
		"OTEL_EXPORTER_OTLP_ENDPOINT": "collector:4317", "OTEL_EXPORTER_OTLP_PROTOCOL": "grpc",
	}

	_, err := load(wrong)

	for name := range wrong {
		require.ErrorContains(t, err, "\n  "+name+" ")
	}
	assert.NotContains(t, err.Error(), "hunter2")
}

func TestALiveKeyNeedsAPublicURL(t *testing.T) {
	t.Parallel()
	_, err := load(Environment{"STRIPE_SECRET_KEY": "sk_live_1"})
	require.ErrorContains(t, err, "PUBLIC_URL is required")
}

func TestTheManualHasEverySetting(t *testing.T) {
	t.Parallel()
	manual, err := os.ReadFile("../../docs/operations.md")
	require.NoError(t, err)
	settings, err := env.GetFieldParams(&Settings{})
	require.NoError(t, err)

	require.NotEmpty(t, settings)
	for _, setting := range settings {
		assert.True(t, regexp.MustCompile("`"+setting.Key+"[`=]").Match(manual), "%s is not in docs/operations.md", setting.Key)
	}
}
