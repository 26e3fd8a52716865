package backoffice_test

import (
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/gin-gonic/gin"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/oncecart/oncecart/internal/app"
	"github.com/oncecart/oncecart/internal/dev/racing"
	"github.com/oncecart/oncecart/internal/dev/testkit"
	"github.com/oncecart/oncecart/internal/server/backoffice"
)

// routesUnder lists the real router's routes with a prefix, each aimed at one id.
func routesUnder(shop *testkit.Shop, prefix, id string) (routes []gin.RouteInfo) {
	handler, err := shop.Instances[0].Handler(false)
	require.NoError(shop.T, err)
	parameter := regexp.MustCompile(`[:*]\w+`)
	for _, route := range handler.(*gin.Engine).Routes() {
		if strings.HasPrefix(route.Path, prefix) && route.Path != "/admin/sign-in" {
			route.Path = parameter.ReplaceAllString(route.Path, id)
			routes = append(routes, route)
		}
	}
	return routes
}

func TestNothingOfTheMerchantsAnswersWithoutTheKey(t *testing.T) {
	t.Parallel()
	shop := testkit.NewShop(t)
	paid, _ := paidOrder(shop, 1)
	visitor := stranger(t, shop.Instances[0])
	session := backoffice.SessionUntil(shop.Instances[0].API, time.Now().Add(time.Hour))
	require.Equal(t, http.StatusOK, visitor.do(http.MethodGet, "/admin", "", "Cookie", session).status)
	credentials := map[string][]string{
		"nothing":            nil,
		"a wrong key":        {"Authorization", "Bearer not-" + testkit.AdminKey},
		"a shopper's token":  {"Authorization", "Bearer " + paid.Owner.Token},
		"an altered session": {"Cookie", session + "x"},
		"an expired session": {"Cookie", backoffice.SessionUntil(shop.Instances[0].API, time.Now().Add(-time.Second))},
	}

	for _, prefix := range []string{"/admin", "/v1/admin", "/metrics"} {
		routes := routesUnder(shop, prefix, paid.ID.String())
		require.NotEmpty(t, routes, prefix)
		for _, route := range routes {
			for name, headers := range credentials {
				answer := visitor.do(route.Method, route.Path, "", headers...)
				assert.Equal(t, http.StatusUnauthorized, answer.status, "%s %s with %s", route.Method, route.Path, name)
				assert.NotContains(t, answer.source, paid.Email)
			}
			if prefix != "/admin" { // a browser sends its cookie unasked, so the API must not take it
				assert.Equal(t, http.StatusUnauthorized, visitor.do(route.Method, route.Path, "", "Cookie", session).status, route.Path)
			}
		}
	}
}

func TestEveryFormNeedsItsSessionsCSRFToken(t *testing.T) {
	t.Parallel()
	shop := testkit.NewShop(t)
	paid, page := paidOrder(shop, 1)
	m := signedIn(shop)
	own, others := m.fill(page, "/cancel").values, signedIn(shop).fill(page, "/cancel").values

	for _, route := range routesUnder(shop, "/admin", paid.ID.String()) {
		if route.Method == http.MethodGet {
			continue
		}
		assert.Equal(t, http.StatusForbidden, form{m, route.Path, own}.send("csrf", "").status, "%s with no token", route.Path)
		assert.Equal(t, http.StatusForbidden, form{m, route.Path, others}.send().status, "%s with another session's", route.Path)
		crossSite := m.do(route.Method, route.Path, own.Encode(), "Sec-Fetch-Site", "cross-site")
		assert.Equal(t, http.StatusForbidden, crossSite.status, "%s from another site", route.Path)
	}

	assert.Equal(t, http.StatusForbidden, m.do(http.MethodPost, "/admin/sign-in", "key="+testkit.AdminKey, "Sec-Fetch-Site", "cross-site").status)
	assert.EqualValues(t, "PAID", paid.Now().Status)
	assert.Equal(t, "The order is cancelled.", form{m, page + "/cancel", own}.send().text("notice"))
}

