package bench

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/oncecart/oncecart/internal/dev/rig"
	"github.com/oncecart/oncecart/internal/dev/sandbox"
)

// The kinds of run.
const (
	spreadRun  = "spread"
	hotRun     = "hot"
	storedRun  = "stored"
	slowRun    = "slow"
	crowdRun   = "crowd"
	unpaidRun  = "cart+order"
	pgbenchRun = "pgbench"
	ordersRun  = "orders"
	replayRun  = "replay"
)

const (
	providerDelay = 500 * time.Millisecond
	crowd         = 1000
)

type run struct {
	name   string
	wanted bool
	do     func(context.Context, shop) error
}

// plan puts the two runs of each ratio close together.
func (b *bench) plan() []run {
	return slices.DeleteFunc([]run{
		{hotRun, b.wants("hot"), b.hot},
		{spreadRun, b.wants("spread", "hot", "stored", "slow"), b.purchases(spreadRun)},
		{storedRun, b.wants("stored"), b.purchases(storedRun)},
		{slowRun, b.wants("slow"), b.slow},
		{crowdRun, b.wants("crowd"), b.crowd},
		{unpaidRun, b.wants("floor"), b.unpaid},
		{pgbenchRun, b.wants("floor"), b.pgbench},
		{replayRun, b.wants("replay"), b.replay},
	}, func(r run) bool { return !r.wanted })
}

func (b *bench) measure(ctx context.Context, r run) error {
	do := func(s shop) error { return r.do(ctx, s) }
	if r.name == storedRun {
		return b.withShop(ctx, fullDatabase, nil, do)
	}
	return b.withNewShop(ctx, runDatabase, nil, do)
}

func (b *bench) usualLoad() load {
	return load{clients: b.Clients, warmUp: b.WarmUp, duration: b.Duration, step: (*client).purchase}
}

func (b *bench) purchases(name string) func(context.Context, shop) error {
	return func(ctx context.Context, s shop) error { return b.apply(ctx, s, name, b.usualLoad()) }
}

// hot keeps the second line in each cart, so that only the contention differs.
func (b *bench) hot(ctx context.Context, s shop) error {
	l := b.usualLoad()
	l.hot = true
	return b.apply(ctx, s, hotRun, l)
}

// slow has enough clients for this round's spread rate to be waiting at the
// provider, twice for each purchase, and a quarter more.
func (b *bench) slow(ctx context.Context, s shop) error {
	delay := sandbox.Fault{Kind: sandbox.Slow, DelayMS: int(providerDelay.Milliseconds())}
	if err := rig.Control(ctx, s.sandbox, http.MethodPost, "faults", delay, nil); err != nil {
		return err
	}
	l, spread := b.usualLoad(), b.runs[spreadRun]
	l.clients += min(int(1.25*spread[len(spread)-1].perSecond*2*providerDelay.Seconds()), 4*crowd)
	l.warmUp += 4 * providerDelay
	return b.apply(ctx, s, slowRun, l)
}

func (b *bench) crowd(ctx context.Context, s shop) error {
	l := b.usualLoad()
	l.clients, l.warmUp = crowd, 3*l.warmUp // one purchase now takes seconds
	return b.apply(ctx, s, crowdRun, l)
}

func (b *bench) unpaid(ctx context.Context, s shop) error {
	l := b.usualLoad()
	l.step = func(c *client, ctx context.Context) (string, error) {
		done, err := c.cartAndOrder(ctx)
		return done.orderID, err
	}
	return b.apply(ctx, s, unpaidRun, l)
}

// replay compares like with like: POST /v1/orders alone, for carts that were
// filled beforehand, and then the very same requests again.
func (b *bench) replay(ctx context.Context, s shop) error {
	var mu sync.Mutex
	var filled []checkout
	l := load{clients: b.Clients, duration: b.WarmUp + b.Duration/2}
	l.step = func(c *client, ctx context.Context) (string, error) {
		next, err := c.fillCart(ctx)
		mu.Lock()
		defer mu.Unlock()
		filled = append(filled, next)
		return "", err
	}
	if err := cmp.Or(l.drive(ctx, s).firstFailure, ctx.Err()); err != nil {
		return err
	}

	var turn atomic.Int64
	l.warmUp, l.duration = b.WarmUp/2, b.Duration/2
	l.step = func(c *client, ctx context.Context) (string, error) {
		i := int(turn.Add(1)) - 1
		if i >= len(filled) {
			return "", errSpent
		}
		err := c.order(ctx, &filled[i])
		return filled[i].orderID, err
	}
	if err := b.apply(ctx, s, ordersRun, l); err != nil {
		return err
	}

	ordered := filled[:min(int(turn.Load()), len(filled))]
	l.step = func(c *client, ctx context.Context) (string, error) {
		return "", c.replay(ctx, ordered[int(turn.Add(1))%len(ordered)])
	}
	return b.apply(ctx, s, replayRun, l)
}

// apply runs a load, and keeps its result if the database bears it out.
// Only the crowd may meet errors, since counting them is its purpose.
func (b *bench) apply(ctx context.Context, s shop, name string, l load) error {
	var profiling errgroup.Group
	profiling.Go(func() error { return b.profile(ctx, s, name, l) })
	r := l.drive(ctx, s)
	if err := cmp.Or(ctx.Err(), profiling.Wait()); err != nil {
		return err
	}
	if r.failures > 0 && name != crowdRun {
		return fmt.Errorf("%d failures, and the first was: %w", r.failures, r.firstFailure)
	}
	if err := b.finish(ctx, s, name, r); err != nil {
		return err
	}
	return s.confirm(ctx, r.orders, name != unpaidRun && name != ordersRun)
}

func (b *bench) finish(ctx context.Context, s shop, name string, r result) (err error) {
	if r.perSecond <= 0 && name != crowdRun {
		return errors.New("nothing finished within the measured time: give it a longer --duration")
	}
	if r.catchUp, err = s.catchUp(ctx); err != nil {
		return err
	}
	r.peakMB = s.peakMB()
	b.runs[name] = append(b.runs[name], r)
	fmt.Fprintf(b.out, "  %-11s %8.1f a second\n", name, r.perSecond)
	return nil
}

// profile saves the instance's CPU profile over the measured time.
func (b *bench) profile(ctx context.Context, s shop, name string, l load) error {
	if b.Profiles == "" || !rig.Sleep(ctx, l.warmUp) {
		return nil
	}
	url := fmt.Sprintf("http://%s/?seconds=%d", s.profileAddress, max(1, int(l.duration.Seconds())))
	status, profile, err := rig.Send(ctx, rig.Request{Method: http.MethodGet, URL: url})
	if err != nil || status != http.StatusOK {
		return errors.Join(errors.New("no profile: it needs a build with -tags profile, and a duration under a minute"), err)
	}
	return b.save(name+".prof", profile)
}

func (b *bench) save(name string, content []byte) error {
	if b.Profiles == "" {
		return nil
	}
	if err := os.MkdirAll(b.Profiles, 0o750); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(b.Profiles, name), content, 0o600)
}
