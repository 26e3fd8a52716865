package guard

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/oncecart/oncecart/internal/once"
	"github.com/oncecart/oncecart/internal/once/idempotency"
	"github.com/oncecart/oncecart/internal/once/worker"
	"github.com/oncecart/oncecart/internal/platform/database"
	"github.com/oncecart/oncecart/internal/platform/fault"
	"github.com/oncecart/oncecart/internal/platform/seal"
)

const (
	// TokenLife is long enough to fill in a form, with an interruption.
	TokenLife = 30 * time.Minute
	// The record of a use outlasts the token even on an instance whose clock is behind.
	tokenMemory = 2 * TokenLife
	// A use takes milliseconds, so a marker that stays this long with no commit
	// behind it was probably left by a crash.
	markerPatience = time.Second
	// About one short transaction.
	markerPoll = 25 * time.Millisecond

	tokenPurpose = "submit-token"
)

var (
	// ErrTokenUsed means that an earlier request with the token has taken effect.
	ErrTokenUsed = fault.New(fault.TokenSpent, "This submit token was already used, and that request took effect.")

	errTokenExpired = fault.New(fault.TokenSpent, "This submit token has expired. Get a new one.")
	errTokenForeign = fault.New(fault.TokenSpent, "This submit token was issued to someone else. Get your own.")
	errTokenUnknown = fault.New(fault.TokenSpent, "This is not a submit token that the shop issued. Get a new one.")
)

// Tokens issues one-time tokens, for a client that cannot make keys of its own,
// such as an HTML form.
//
// A form that is sent twice would act twice. Its token is good once, for its
// owner, for TokenLife. The token is signed rather than stored, and its use is an
// idempotency key that commits with the work, so losing Redis neither voids a
// token nor revives one. The limit: a second use is refused, not replayed, and a
// form that was loaded twice has two tokens.
type Tokens struct {
	Store Store
	Keys  idempotency.Keys
	Seal  seal.Key
}

// Token is a submit token as its owner gets it.
type Token struct {
	Token     string    `json:"token"`
	ExpiresAt time.Time `json:"expires_at"`
}

// Issue makes a token. It writes nothing, so a page may carry many.
func (t Tokens) Issue(owner uuid.UUID) Token {
	return t.issue(owner, time.Now().Add(TokenLife))
}

func (t Tokens) issue(owner uuid.UUID, expiry time.Time) Token {
	facts := fmt.Sprintf("%s.%s.%d", database.NewID(), owner, expiry.Unix())
	return Token{Token: facts + "." + t.Seal.Sign(tokenPurpose, facts), ExpiresAt: expiry.UTC().Truncate(time.Second)}
}

// Do spends owner's token on work. If work fails, the token stays good.
func (t Tokens) Do(
	ctx context.Context, owner uuid.UUID, token string, work func(database.Tx) (idempotency.Reply, error),
) (reply idempotency.Reply, err error) {
	id, err := t.verify(owner, token)
	if err != nil {
		return reply, err
	}
	// The token owns its key, so no key that a caller chooses can be the same.
	use := idempotency.Request{Owner: id, Key: tokenPurpose, Fingerprint: id[:], KeepFor: tokenMemory}
	marker := newClaim(t.Store, "token:"+id.String())
	if err := t.consume(ctx, marker, use); err != nil {
		return reply, err
	}
	if err := marker.keepIf(ctx, func() error {
		reply, err = t.Keys.Do(ctx, use, work)
		return err
	}); err != nil {
		return idempotency.Reply{}, err
	}
	if reply.CaughtBy == once.IdempotencyKey {
		return idempotency.Reply{}, ErrTokenUsed
	}
	return reply, nil
}

// consume lets one use through, and keeps its twins waiting out here, where they
// hold no connection. A marker alone never refuses: its holder may yet fail, or
// be dead, and "already used" must be true. When in doubt, the key decides.
func (t Tokens) consume(ctx context.Context, marker claim, use idempotency.Request) error {
	for patience := time.Now().Add(markerPatience); time.Now().Before(patience); {
		if won, err := marker.take(ctx, TokenLife); won || err != nil {
			return err
		}
		used, err := t.Keys.Finished(ctx, use)
		switch {
		case err != nil:
			return err
		case used:
			return ErrTokenUsed
		case !worker.Sleep(ctx, markerPoll):
			return ctx.Err()
		}
	}
	return nil
}

func (t Tokens) verify(owner uuid.UUID, token string) (id uuid.UUID, err error) {
	parts := strings.Split(strings.TrimSpace(token), ".") // id, owner, expiry, signature
	if len(parts) != 4 || !t.Seal.Verify(tokenPurpose, strings.Join(parts[:3], "."), parts[3]) {
		return id, errTokenUnknown
	}
	if parts[1] != owner.String() {
		return id, errTokenForeign
	}
	if expiry, err := strconv.ParseInt(parts[2], 10, 64); err != nil || time.Now().Unix() >= expiry {
		return id, errTokenExpired
	}
	return uuid.Parse(parts[0])
}
