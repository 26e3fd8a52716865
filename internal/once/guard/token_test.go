package guard_test

import (
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/oncecart/oncecart/internal/dev/racing"
	"github.com/oncecart/oncecart/internal/once/guard"
	"github.com/oncecart/oncecart/internal/once/idempotency"
	"github.com/oncecart/oncecart/internal/platform/database"
	"github.com/oncecart/oncecart/internal/platform/fault"
)

// form is one owner's page, and counts how often its work ran.
type form struct {
	guard.Tokens
	t     *testing.T
	owner uuid.UUID
	runs  atomic.Int64
}

func newForm(f fixture) *form {
	keys := idempotency.Keys{DB: f.db, Retention: time.Second}
	return &form{Tokens: guard.Tokens{Store: f.Store, Keys: keys, Seal: "the shop's secret"}, t: f.t, owner: uuid.New()}
}

func (f *form) token() string { return f.Issue(f.owner).Token }

func (f *form) submit(token string) error { return f.submitWith(token, func() error { return nil }) }

func (f *form) submitWith(token string, work func() error) error {
	_, err := f.Do(f.t.Context(), f.owner, token, func(database.Tx) (idempotency.Reply, error) {
		f.runs.Add(1)
		return idempotency.Reply{Status: 201}, work()
	})
	return err
}

func TestFiftyUsesOfATokenHaveOneEffect(t *testing.T) {
	t.Parallel()
	onEveryStore(t, func(t *testing.T, store fixture) {
		form := newForm(store)
		token := form.token()

		results := racing.All(50, func(int) error { return form.submit(token) })

		assert.Equal(t, map[error]int{nil: 1, guard.ErrTokenUsed: 49}, tally(results))
		assert.EqualValues(t, 1, form.runs.Load())
	})
}

func TestAFailedRequestLeavesItsTokenGood(t *testing.T) {
	t.Parallel()
	onEveryStore(t, func(t *testing.T, store fixture) {
		form := newForm(store)
		token := form.token()

		require.ErrorIs(t, form.submitWith(token, func() error { return errRefused }), errRefused)

		id, _, _ := strings.Cut(token, ".")
		require.True(t, store.claims("token:"+id, uuid.New()), "the marker was freed")
		assert.NoError(t, form.submit(token), "nor does the marker of a crashed request spend it")
		assert.ErrorIs(t, form.submit(token), guard.ErrTokenUsed)
	})
}

func TestATwinTakesOverWhenTheFirstUseFails(t *testing.T) {
	t.Parallel()
	store := onPostgres(t)
	form, first := newForm(store), racing.NewGate(t)
	token := form.token()
	failed := racing.Go(func() error {
		return form.submitWith(token, func() error {
			first.Wait()
			return errRefused
		})
	})
	<-first.Reached

	twin := racing.Go(func() error { return form.submit(token) })
	racing.UntilBlocked(t, store.db, 1)
	first.Open()

	require.ErrorIs(t, <-failed, errRefused)
	assert.NoError(t, <-twin)
}

func TestATokenIsGoodOnceThoughEverythingElseIsForgotten(t *testing.T) {
	t.Parallel()
	store := onRedis(t)
	form := newForm(store)
	used, unused := form.token(), form.token()
	require.NoError(t, form.submit(used))

	store.redis.Flush()
	require.NoError(t, store.db.InTx(t.Context(), func(tx database.Tx) error {
		require.NoError(t, tx.Exec(`UPDATE idempotency_keys SET created_at = created_at - $1::interval`, guard.TokenLife).Error)
		_, err := idempotency.Prune(tx, time.Second, 100)
		return err
	}))

	require.ErrorIs(t, form.submit(used), guard.ErrTokenUsed)
	require.NoError(t, form.submit(unused))
	assert.EqualValues(t, 2, form.runs.Load())
}

func TestABadTokenIsRefusedWithItsCause(t *testing.T) {
	t.Parallel()
	form := newForm(onPostgres(t))
	stranger := uuid.New()
	theirs := form.Issue(stranger).Token

	for token, cause := range map[string]string{
		form.IssueExpired(form.owner).Token: "expired",
		theirs:                              "someone else",
		strings.Replace(theirs, stranger.String(), form.owner.String(), 1): "not a submit token",
		guard.Tokens{Seal: "another shop"}.Issue(form.owner).Token:         "not a submit token",
		"":    "not a submit token",
		"...": "not a submit token",
	} {
		err := form.submit(token)
		assert.True(t, fault.Is(err, fault.TokenSpent), token)
		require.ErrorContains(t, err, cause)
	}
	assert.Zero(t, form.runs.Load())

	form.owner = stranger
	assert.NoError(t, form.submit(theirs), "somebody else's try has not spent it")
}