func TestSigningInLeadsToThePageThatWasAskedFor(t *testing.T) {
	t.Parallel()
	shop := testkit.NewShop(t, testkit.NoWorkers())
	door := stranger(t, shop.Instances[0]).open("/admin/products?q=mug").form("/admin/sign-in")

	refused := door.send("key", "a-wrong-guess")
	assert.Contains(t, refused.text("sign-in-key-about"), "Admin key is not this shop's.")
	assert.NotContains(t, refused.source, "a-wrong-guess")

	inside := refused.form("/admin/sign-in").send("key", " "+testkit.AdminKey+" ")
	assert.Equal(t, "/admin/products?q=mug", inside.response.Request.URL.RequestURI())
	assert.Contains(t, inside.response.Header.Get("Content-Security-Policy"), "default-src 'none'")
	assert.NotContains(t, inside.response.Header.Get("Content-Security-Policy"), "unsafe")
	assert.Equal(t, "no-store", inside.response.Header.Get("Cache-Control"))
	for _, outside := range []string{"/cart", "/administrator", "/admin/../cart", shop.Instances[0].URL + "/cart"} {
		assert.Equal(t, "/admin", door.send("key", testkit.AdminKey, "next", outside).response.Request.URL.Path)
	}
}

func signInCookie(t *testing.T, instance *testkit.Instance) *http.Cookie {
	t.Helper()
	client := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.PostForm(instance.URL+"/admin/sign-in", url.Values{"key": {testkit.AdminKey}})
	require.NoError(t, err)
	defer response.Body.Close()
	require.Len(t, response.Cookies(), 1)
	return response.Cookies()[0]
}

func TestTheCookieIsOutOfReachOfScriptsAndOtherSites(t *testing.T) {
	t.Parallel()
	shop := testkit.NewShop(t, testkit.NoWorkers())

	cookie := signInCookie(t, shop.Instances[0])

	assert.True(t, cookie.HttpOnly)
	assert.Equal(t, http.SameSiteLaxMode, cookie.SameSite)
	assert.Equal(t, "/admin", cookie.Path)
	assert.NotContains(t, cookie.Value, testkit.AdminKey)
	assert.False(t, cookie.Secure, "over http a browser would drop it")
	assert.True(t, signInCookie(t, shop.StartInstance(app.Environment{"PUBLIC_URL": "https://shop.example"})).Secure)
}

func TestASessionEndsWithASignOutOrANewKey(t *testing.T) {
	t.Parallel()
	shop := testkit.NewShop(t, testkit.Instances(2), testkit.NoWorkers(), testkit.Setting("SIGNING_KEY", "a-signing-key-that-stays"))
	cookie := signInCookie(t, shop.Instances[0])
	withCookie := func(instance *testkit.Instance) merchant {
		m := stranger(t, instance)
		address, err := url.Parse(instance.URL)
		require.NoError(t, err)
		m.client.Jar.SetCookies(address, []*http.Cookie{cookie})
		return m
	}

	rekeyed := shop.StartInstance(app.Environment{"ADMIN_API_KEY": "another-admin-key-9876543210"})
	assert.Equal(t, http.StatusUnauthorized, withCookie(rekeyed).open("/admin").status)
	assert.Equal(t, http.StatusOK, withCookie(shop.Instances[1]).open("/admin").status)

	assert.Equal(t, "You are signed out.", withCookie(shop.Instances[0]).fill("/admin", "/sign-out").send().text("notice"))
	assert.Equal(t, http.StatusUnauthorized, withCookie(shop.Instances[1]).open("/admin").status, "a copy of the cookie")
}

func TestWrongKeysAreLimitedAcrossInstances(t *testing.T) {
	t.Parallel()
	shop := testkit.NewShop(t, testkit.Instances(2), testkit.NoWorkers())
	for range 6 { // the right key uses up nothing
		signedIn(shop)
	}
	m := stranger(t, shop.Instances[0])

	answers := racing.All(12, func(i int) sight { return m.on(shop.Instances[i%2]).tryKey("a-slip-of-the-hand") })

	assert.Equal(t, map[int]int{http.StatusUnauthorized: 5, http.StatusTooManyRequests: 7}, testkit.Tally(answers, func(s sight) int { return s.status }))
	assert.Contains(t, m.tryKey(testkit.AdminKey).text("problem"), "Too many wrong keys")
	shop.Exec(`UPDATE guards SET expires_at = expires_at - interval '5 minutes'`)
	assert.Equal(t, http.StatusOK, m.tryKey(testkit.AdminKey).status)
}
