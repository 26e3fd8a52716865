package lab

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"time"
)

// actor is one lane of the time line: a click, a tab, an instance or a worker.
//
// A race left to chance shows its bug once in a thousand tries. Here send and
// resume return only when every actor has finished, is paused, or waits for
// another's lock. So a story's next line always meets the same state.
type actor struct {
	stage *stage
	name  string

	cue       *cue
	running   bool
	crashed   bool
	timedOut  bool
	gate      chan struct{} // set while it is paused
	statement *statement    // set while one is under way
	backend   uint32        // the PostgreSQL process of its latest statement
	answer    string
}

// cue is something that will befall an actor when it gets to certain words.
type cue struct {
	when   moment
	words  *regexp.Regexp
	effect func()
}

type moment int

const (
	before moment = iota
	after
)

func (s *stage) actor(name string) *actor {
	s.mu.Lock()
	defer s.mu.Unlock()
	a := &actor{stage: s, name: name}
	s.actors = append(s.actors, a)
	return a
}

func (a *actor) pauseBefore(sql string) *actor { return a.on(before, sql, a.pause) }
func (a *actor) pauseAfter(sql string) *actor  { return a.on(after, sql, a.pause) }
func (a *actor) crashBefore(sql string) *actor { return a.on(before, sql, a.crash) }
func (a *actor) crashAfter(sql string) *actor  { return a.on(after, sql, a.crash) }

func (a *actor) on(when moment, words string, effect func()) *actor {
	a.cue = &cue{when, regexp.MustCompile(`\b` + regexp.QuoteMeta(words) + `\b`), effect}
	return a
}

// reach fires the cue, once. Like pause, crash and record, it needs the stage's lock.
func (a *actor) reach(when moment, text string) {
	if due := a.cue; due != nil && due.when == when && due.words.MatchString(text) {
		a.cue = nil
		due.effect()
	}
}

func (a *actor) pause() {
	a.gate = make(chan struct{})
	a.record(Step{Kind: kindPause, Text: "Stalls here"})
}

// crash lets nothing more of the actor's out: no statement, no call and no reply.
func (a *actor) crash() {
	a.record(Step{Kind: kindCrash, Text: "The process dies"})
	a.crashed = true
}

// loseReply lets the request do all its work, and keeps the answer from its sender.
func (a *actor) loseReply() *actor {
	return a.on(before, "the reply", func() { a.answer = "" })
}

// send starts a request, and lets it get as far as it can.
func (a *actor) send(to *route, r request) *actor {
	s := a.stage
	r.stage, r.ctx = s, context.WithValue(s.ctx, actorKey{}, a)
	s.locked(func() {
		a.running, s.acting = true, a
		a.record(Step{Kind: kindRequest, Text: to.title, Result: r.gist(), Detail: r.describe(to)})
	})
	s.requests.Go(func() {
		answer := r.serve(to)
		s.locked(func() { a.reply(answer) })
	})
	s.waitUntil(s.calm)
	return a
}

func (a *actor) reply(answer string) {
	a.running, a.answer = false, answer
	if a.reach(before, "the reply"); a.answer == "" {
		a.record(Step{Kind: kindLost, Text: answer, Result: "lost on its way back"})
	} else {
		a.record(Step{Kind: kindReply, Text: answer, Failed: refused(answer)})
	}
}

// resume lets a paused actor go on, and with it whoever waits for its locks.
func (a *actor) resume() {
	a.stage.locked(func() {
		if a.gate == nil {
			panic(a.name + " has finished without getting to its pause")
		}
		close(a.gate)
		a.gate = nil
	})
	a.stage.waitUntil(a.stage.calm)
}

// wasRefused lets a story react to an answer, as a client would.
func (a *actor) wasRefused() (was bool) {
	a.stage.locked(func() { was = refused(a.answer) })
	return was
}

// finish waits for the last actor. A cue that never fired means that the story
// did not happen as it is told, and then neither verdict would mean anything.
func (s *stage) finish() {
	s.waitUntil(func() (over bool) {
		s.locked(func() { over = !slices.ContainsFunc(s.actors, func(a *actor) bool { return a.running }) })
		return over
	})
	for _, a := range s.actors {
		if a.cue != nil {
			panic(fmt.Sprintf("%s never got to %s", a.name, a.cue.words))
		}
	}
}

// calm reports whether no actor can move until the story does.
func (s *stage) calm() (calm bool) {
	var changes int
	moving := map[*actor]*statement{}
	s.locked(func() {
		changes = s.changes
		for _, a := range s.actors {
			if a.running && a.gate == nil {
				moving[a] = a.statement
			}
		}
	})
	for a, statement := range moving {
		if statement == nil || !a.waitsForLock(statement) {
			return false
		}
	}
	s.locked(func() { calm = s.changes == changes })
	return calm
}

// waitsForLock asks PostgreSQL, and puts a new wait on the time line.
func (a *actor) waitsForLock(statement *statement) (waits bool) {
	s := a.stage
	blockers := peek[[]uint32](s, `SELECT pg_blocking_pids($1)`, statement.backend)
	s.locked(func() {
		// A crashed actor's locks are about to go by themselves.
		holder := slices.IndexFunc(s.actors, func(other *actor) bool {
			return other.running && !other.crashed && slices.Contains(blockers, other.backend)
		})
		if waits = holder >= 0 && a.statement == statement; waits && !statement.waited {
			statement.waited = true
			a.record(Step{Kind: kindWait, Text: "Waits for " + s.actors[holder].name, Result: "which holds the lock"})
		}
	})
	return waits
}

// PostgreSQL does not announce a lock wait, so we ask. This sets only how soon we learn of it.
const askEvery = 5 * time.Millisecond

func (s *stage) waitUntil(holds func() bool) {
	ticker := time.NewTicker(askEvery)
	defer ticker.Stop()
	for !holds() {
		must(s.ctx.Err())
		<-ticker.C
	}
}

func (s *stage) locked(work func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	work()
}
