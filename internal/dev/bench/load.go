package bench

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/oncecart/oncecart/internal/dev/rig"
)

// load is clients that each repeat a step, with no pause.
type load struct {
	clients          int
	hot              bool
	warmUp, duration time.Duration
	// step returns the order that it made, if any, or errSpent when there is no more to do.
	step func(*client, context.Context) (orderID string, err error)
}

var errSpent = errors.New("nothing is left to do")

// result is one run.
type result struct {
	perSecond float64
	// How long each step took that ended within the measured time, shortest first.
	latencies []time.Duration
	// orders has those of the warm-up too.
	orders []string

	clients, refusals, failures int
	firstFailure                error
	peakMB                      float64
	catchUp                     time.Duration
}

func (r result) percentile(p int) time.Duration {
	if len(r.latencies) == 0 {
		return 0
	}
	return r.latencies[(len(r.latencies)*p+99)/100-1]
}

// drive counts the steps that end between the warm-up and the end of the time,
// or the moment at which the work runs out.
func (l load) drive(ctx context.Context, s shop) result {
	carts()
	var (
		mu      sync.Mutex
		running sync.WaitGroup
		total   = result{clients: l.clients}
		from    = time.Now().Add(l.warmUp)
		until   = from.Add(l.duration)
	)
	record := func(began time.Time, orderID string, err error) (goOn bool) {
		mu.Lock()
		defer mu.Unlock()
		now := time.Now()
		switch {
		case errors.Is(err, errSpent):
			if now.Before(until) {
				until = now
			}
			return false
		case err != nil:
			total.failures, total.firstFailure = total.failures+1, cmp.Or(total.firstFailure, err)
		case now.After(from) && now.Before(until):
			total.latencies = append(total.latencies, now.Sub(began))
		}
		if err == nil && orderID != "" {
			total.orders = append(total.orders, orderID)
		}
		return now.Before(until) && ctx.Err() == nil
	}
	clients := make([]client, l.clients)
	for i := range clients {
		c := &clients[i]
		c.address, c.hot = s.instance.Address, l.hot
		running.Go(func() {
			defer c.close()
			// Clients that began together would also end their steps in waves.
			for goOn := rig.Sleep(ctx, l.warmUp/2*time.Duration(i)/time.Duration(l.clients)); goOn; {
				began := time.Now()
				orderID, err := l.step(c, ctx)
				goOn = record(began, orderID, err)
			}
		})
	}
	running.Wait()
	for i := range clients {
		total.refusals += clients[i].refusals
	}
	slices.Sort(total.latencies)
	total.perSecond = float64(len(total.latencies)) / until.Sub(from).Seconds()
	return total
}
