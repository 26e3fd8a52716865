package app

import (
	"errors"
	"fmt"
	"log/slog"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/caarlos0/env/v11"

	"github.com/oncecart/oncecart/internal/adapter/kafka"
	"github.com/oncecart/oncecart/internal/platform/money"
	"github.com/oncecart/oncecart/web"
)

// Settings come from the environment. docs/operations.md explains each.
type Settings struct {
	DatabaseURL       string `env:"DATABASE_URL"`
	DatabaseDirectURL string `env:"DATABASE_DIRECT_URL"`
	DatabasePool      int    `env:"DATABASE_POOL" envDefault:"20"`
	RedisURL          string `env:"REDIS_URL"`

	AdminAPIKey string `env:"ADMIN_API_KEY"`
	SigningKey  string `env:"SIGNING_KEY"`

	StripeSecretKey      string   `env:"STRIPE_SECRET_KEY"`
	StripeWebhookSecrets []string `env:"STRIPE_WEBHOOK_SECRET"`
	StripeAPIBase        string   `env:"STRIPE_API_BASE"`

	Kafka    kafka.Config
	SMTPURL  string `env:"SMTP_URL"`
	MailFrom string `env:"MAIL_FROM"`

	PublicURL      string   `env:"PUBLIC_URL"`
	CORSOrigins    []string `env:"CORS_ORIGINS"`
	TrustedProxies []string `env:"TRUSTED_PROXIES"`
	RateLimit      int      `env:"RATE_LIMIT" envDefault:"200"`

	Brand            web.Brand
	Currency         money.Currency `env:"CURRENCY" envDefault:"USD"`
	PricesIncludeTax bool           `env:"PRICES_INCLUDE_TAX"`
	WalletTransfers  bool           `env:"WALLET_TRANSFERS"`

	OrderHold       time.Duration `env:"ORDER_HOLD" envDefault:"30m"`
	ProviderTimeout time.Duration `env:"PROVIDER_TIMEOUT" envDefault:"10s"`
	PaymentWait     time.Duration `env:"PAYMENT_WAIT" envDefault:"10s"`
	KeyRetention    time.Duration `env:"KEY_RETENTION" envDefault:"48h"`
	ReconcileGrace  time.Duration `env:"RECONCILE_GRACE" envDefault:"2h"`
	TokenTTL        time.Duration `env:"TOKEN_TTL" envDefault:"2160h"`

	LogLevel slog.Level `env:"LOG_LEVEL" envDefault:"info"`
	Tracing  TracingSettings

	// DryRun is set by a command that must not decide a new shop's currency.
	DryRun bool
}

// What each kind of command cannot do without.
var (
	NeedsDatabase = []string{"DATABASE_URL"}
	NeedsProvider = []string{"DATABASE_URL", "STRIPE_SECRET_KEY"}
	NeedsAll      = []string{"DATABASE_URL", "ADMIN_API_KEY", "STRIPE_SECRET_KEY", "STRIPE_WEBHOOK_SECRET"}
)

// Environment is a set of variables. An empty one is the same as none.
type Environment map[string]string

// LoadSettings reads and checks the settings. Its error names every one that is
// wrong, so that one more start is enough. listen is the address that is served,
// or empty for a command that serves nothing.
func LoadSettings(environment Environment, listen string, required []string) (Settings, error) {
	trimmed := map[string]string{}
	for name, value := range environment {
		trimmed[name] = strings.TrimSpace(value)
	}
	wrong := complaints{}
	for _, name := range required {
		if trimmed[name] == "" {
			wrong.add(name, "is required")
		}
	}

	var settings Settings
	if unreadable, ok := errors.AsType[env.AggregateError](env.ParseWithOptions(&settings, env.Options{Environment: trimmed})); ok {
		for _, err := range unreadable.Errors {
			parse, _ := errors.AsType[env.ParseError](err)
			wrong.add(variableOf(parse.Name), "cannot be read: %v", parse.Err)
		}
	}
	settings.check(wrong, listen)
	return settings, wrong.err()
}

// complaints holds the first thing wrong with each variable.
type complaints map[string]string

func (c complaints) add(name, format string, args ...any) {
	if c[name] == "" {
		c[name] = fmt.Sprintf(format, args...)
	}
}

func (c complaints) err() error {
	if len(c) == 0 {
		return nil
	}
	var lines []string
	for name, complaint := range c {
		lines = append(lines, "\n  "+name+" "+complaint)
	}
	slices.Sort(lines)
	return errors.New("fix these settings:" + strings.Join(lines, ""))
}

// variableOf finds the variable behind a field, since the parser names only the field.
func variableOf(fieldName string) string {
	settings := reflect.TypeFor[Settings]()
	groups := []reflect.Type{settings}
	for field := range settings.Fields() {
		if field.Type.Kind() == reflect.Struct {
			groups = append(groups, field.Type)
		}
	}
	for _, group := range groups {
		if field, ok := group.FieldByName(fieldName); ok {
			return field.Tag.Get("env")
		}
	}
	return fieldName
}
