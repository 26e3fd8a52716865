package crash

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/oncecart/oncecart/internal/dev/rig"
)

const (
	instanceCount = 3

	// A paused instance keeps its rows locked for seconds. Among this many
	// products, most shoppers want none of those.
	products = 400
	// These few sell out, and are fought over whenever a cancel restocks one.
	scarceProducts = 4
	plenty         = 1_000_000
)

// Short limits, so that holds run out and calls time out within a run.
var settings = []string{"ORDER_HOLD=5s", "PROVIDER_TIMEOUT=1s", "PAYMENT_WAIT=1s", "LOG_LEVEL=warn"}

// world is all that runs, and can be broken.
type world struct {
	Options
	rig            *rig.Rig
	sandbox, redis *rig.Process
	instances      []*instance
	balancer       *balancer
	cutter         cutter

	// What the merchant put in.
	stock map[string]int64

	// One fault at a time has each of these.
	postgresInUse, redisInUse sync.Mutex
	fired                     tally
	// unanswered ends the run early: the shop has stopped answering somebody.
	unanswered atomic.Bool
}

type instance struct {
	*rig.Process
	inUse sync.Mutex // by a fault
}

func build(ctx context.Context, r *rig.Rig, options Options) (w *world, err error) {
	w = &world{Options: options, rig: r}
	w.cutter.fired = &w.fired
	if w.balancer, err = newBalancer(ctx, instanceCount); err != nil {
		return nil, err
	}
	if w.sandbox, err = r.Sandbox(ctx, "sandbox", w.balancer.url); err != nil {
		return nil, err
	}
	if w.redis, err = r.Redis(ctx); err != nil {
		return nil, err
	}
	proxied, err := rig.Proxy(ctx, r.Postgres.URL(), w.cutter.tap)
	if err != nil {
		return nil, err
	}
	for i, backend := range w.balancer.backends {
		name := fmt.Sprint("instance-", i+1)
		process, err := r.Instance(ctx, name, backend.address, w.sandbox, append([]string{
			"DATABASE_URL=" + proxied, "DATABASE_DIRECT_URL=" + r.Postgres.URL() + "&application_name=" + name,
			"REDIS_URL=redis://" + w.redis.Address, "PUBLIC_URL=" + w.balancer.url,
		}, settings...)...)
		if err != nil {
			return nil, err
		}
		w.instances = append(w.instances, &instance{Process: process})
	}
	return w, w.stockShop(ctx)
}

var coupons = []string{"TENOFF", "SCARCE", "ONCE"}

// stockShop makes the scarce things run out about half way through the run.
func (w *world) stockShop(ctx context.Context) error {
	units := make([]int64, products)
	w.stock = map[string]int64{}
	for i := range units {
		if units[i] = plenty; i < scarceProducts {
			units[i] = int64(1 + w.Checkouts/100)
		}
		w.stock[rig.SKU(i)] = units[i]
	}
	if err := rig.Stock(ctx, w.instances[0].Process, units); err != nil {
		return err
	}
	return rig.Put(ctx, w.instances[0].Process, map[string]rig.Object{
		"coupons/TENOFF": {"percent_off": 10},
		"coupons/SCARCE": {"amount_off": 300, "max_uses": 1 + w.Checkouts/50},
		"coupons/ONCE":   {"percent_off": 25, "once_per_customer": true},
	})
}
