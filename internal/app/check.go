package app

import (
	"cmp"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/oncecart/oncecart/internal/adapter/redis"
	"github.com/oncecart/oncecart/internal/platform/database"
	"github.com/oncecart/oncecart/internal/platform/money"
)

// Long enough that guessing is hopeless, if it is random.
const minSecretLength = 16

// check tidies the settings, fills in those that follow from others, and complains of the rest.
func (s *Settings) check(wrong complaints, listen string) {
	s.checkDatabase(wrong)
	s.checkSecrets(wrong)
	s.checkAddresses(wrong, listen)
	s.Tracing.check(wrong)
	s.checkEvents(wrong)

	var err error
	if s.Currency, err = money.ParseCurrency(string(s.Currency)); err != nil {
		wrong.add("CURRENCY", "%v", err)
	}
	for name, duration := range map[string]time.Duration{
		"ORDER_HOLD": s.OrderHold, "PROVIDER_TIMEOUT": s.ProviderTimeout, "PAYMENT_WAIT": s.PaymentWait,
		"KEY_RETENTION": s.KeyRetention, "TOKEN_TTL": s.TokenTTL,
	} {
		if duration < time.Second {
			wrong.add(name, "must be 1s or more")
		}
	}
	if s.RateLimit < 0 || s.RateLimit > 1_000_000 {
		wrong.add("RATE_LIMIT", "must be from 0, which is off, to 1000000")
	}
	if s.ReconcileGrace < 0 {
		wrong.add("RECONCILE_GRACE", "must be 0s or more")
	}
}

func (s *Settings) checkDatabase(wrong complaints) {
	for name, address := range map[string]string{"DATABASE_URL": s.DatabaseURL, "DATABASE_DIRECT_URL": s.DatabaseDirectURL} {
		if _, err := database.ParseURL(address); address != "" && err != nil {
			wrong.add(name, "is %v", err)
		}
	}
	if _, err := redis.ParseURL(s.RedisURL); s.RedisURL != "" && err != nil {
		wrong.add("REDIS_URL", "is %v", err)
	}
	s.DatabaseDirectURL = cmp.Or(s.DatabaseDirectURL, s.DatabaseURL)
	if s.DatabasePool < 2 || s.DatabasePool > 1000 {
		wrong.add("DATABASE_POOL", "must be from 2 to 1000")
	}
}

func (s *Settings) checkSecrets(wrong complaints) {
	for name, secret := range map[string]string{"ADMIN_API_KEY": s.AdminAPIKey, "SIGNING_KEY": s.SigningKey} {
		if secret != "" && len(secret) < minSecretLength {
			wrong.add(name, "must have at least %d characters", minSecretLength)
		}
	}
	s.SigningKey = cmp.Or(s.SigningKey, s.AdminAPIKey)

	if strings.HasPrefix(s.StripeSecretKey, "pk_") {
		wrong.add("STRIPE_SECRET_KEY", "is a publishable key, and must be a secret one (sk_ or rk_)")
	}
	for i, secret := range s.StripeWebhookSecrets {
		s.StripeWebhookSecrets[i] = strings.TrimSpace(secret)
	}
	if slices.Contains(s.StripeWebhookSecrets, "") {
		wrong.add("STRIPE_WEBHOOK_SECRET", "has an empty entry, with which anyone could sign")
	}
}

func (s *Settings) checkAddresses(wrong complaints, listen string) {
	if s.PublicURL == "" && listen != "" {
		if strings.Contains(s.StripeSecretKey, "_live_") {
			wrong.add("PUBLIC_URL", "is required with a live Stripe key")
		}
		s.PublicURL = URLOf(listen)
	}
	checkOrigin(wrong, "PUBLIC_URL", &s.PublicURL)
	checkOrigin(wrong, "STRIPE_API_BASE", &s.StripeAPIBase)
	for i := range s.CORSOrigins {
		checkOrigin(wrong, "CORS_ORIGINS", &s.CORSOrigins[i])
	}
	for i, proxy := range s.TrustedProxies {
		s.TrustedProxies[i] = strings.TrimSpace(proxy)
		_, notAddress := netip.ParseAddr(s.TrustedProxies[i])
		_, notRange := netip.ParsePrefix(s.TrustedProxies[i])
		if notAddress != nil && notRange != nil {
			wrong.add("TRUSTED_PROXIES", "must be IP addresses or CIDR ranges, with commas between them")
		}
	}
}

func checkOrigin(wrong complaints, name string, origin *string) {
	if *origin = strings.ToLower(strings.TrimSuffix(strings.TrimSpace(*origin), "/")); *origin == "" {
		return
	}
	parsed, err := url.Parse(*origin)
	if err != nil || parsed.Host == "" || (*origin != "http://"+parsed.Host && *origin != "https://"+parsed.Host) {
		wrong.add(name, "must be an origin with no path, such as https://shop.example")
	}
}

// URLOf is where a browser on this machine finds a listen address.
func URLOf(listen string) string {
	host, port, _ := net.SplitHostPort(listen) // a bad address fails when it is listened on
	if host == "" || net.ParseIP(host).IsUnspecified() {
		host = "localhost"
	}
	return "http://" + net.JoinHostPort(host, port)
}
