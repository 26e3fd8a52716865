package crash

import (
	"context"
	"net/http"
	"net/http/httputil"
	"sync/atomic"
	"time"

	"github.com/oncecart/oncecart/internal/dev/rig"
)

const (
	// A client gives a request up after this long, and sends it again. A cancel
	// can take longer by right, which only makes for one more duplicate.
	requestTimeout = 3 * time.Second
	probeEvery     = 100 * time.Millisecond
	probeTimeout   = 500 * time.Millisecond
)

// balancer takes turns among the instances that pass a health check. It is told
// of no fault, so requests meet a dead or paused instance until it notices.
type balancer struct {
	// url takes the provider's webhooks. Shoppers call pick, which saves a hop.
	url      string
	backends []*backend
	turn     atomic.Uint64
}

type backend struct {
	address string
	healthy atomic.Bool
}

func newBalancer(ctx context.Context, backends int) (*balancer, error) {
	listener, err := rig.Listen(ctx)
	if err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, func() { _ = listener.Close() })
	b := &balancer{url: "http://" + listener.Addr().String()}
	for range backends {
		address, err := rig.FreeAddress(ctx)
		if err != nil {
			return nil, err
		}
		added := &backend{address: address}
		b.backends = append(b.backends, added)
		go added.probe(ctx)
	}
	proxy := &httputil.ReverseProxy{
		Transport:    rig.Transport,
		Rewrite:      func(r *httputil.ProxyRequest) { r.Out.URL.Scheme, r.Out.URL.Host = "http", b.pick() },
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) },
	}
	go func() { _ = http.Serve(listener, http.TimeoutHandler(proxy, requestTimeout, "")) }()
	return b, nil
}

func (b *backend) probe(ctx context.Context) {
	for rig.Sleep(ctx, probeEvery) {
		probing, cancel := context.WithTimeout(ctx, probeTimeout)
		b.healthy.Store(rig.Call(probing, rig.Request{Method: http.MethodGet, URL: "http://" + b.address + "/healthz"}, nil) == nil)
		cancel()
	}
}

// pick returns the next healthy address, or any if there is none.
func (b *balancer) pick() string {
	var next *backend
	for range b.backends {
		if next = b.backends[b.turn.Add(1)%uint64(len(b.backends))]; next.healthy.Load() {
			break
		}
	}
	return next.address
}
