package backoffice

import (
	"fmt"
	"net/http"
	"net/netip"
	"strconv"
	"strings"
	"time"

	"github.com/gin-gonic/gin"
	"github.com/google/uuid"

	"github.com/oncecart/oncecart/internal/once/guard"
	"github.com/oncecart/oncecart/internal/platform/fault"
	"github.com/oncecart/oncecart/internal/platform/seal"
)

const (
	// A working day, so that nobody is signed out in the middle of one.
	sessionLife = 12 * time.Hour
	// Enough for a few slips of the hand, and useless for guessing.
	maxWrongKeys, wrongKeyMemory = 5, 5 * time.Minute

	sessionCookie  = "oncecart_admin"
	sessionPurpose = "back office session"
	csrfPurpose    = "back office form"
)

var errForged = fault.New(fault.Forbidden,
	"Nothing was changed: this form came from another site, or from before you last signed in. Open its page again.")

// seal depends on the admin key, so changing that ends every session.
func (o *office) seal() seal.Key {
	return seal.Key(o.shop.LinkKey.Sign(sessionPurpose, o.API.AdminKey))
}

// sessionOf is uuid.Nil until requireSession has let the request in.
func sessionOf(c *gin.Context) uuid.UUID {
	value, _ := c.Get(sessionCookie)
	id, _ := value.(uuid.UUID)
	return id
}

func (o *office) csrfToken(c *gin.Context) string {
	return o.seal().Sign(csrfPurpose, sessionOf(c).String())
}

// requireOwnOrigin refuses a POST that the browser says another site made. It
// also covers the sign-in form, which has no session to tie a token to.
func (o *office) requireOwnOrigin(c *gin.Context) error {
	if o.origins.Check(c.Request) != nil {
		return errForged
	}
	return nil
}

// requireSession answers with the sign-in form in place of the page.
func (o *office) requireSession(c *gin.Context) error {
	id, valid := o.readSession(c)
	if valid {
		ended, err := guard.Postgres{DB: o.shop.DB}.Held(c.Request.Context(), signedOutKey(id))
		if err != nil {
			return err
		}
		valid = !ended
	}
	if valid {
		c.Set(sessionCookie, id)
		return nil
	}
	c.Abort()
	next, refused := c.Request.URL.RequestURI(), (*form)(nil)
	if c.Request.Method != http.MethodGet {
		next, refused = home, &form{Problem: "You were signed out, so nothing was changed."}
	}
	return o.render(c, http.StatusUnauthorized, page{"sign-in", next}, refused)
}

func (o *office) readSession(c *gin.Context) (id uuid.UUID, valid bool) {
	cookie, _ := c.Cookie(sessionCookie)
	parts := strings.Split(cookie, ".") // id, expiry, signature
	if len(parts) != 3 || !o.seal().Verify(sessionPurpose, parts[0]+"."+parts[1], parts[2]) {
		return id, false
	}
	id, _ = uuid.Parse(parts[0]) // both are as we signed them
	expiry, _ := strconv.ParseInt(parts[1], 10, 64)
	return id, time.Now().Unix() < expiry
}

func (o *office) sealSession(expiry time.Time) string {
	facts := fmt.Sprintf("%s.%d", uuid.New(), expiry.Unix())
	return facts + "." + o.seal().Sign(sessionPurpose, facts)
}

func (o *office) signIn(c *gin.Context) error {
	f, err := o.parseForm(c)
	if err != nil {
		return err
	}
	next := within(f.Get("next"))
	if err := o.tryKey(c, f.Get("key")); err != nil {
		f.values.Set("key", "") // a secret is not written back into a page
		return o.render(c, f.refuse(c, err), page{"sign-in", next}, f)
	}
	o.setCookie(c, sessionCookie, o.sealSession(time.Now().Add(sessionLife)), sessionLife)
	c.Redirect(http.StatusSeeOther, next)
	return nil
}

// tryKey takes one of its caller's few slots before it looks at the key, and only
// the right key gives the slot back. Counting failures afterwards would let any
// number of guesses through at once. The slots are rows, so instances share them.
func (o *office) tryKey(c *gin.Context, key string) error {
	ctx, slots, holder := c.Request.Context(), guard.Postgres{DB: o.shop.DB}, uuid.New()
	for i := range maxWrongKeys {
		slot := fmt.Sprintf("sign-in:%s:%d", networkOf(c.ClientIP()), i)
		switch won, err := slots.Claim(ctx, slot, holder, wrongKeyMemory); {
		case err != nil:
			return err
		case won && o.API.IsAdminKey(key):
			_, err := slots.Release(ctx, slot, holder)
			return err
		case won:
			return &fault.Error{Code: fault.Unauthorized, Fields: fault.Fields{{Field: "key", Message: "is not this shop's"}}}
		}
	}
	c.Header("Retry-After", strconv.Itoa(int(wrongKeyMemory.Seconds())))
	return fault.New(fault.RateLimited, "Too many wrong keys. Try again in %.0f minutes.", wrongKeyMemory.Minutes())
}

// networkOf counts a whole IPv6 /64 as one caller, since one line gets that many.
func networkOf(ip string) string {
	if address, err := netip.ParseAddr(ip); err == nil && address.Unmap().Is6() {
		return netip.PrefixFrom(address, 64).Masked().String()
	}
	return ip
}

// signOut also ends any copy of the cookie.
func (o *office) signOut(c *gin.Context, _ *form) (outcome, error) {
	id := sessionOf(c)
	_, err := guard.Postgres{DB: o.shop.DB}.Claim(c.Request.Context(), signedOutKey(id), id, sessionLife)
	if err == nil {
		o.setCookie(c, sessionCookie, "", -time.Second)
	}
	return done(home, "You are signed out."), err
}

func signedOutKey(id uuid.UUID) string { return "signed-out:" + id.String() }

func (o *office) setCookie(c *gin.Context, name, value string, life time.Duration) {
	https := c.Request.TLS != nil || strings.HasPrefix(o.shop.PublicURL, "https:")
	c.SetSameSite(http.SameSiteLaxMode)
	c.SetCookie(name, value, int(life.Seconds()), home, "", https, true)
}

// within keeps a redirect that a form asks for inside the back office.
func within(address string) string {
	path, _, _ := strings.Cut(address, "?")
	if (path == home || strings.HasPrefix(path, home+"/")) && !strings.Contains(path, "/../") && !strings.Contains(path, `\`) {
		return address
	}
	return home
}
