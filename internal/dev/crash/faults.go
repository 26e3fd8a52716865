package crash

import (
	"context"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/oncecart/oncecart/internal/dev/rig"
	"github.com/oncecart/oncecart/internal/dev/sandbox"
	"github.com/oncecart/oncecart/internal/once/lease"
)

// The faults that are not the sandbox's.
const (
	killInstance    = "kill_instance"
	pauseInstance   = "pause_instance"
	crashPostgres   = "crash_postgres"
	cutBeforeCommit = "cut_before_commit"
	cutAfterCommit  = "cut_after_commit"
	flushRedis      = "flush_redis"
	killRedis       = "kill_redis"
)

const (
	// Long enough for a successor to take the lease and use it.
	pauseFor = lease.Term + 2*time.Second
	// Long enough for the instances to notice, and to fall back.
	redisDownFor = time.Second
)

type fault struct {
	name string
	// It comes once in each stretch of this many checkouts, and at least once a run.
	every  int
	inject func(w *world, ctx context.Context, victim int) error
	victim int
}

var scheduled = []fault{
	{name: killInstance, every: 500, inject: (*world).killInstance},
	{name: pauseInstance, every: 3500, inject: (*world).pauseLeader},
	{name: crashPostgres, every: 2000, inject: (*world).crashPostgres},
	{name: cutBeforeCommit, every: 40, inject: func(w *world, _ context.Context, _ int) error { w.cutter.before.Add(1); return nil }},
	{name: cutAfterCommit, every: 40, inject: func(w *world, _ context.Context, _ int) error { w.cutter.after.Add(1); return nil }},
	{name: flushRedis, every: 500, inject: (*world).flushRedis},
	{name: killRedis, every: 1000, inject: (*world).killRedis},
}

// Each probability is per call or per event: often enough that every kind fires in a few hundred checkouts.
var providerFaults = []sandbox.Fault{
	{Kind: sandbox.Slow, Probability: 0.005, DelayMS: 1500}, // past PROVIDER_TIMEOUT
	{Kind: sandbox.Down, Probability: 0.01},
	{Kind: sandbox.RateLimited, Probability: 0.005},
	{Kind: sandbox.LoseReply, Probability: 0.02},
	{Kind: sandbox.Garbled, Probability: 0.005},
	{Kind: sandbox.Stored500, Probability: 0.01},
	{Kind: sandbox.Stored500, Probability: 0.01, Done: true},
	{Kind: sandbox.Stored500, Probability: 0.05, Operation: sandbox.CreateRefund}, // rare calls, and the hardest case
	{Kind: sandbox.Stored500, Probability: 0.05, Operation: sandbox.CreateRefund, Done: true},
	{Kind: sandbox.KeyInUse, Probability: 0.01, DelayMS: 300},
	{Kind: sandbox.Processing, Probability: 0.025},
	{Kind: sandbox.DropWebhook, Probability: 0.05},
	{Kind: sandbox.RepeatWebhook, Probability: 0.05, DelayMS: 50},
	{Kind: sandbox.DelayWebhook, Probability: 0.03, DelayMS: 2000},
	// It takes a later event to overtake one, and a decline is always followed by a cancel.
	{Kind: sandbox.ReorderWebhook, Probability: 0.5, DelayMS: 15_000, EventType: "payment_intent.payment_failed"},
	{Kind: sandbox.ReorderWebhook, Probability: 0.15, DelayMS: 3000},
}

// schedule says which faults begin with which checkout. It follows progress and
// not the clock, so that a seed means the same on a slow machine.
func schedule(seed uint64, checkouts int) map[int][]fault {
	dice := rand.New(rand.NewPCG(seed, math.MaxUint64)) // a stream that no shopper has
	due := map[int][]fault{}
	for _, f := range scheduled {
		times := (checkouts + f.every - 1) / f.every
		stretch := checkouts / times
		for i := range times {
			// Away from the ends, so that there is traffic before it and after it.
			at := i*stretch + stretch/10 + dice.IntN(stretch*7/10+1)
			f.victim = dice.IntN(instanceCount)
			due[at] = append(due[at], f)
		}
	}
	return due
}

