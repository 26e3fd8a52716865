package idempotency_test

import (
	"errors"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/oncecart/oncecart/internal/dev/racing"
	"github.com/oncecart/oncecart/internal/dev/testdb"
	"github.com/oncecart/oncecart/internal/once"
	"github.com/oncecart/oncecart/internal/once/idempotency"
	"github.com/oncecart/oncecart/internal/platform/database"
	"github.com/oncecart/oncecart/internal/platform/fault"
)

func TestMain(m *testing.M) { testdb.Main(m) }

var (
	request    = idempotency.Request{Owner: uuid.New(), Key: "key", Fingerprint: []byte("buy a mug")}
	errRefused = errors.New("the work was refused")
)

// service writes one row a request, and answers with what it wrote.
type service struct {
	idempotency.Keys
	t *testing.T
}

type result struct {
	idempotency.Reply
	err error
}

func newService(t *testing.T) service {
	db := testdb.New(t)
	require.NoError(t, db.Read(t.Context()).Exec(`CREATE TABLE effects (name text)`).Error)
	return service{idempotency.Keys{DB: db, Retention: time.Hour}, t}
}

func (s service) send(request idempotency.Request, name string) result {
	return s.sendThen(request, name, func() error { return nil })
}

func (s service) sendThen(request idempotency.Request, name string, then func() error) result {
	reply, err := s.Do(s.t.Context(), request, func(tx database.Tx) (idempotency.Reply, error) {
		if err := tx.Exec(`INSERT INTO effects VALUES ($1)`, name).Error; err != nil {
			return idempotency.Reply{}, err
		}
		return idempotency.Reply{Status: 201, Body: []byte(name)}, then()
	})
	return result{reply, err}
}

// stall starts a request that stays uncommitted until finish, and then ends with outcome.
func (s service) stall(outcome error) (finish func() result) {
	gate := racing.NewGate(s.t)
	done := racing.Go(func() result {
		return s.sendThen(request, "first", func() error {
			gate.Wait()
			return outcome
		})
	})
	<-gate.Reached
	return func() result {
		gate.Open()
		return <-done
	}
}

func (s service) effects() []string {
	names, err := database.All[string](s.DB.Read(s.t.Context()), `SELECT name FROM effects ORDER BY name`)
	require.NoError(s.t, err)
	return names
}

func TestATwinWaitsAndThenReplays(t *testing.T) {
	t.Parallel()
	service := newService(t)
	finish := service.stall(nil)
	twin := racing.Go(func() result { return service.send(request, "twin") })
	racing.UntilBlocked(t, service.DB, 1)

	assert.Equal(t, result{Reply: idempotency.Reply{Status: 201, Body: []byte("first")}}, finish())

	replay := result{Reply: idempotency.Reply{Status: 201, Body: []byte("first"), CaughtBy: once.IdempotencyKey}}
	assert.Equal(t, replay, <-twin)
	assert.Equal(t, replay, service.send(request, "much later"))
	assert.Equal(t, []string{"first"}, service.effects())
}

func TestAnErrorFreesTheKeyForAWaitingTwin(t *testing.T) {
	t.Parallel()
	service := newService(t)
	finish := service.stall(errRefused)
	twin := racing.Go(func() result { return service.send(request, "twin") })
	racing.UntilBlocked(t, service.DB, 1)

	require.ErrorIs(t, finish().err, errRefused)

	assert.Equal(t, result{Reply: idempotency.Reply{Status: 201, Body: []byte("twin")}}, <-twin)
	assert.Equal(t, []string{"twin"}, service.effects())
}

