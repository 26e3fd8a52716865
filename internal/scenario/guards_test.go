package scenario

import (
	"bytes"
	"mime/multipart"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/oncecart/oncecart/internal/checkout"
	"github.com/oncecart/oncecart/internal/dev/racing"
	"github.com/oncecart/oncecart/internal/dev/testkit"
	"github.com/oncecart/oncecart/internal/dev/testredis"
	"github.com/oncecart/oncecart/internal/once/guard"
	"github.com/oncecart/oncecart/internal/platform/database"
	"github.com/oncecart/oncecart/internal/platform/fault"
	"github.com/oncecart/oncecart/internal/platform/seal"
	"github.com/oncecart/oncecart/internal/shop/order"
)

func withAndWithoutRedis(t *testing.T, story func(*testing.T, *testkit.Shop)) {
	t.Run("postgres", func(t *testing.T) {
		t.Parallel()
		story(t, testkit.NewShop(t, testkit.Instances(2)))
	})
	t.Run("redis", func(t *testing.T) {
		t.Parallel()
		redis := testredis.Start(t)
		story(t, testkit.NewShop(t, testkit.Instances(2), testkit.Setting("REDIS_URL", redis.PatientURL())))
		assert.Contains(t, redis.Do("INFO", "commandstats"), "cmdstat_eval", "the guards asked Redis")
	})
}

func newSubmitToken(client *testkit.Client) string {
	return testkit.Decode[guard.Token](client.Do(http.MethodPost, "/v1/submit-tokens", nil), http.StatusCreated).Token
}

func postWithToken(client *testkit.Client, token, path string, body any) testkit.Reply {
	return client.Do(http.MethodPost, path, body, "Submit-Token", token)
}

func TestFiftyUsesOfOneTokenMoveMoneyOnce(t *testing.T) {
	t.Parallel()
	withAndWithoutRedis(t, func(t *testing.T, shop *testkit.Shop) {
		sender, receiver := topUp(shop, shop.NewCustomer(), 5000), shop.NewCustomer()
		token := newSubmitToken(sender.Client)

		replies := racing.All(50, func(int) testkit.Reply {
			return postWithToken(sender.Client, token, "/v1/wallet/transfers", testkit.JSON{"to_customer_id": receiver.ID, "amount": 100})
		})

		assert.Equal(t, map[string]int{"Created": 1, "token_spent": 49}, testkit.Tally(replies, testkit.Reply.Outcome))
		assert.Equal(t, map[string]int{"": 1, "submit-token": 49}, testkit.Tally(replies, testkit.Reply.Guard))
		assert.Equal(t, 100, walletOf(receiver))
	})
}

func TestEveryKeyedRouteTakesATokenOnce(t *testing.T) {
	t.Parallel()
	shop := testkit.NewShop(t)
	buyer := topUp(shop, shop.NewCustomer(), 100)
	once := func(client *testkit.Client, path string, body testkit.JSON) testkit.Reply {
		t.Helper()
		token := newSubmitToken(client)
		postWithToken(client, token, path, `{"no_such_field": 1}`).Refused(http.StatusUnprocessableEntity, fault.ValidationFailed)
		first := postWithToken(client, token, path, body).Require(http.StatusCreated)
		postWithToken(client, token, path, body).Refused(http.StatusConflict, fault.TokenSpent)
		client.Do(http.MethodPost, path, body, "Submit-Token", token, "Idempotency-Key", uuid.NewString()).
			Refused(http.StatusConflict, fault.TokenSpent)
		return first
	}

	var placed testkit.Order
	for range 2 { // each token is a checkout of its own
		cart := testkit.Decode[checkout.Quote](once(buyer.Client, "/v1/carts", testkit.CartBody(testkit.Item("mug", 1))), http.StatusCreated)
		ordered := once(buyer.Client, "/v1/orders", testkit.JSON{"cart_id": cart.ID})
		placed = testkit.Order{Order: testkit.Decode[checkout.Order](ordered, http.StatusCreated), Owner: buyer}
	}
	once(buyer.Client, placed.Path()+"/payments", testkit.ByCard(testkit.Visa))
	once(buyer.Client, "/v1/wallet/transfers", testkit.JSON{"to_customer_id": shop.NewCustomer().ID, "amount": 10})
	once(shop.Admin, placed.AdminPath()+"/refunds", testkit.JSON{"amount": 500})
	once(shop.Admin, creditsPath(buyer.ID), testkit.JSON{"amount": 1, "reference": "ticket"})
	once(shop.Admin, "/v1/admin/products/mug/stock-adjustments", testkit.JSON{"delta": 5})

	assert.EqualValues(t, 2000, placed.Kept())
	assert.Equal(t, 91, walletOf(buyer))
	assert.Equal(t, 13, shop.Available("mug"))
}