// killInstance passes over an instance that another fault has, if it can.
func (w *world) killInstance(ctx context.Context, victim int) error {
	target := w.instances[victim]
	if !target.inUse.TryLock() {
		target = w.instances[(victim+1)%instanceCount]
		target.inUse.Lock()
	}
	defer target.inUse.Unlock()
	if target.Died() { // of its own accord, which settle reports
		return nil
	}
	if target.Kill() {
		w.fired.add(killInstance)
	}
	return target.Restart(ctx)
}

// pauseLeader freezes the instance that relays the outbox, so that it wakes up
// deposed. Only that one listens for notifications. With no leader, any will do.
func (w *world) pauseLeader(ctx context.Context, victim int) error {
	if !rig.CanPause {
		return nil
	}
	leader, _ := rig.Value[string](ctx, w.rig.Postgres.URL(), `
		SELECT application_name FROM pg_stat_activity WHERE query LIKE 'LISTEN %' ORDER BY backend_start DESC`)
	if at := slices.IndexFunc(w.instances, func(i *instance) bool { return i.Name == leader }); at >= 0 {
		victim = at
	}
	target := w.instances[victim]
	target.inUse.Lock()
	defer target.inUse.Unlock()
	if target.Died() {
		return nil
	}
	return w.fired.addUnless(target.Pause(ctx, pauseFor), pauseInstance)
}

func (w *world) crashPostgres(ctx context.Context, _ int) error {
	w.postgresInUse.Lock()
	defer w.postgresInUse.Unlock()
	if err := w.fired.addUnless(w.rig.Postgres.Crash(), crashPostgres); err != nil {
		return err
	}
	return w.rig.Postgres.Restart(ctx)
}

func (w *world) flushRedis(ctx context.Context, _ int) error {
	w.redisInUse.Lock()
	defer w.redisInUse.Unlock()
	return w.fired.addUnless(rig.TellRedis(ctx, w.redis.Address, "FLUSHALL"), flushRedis)
}

func (w *world) killRedis(ctx context.Context, _ int) error {
	w.redisInUse.Lock()
	defer w.redisInUse.Unlock()
	if w.redis.Kill() {
		w.fired.add(killRedis)
	}
	rig.Sleep(ctx, redisDownFor)
	return w.redis.Restart(ctx)
}

func (w *world) upsetProvider(ctx context.Context) error {
	for i, rule := range providerFaults {
		rule.Seed = w.Seed*uint64(len(providerFaults)) + uint64(i)
		if err := rig.Control(ctx, w.sandbox, http.MethodPost, "faults", rule, nil); err != nil {
			return err
		}
	}
	return nil
}

func (w *world) stopFaults(ctx context.Context) error {
	w.cutter.before.Store(0)
	w.cutter.after.Store(0)
	return rig.Control(ctx, w.sandbox, http.MethodDelete, "faults", nil, nil)
}

// faultsFired counts every kind of fault, with a 0 for one that never fired.
func (w *world) faultsFired(ctx context.Context) (map[string]int, error) {
	fired := map[string]int{}
	for _, f := range scheduled {
		fired[f.name] = 0
	}
	for _, f := range providerFaults {
		fired[string(f.Kind)] = 0
	}
	w.fired.mu.Lock()
	defer w.fired.mu.Unlock()
	maps.Copy(fired, w.fired.counts)
	return fired, rig.Control(ctx, w.sandbox, http.MethodGet, "faults/fired", nil, &fired)
}

// tally counts the faults that really happened.
type tally struct {
	mu     sync.Mutex
	counts map[string]int
}

func (t *tally) add(name string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.counts == nil {
		t.counts = map[string]int{}
	}
	t.counts[name]++
}

func (t *tally) addUnless(err error, name string) error {
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	t.add(name)
	return nil
}
