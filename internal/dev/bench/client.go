package bench

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/google/uuid"

	"github.com/oncecart/oncecart/internal/dev/rig"
)

// Longer than all of the shop's own limits together.
const answerWithin = time.Minute

// carts holds the body for every pair of products, so that no run spends time encoding.
var carts = sync.OnceValue(func() *[products][products][]byte {
	var all [products][products][]byte
	for first := range products {
		for second := range products {
			all[first][second], _ = json.Marshal(rig.Cart("shopper@example.com", // maps of strings and numbers
				rig.Object{"sku": rig.SKU(first), "quantity": 1}, rig.Object{"sku": rig.SKU(second), "quantity": 1}))
		}
	}
	return &all
})

var cardPayment = []byte(`{"method":"card","payment_method":"pm_card_visa"}`)

// client is one keep-alive connection. It shares the processors with what it
// measures, so it writes its requests by hand and decodes no JSON.
type client struct {
	address string
	// hot puts the first product in every cart.
	hot bool
	// refusals counts each 429 or 503 that came with Retry-After.
	refusals int

	conn     net.Conn
	keepOpen func() bool // stops an interrupt from closing conn
	reader   *bufio.Reader
	request  []byte
	body     bytes.Buffer
	header   http.Header
}

// checkout is as much of a purchase as has been done.
type checkout struct {
	token, orderKey, orderID string
	orderBody                []byte
}

func (c *client) purchase(ctx context.Context) (orderID string, err error) {
	done, err := c.cartAndOrder(ctx)
	if err != nil {
		return "", err
	}
	// An overloaded shop may answer before the outcome is known. The same key waits for it again.
	key, deadline := uuid.NewString(), time.Now().Add(answerWithin)
	for {
		if err := c.post(ctx, "/v1/orders/"+done.orderID+"/payments", done.token, key, cardPayment); err != nil {
			return "", err
		}
		switch status := c.field("status"); {
		case status == "SUCCEEDED":
			return done.orderID, nil
		case status == "FAILED" || time.Now().After(deadline):
			return "", fmt.Errorf("the payment is %s", status)
		}
	}
}

func (c *client) cartAndOrder(ctx context.Context) (checkout, error) {
	done, err := c.fillCart(ctx)
	if err == nil {
		err = c.order(ctx, &done)
	}
	return done, err
}

func (c *client) fillCart(ctx context.Context) (checkout, error) {
	if err := c.post(ctx, "/v1/customers", "", "", nil); err != nil {
		return checkout{}, err
	}
	token, first := c.field("access_token"), rand.IntN(products)
	if c.hot {
		first = 0
	}
	second := (first + 1 + rand.IntN(products-1)) % products
	err := c.post(ctx, "/v1/carts", token, uuid.NewString(), carts()[first][second])
	return checkout{token: token, orderKey: uuid.NewString(), orderBody: []byte(`{"cart_id":"` + c.field("id") + `"}`)}, err
}

func (c *client) order(ctx context.Context, next *checkout) error {
	err := c.post(ctx, "/v1/orders", next.token, next.orderKey, next.orderBody)
	next.orderID = c.field("id")
	return err
}

func (c *client) replay(ctx context.Context, finished checkout) error {
	err := c.post(ctx, "/v1/orders", finished.token, finished.orderKey, finished.orderBody)
	if err == nil && (c.field("id") != finished.orderID || c.header.Get("Idempotent-Replayed") != "true") {
		err = errors.New("a repeated order was not answered as a replay")
	}
	return err
}

// post expects a 201. After a clean refusal it waits as it is told, and sends the same again.
func (c *client) post(ctx context.Context, path, token, key string, body []byte) error {
	c.request = fmt.Appendf(c.request[:0], "POST %s HTTP/1.1\r\nHost: %s\r\nContent-Type: application/json\r\nContent-Length: %d\r\n",
		path, c.address, len(body))
	if token != "" {
		c.request = fmt.Appendf(c.request, "Authorization: Bearer %s\r\nIdempotency-Key: %s\r\n", token, key)
	}
	c.request = append(append(c.request, "\r\n"...), body...)
	for deadline := time.Now().Add(answerWithin); ; c.refusals++ {
		status, err := c.exchange(ctx, deadline)
		if err != nil {
			c.close()
			return err
		}
		if status == http.StatusCreated {
			return nil
		}
		wait, err := time.ParseDuration(c.header.Get("Retry-After") + "s")
		if err != nil || (status != http.StatusTooManyRequests && status != http.StatusServiceUnavailable) || !rig.Sleep(ctx, min(wait, answerWithin)) {
			return fmt.Errorf("POST %s: %d %s", path, status, c.body.Bytes())
		}
	}
}

func (c *client) exchange(ctx context.Context, deadline time.Time) (status int, err error) {
	if c.conn == nil {
		if c.conn, err = new(net.Dialer).DialContext(ctx, "tcp", c.address); err != nil {
			return 0, err
		}
		c.reader = bufio.NewReader(c.conn)
		conn := c.conn
		c.keepOpen = context.AfterFunc(ctx, func() { _ = conn.Close() })
	}
	if err := c.conn.SetDeadline(deadline); err != nil {
		return 0, err
	}
	if _, err := c.conn.Write(c.request); err != nil {
		return 0, err
	}
	response, err := http.ReadResponse(c.reader, nil)
	if err != nil {
		return 0, err
	}
	defer response.Body.Close()
	c.header = response.Header
	c.body.Reset()
	_, err = c.body.ReadFrom(response.Body)
	if response.Close {
		c.close()
	}
	return response.StatusCode, err
}

// field is the first string of that name in the last answer.
func (c *client) field(name string) string {
	_, rest, _ := bytes.Cut(c.body.Bytes(), []byte(`"`+name+`":"`))
	value, _, _ := bytes.Cut(rest, []byte(`"`))
	return string(value)
}

func (c *client) close() {
	if c.conn != nil {
		c.keepOpen()
		_ = c.conn.Close()
		c.conn = nil
	}
}