func TestATokenIsRefusedWithItsCause(t *testing.T) {
	t.Parallel()
	redis := testredis.Start(t)
	shop := testkit.NewShop(t, testkit.Setting("REDIS_URL", redis.PatientURL()), testkit.Setting("KEY_RETENTION", "1s"))
	owner := shop.NewCustomer().Client
	used, unused := newSubmitToken(owner), newSubmitToken(owner)
	postWithToken(owner, used, "/v1/carts", "{}").Require(http.StatusCreated)
	overdue := strings.Join(strings.Split(unused, ".")[:2], ".") + ".1"
	cause := func(client *testkit.Client, token string) string {
		return postWithToken(client, token, "/v1/carts", "{}").Refused(http.StatusConflict, fault.TokenSpent).Detail
	}

	redis.Flush()
	shop.Exec(`UPDATE idempotency_keys SET created_at = now() - interval '29 minutes'`)
	shop.Exec(`UPDATE guards SET expires_at = now()`)
	shop.RunJob("prune")
	require.Zero(t, shop.Count("guards"))

	assert.Contains(t, cause(owner, used), "already used")
	assert.Contains(t, cause(owner, overdue+"."+seal.Key(testkit.AdminKey).Sign("submit-token", overdue)), "expired")
	assert.Contains(t, cause(shop.NewCustomer().Client, unused), "someone else")
	assert.Contains(t, cause(owner, "nonsense"), "not a submit token")
	shop.As("").Do(http.MethodPost, "/v1/submit-tokens", nil).Require(http.StatusUnauthorized)
	postWithToken(owner, unused, "/v1/carts", "{}").Require(http.StatusCreated)
	assert.Equal(t, 2, shop.Count("carts"))
}

// sendMessage writes text as JSON, a form or multipart, by turns.
func sendMessage(placed testkit.Order, turn int, text string) testkit.Reply {
	path := placed.Path() + "/messages"
	switch turn % 3 {
	case 0:
		return placed.Owner.Do(http.MethodPost, path, testkit.JSON{"text": text})
	case 1:
		return placed.Owner.Do(http.MethodPost, path, url.Values{"text": {text}}.Encode(), "Content-Type", "application/x-www-form-urlencoded")
	}
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	_ = form.WriteField("text", text)
	_ = form.Close()
	return placed.Owner.Do(http.MethodPost, path, body.Bytes(), "Content-Type", form.FormDataContentType())
}

func TestADoubleClickedMessageIsStoredOnce(t *testing.T) {
	t.Parallel()
	withAndWithoutRedis(t, func(t *testing.T, shop *testkit.Shop) {
		placed := shop.NewOrder()

		replies := racing.All(9, func(i int) testkit.Reply { return sendMessage(placed, i, "Ring twice") })

		assert.Equal(t, map[string]int{"Created": 1, "repeat_submit": 8}, testkit.Tally(replies, testkit.Reply.Outcome))
		assert.Equal(t, map[string]int{" ": 1, "repeat-window 5": 8},
			testkit.Tally(replies, func(r testkit.Reply) string { return r.Guard() + " " + r.Header.Get("Retry-After") }))
		sendMessage(placed, 0, "Or knock").Require(http.StatusCreated)
		sendMessage(placed.Owner.CartWith("mug", 1).PlaceOrder(), 0, "Ring twice").Require(http.StatusCreated)

		shop.Exec(`UPDATE guards SET expires_at = expires_at - interval '5s'`)
		require.Zero(t, shop.Count("guards WHERE expires_at > now()"))
		racing.Until(t, "the window is open", func() bool { return sendMessage(placed, 0, "Ring twice").Status == http.StatusCreated })
		assert.Equal(t, 4, shop.Count("order_messages"))
	})
}

func TestAMessageStaysText(t *testing.T) {
	t.Parallel()
	shop := testkit.NewShop(t)
	placed := shop.NewOrder()
	texts := []string{`<b>Bold</b> & "quoted"`, "O'Neil; 100% sure? $1 @home + more", "二行の\nメッセージ 🎁"}
	for i, text := range texts {
		sendMessage(placed, i, " "+text+"\n").Require(http.StatusCreated)
	}
	placed.Owner.Post(placed.Path()+"/cancel", nil).Require(http.StatusOK)

	listed := testkit.Decode[database.List[order.Message]](placed.Owner.Get(placed.Path()+"/messages"), http.StatusOK).Data
	timeline := testkit.Decode[database.List[order.Entry]](shop.Admin.Get(placed.AdminPath()+"/timeline"), http.StatusOK).Data

	require.Len(t, listed, 3)
	require.Len(t, timeline, 5, "placed, three messages, cancelled")
	for i, text := range texts {
		assert.Equal(t, text, listed[2-i].Text)
		assert.Equal(t, text, timeline[1+i].Text)
	}
}