func TestATwinDoesNotWaitForEver(t *testing.T) {
	t.Parallel()
	service := newService(t)
	err := service.DB.InTx(t.Context(), func(tx database.Tx) error {
		require.NoError(t, tx.Exec(`SET LOCAL idle_in_transaction_session_timeout = 0`).Error)
		require.NoError(t, tx.Exec(`INSERT INTO idempotency_keys (owner, key, fingerprint) VALUES ($1, $2, '')`,
			request.Owner, request.Key).Error)
		return service.send(request, "twin").err
	})

	assert.True(t, fault.Is(err, fault.RequestInProgress), err)
	require.NoError(t, service.send(request, "retry").err)
	assert.Equal(t, []string{"retry"}, service.effects())
}

func TestAKeyBelongsToOneOwnerAndOneRequest(t *testing.T) {
	t.Parallel()
	service := newService(t)
	changed, strangers := request, request
	changed.Fingerprint, strangers.Owner = []byte("buy a lamp"), uuid.New()

	require.NoError(t, service.send(request, "first").err)
	assert.True(t, fault.Is(service.send(changed, "changed").err, fault.IdempotencyKeyReused))
	require.NoError(t, service.send(strangers, "stranger").err)
	assert.Equal(t, "first", string(service.send(request, "again").Body))
	assert.Equal(t, "stranger", string(service.send(strangers, "again").Body))

	assert.Equal(t, []string{"first", "stranger"}, service.effects())
}

func TestAReplayNamesTheResourceToReadAfresh(t *testing.T) {
	t.Parallel()
	service := newService(t)
	payment := uuid.New()
	_, err := service.Do(t.Context(), request, func(database.Tx) (idempotency.Reply, error) {
		return idempotency.Reply{Status: 201, ResourceID: payment}, nil
	})
	require.NoError(t, err)

	replay := service.send(request, "retry")

	assert.Equal(t, payment, replay.ResourceID)
	assert.Empty(t, replay.Body)
}

func TestPruneForgetsOnlyOldKeys(t *testing.T) {
	t.Parallel()
	service := newService(t)
	for key, keepFor := range map[string]time.Duration{"old": 0, "also old": time.Minute, "kept": 3 * time.Hour, "young": 0} {
		require.NoError(t, service.send(idempotency.Request{Key: key, Fingerprint: []byte(key), KeepFor: keepFor}, key).err)
	}

	require.NoError(t, service.DB.InTx(t.Context(), func(tx database.Tx) error {
		require.NoError(t, tx.Exec(`UPDATE idempotency_keys SET created_at = now() - interval '2h' WHERE key <> 'young'`).Error)
		for _, want := range []int64{1, 1, 0} {
			deleted, err := idempotency.Prune(tx, time.Hour, 1)
			require.NoError(t, err)
			assert.Equal(t, want, deleted)
		}
		left, err := database.All[string](tx.DB, `SELECT key FROM idempotency_keys ORDER BY key`)
		assert.Equal(t, []string{"kept", "young"}, left)
		return err
	}))
}

func TestFingerprintIgnoresSpellingAndNothingElse(t *testing.T) {
	t.Parallel()
	of := func(body string) []byte { return idempotency.Fingerprint("POST", "/orders", []byte(body)) }

	assert.Equal(t, of(`{"a":1,"b":{"c":"é","d":[1,2]}}`), of(` { "b": {"d": [1, 2], "c": "\u00e9"}, "a": 1 }`+"\n"))
	for _, pair := range [][2]string{
		{`{"a":1}`, `{"a":2}`},
		{`{"a":1}`, `{"a":"1"}`},
		{`[1,2]`, `[2,1]`},
		{`{"a":9007199254740992}`, `{"a":9007199254740993}`},
		{`{"a":1}`, `{"a":1}{"a":2}`},
		{`{"a":1}`, `{"a":1}}`},
		{`not JSON`, `not  JSON`},
	} {
		assert.NotEqual(t, of(pair[0]), of(pair[1]), pair)
	}
	assert.NotEqual(t, of(`{}`), idempotency.Fingerprint("PUT", "/orders", []byte(`{}`)))
	assert.NotEqual(t, of(`{}`), idempotency.Fingerprint("POST", "/carts", []byte(`{}`)))
}