func TestABadMessageIsRefusedAndFreesItsWindow(t *testing.T) {
	t.Parallel()
	withAndWithoutRedis(t, func(t *testing.T, shop *testkit.Shop) {
		placed := shop.NewOrder()
		path := placed.Path() + "/messages"
		strangers := testkit.Order{Order: placed.Order, Owner: shop.NewCustomer()}

		for turn := range 3 { // from the second on, each would be a repeat
			for _, text := range []string{" ", "a\x00b", strings.Repeat("é", 2001)} {
				problem := sendMessage(placed, turn, text).Refused(http.StatusUnprocessableEntity, fault.ValidationFailed)
				assert.Equal(t, "text", problem.Errors[0].Field)
			}
			sendMessage(strangers, turn, "Hello").Refused(http.StatusNotFound, fault.NotFound)
		}
		for body, outcome := range map[string]string{
			"text=a&txet=b": "validation_failed", "text=a&text=b": "validation_failed", "text=%ff": "validation_failed", "text=100%": "malformed_request",
		} {
			assert.Equal(t, outcome, placed.Owner.Do(http.MethodPost, path, body, "Content-Type", "application/x-www-form-urlencoded").Outcome(), body)
		}
		placed.Owner.Do(http.MethodPost, path, "--x\r\n", "Content-Type", "multipart/form-data").Refused(http.StatusBadRequest, fault.MalformedRequest)
		strangers.Owner.Get(path).Refused(http.StatusNotFound, fault.NotFound)
		assert.Zero(t, shop.Count("order_messages"))

		shop.Exec(`INSERT INTO order_messages SELECT gen_random_uuid(), $1, 'Hello' FROM generate_series(1, 99)`, placed.ID)
		sendMessage(placed, 0, strings.Repeat("é", 2000)).Require(http.StatusCreated)
		assert.Contains(t, sendMessage(placed, 0, "One more").Refused(http.StatusUnprocessableEntity, fault.ValidationFailed).Detail, "100 messages")
	})
}

func TestLosingRedisInARaceLosesNothing(t *testing.T) {
	t.Parallel()
	for name, mishap := range map[string]func(*testredis.Server){
		"killed": (*testredis.Server).Kill, "paused": (*testredis.Server).Pause, "flushed": (*testredis.Server).Flush,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			redis := testredis.Start(t)
			shop := testkit.NewShop(t, testkit.Instances(2), testkit.Setting("REDIS_URL", redis.URL()+"?read_timeout=2s"))
			cart := shop.NewCustomer().CartWith("mug", 1)
			buyer, token := cart.Owner, newSubmitToken(shop.Admin)
			require.NotEmpty(t, redis.Keys("*:reply:*"), "Redis is in use")
			var answered atomic.Int64

			replies := racing.All(6, func(caller int) (replies []testkit.Reply) {
				for round := range 9 {
					key := uuid.NewSHA1(buyer.ID, []byte{byte(caller % 2)}).String() // some share a key, and some do not
					var reply testkit.Reply
					switch (caller + round) % 3 {
					case 0:
						reply = buyer.PostKey(key, "/v1/orders", testkit.JSON{"cart_id": cart.ID})
					case 1:
						reply = shop.Admin.PostKey(key, creditsPath(buyer.ID), testkit.JSON{"amount": 500, "reference": "ticket"})
					default:
						reply = postWithToken(shop.Admin, token, "/v1/admin/products/mug/stock-adjustments", testkit.JSON{"delta": 100})
					}
					if replies = append(replies, reply); answered.Add(1) == 3 {
						mishap(redis)
					}
				}
				return replies
			})

			assert.Equal(t, map[string]int{"Created": 37, "token_spent": 17}, testkit.Tally(slices.Concat(replies...), testkit.Reply.Outcome))
			assert.Equal(t, 1, shop.Count("orders"))
			assert.Equal(t, 500, walletOf(buyer))
			assert.Equal(t, 109, shop.Available("mug"))
		})
	}
}

func TestAShopStartsAndGuardsWithRedisDown(t *testing.T) {
	t.Parallel()
	redis := testredis.Start(t)
	redis.Pause() // worse than stopped: it takes connections, and never answers
	shop := testkit.NewShop(t, testkit.Setting("REDIS_URL", redis.URL()))
	placed := shop.NewOrder()

	shop.As("").Get("/readyz").Require(http.StatusOK)
	replies := racing.All(2, func(int) testkit.Reply { return sendMessage(placed, 0, "Hello") })
	assert.Equal(t, map[string]int{"Created": 1, "repeat_submit": 1}, testkit.Tally(replies, testkit.Reply.Outcome))
}
