// Package lab shows each bug live, beside the shop's own code that prevents it.
//
// An experiment is one file, experiment_NAME.go. It has a story, which forces one
// interleaving; the naive code that a competent person writes first; and a check.
// The story plays twice, against the naive code and against the real shop, and
// the same check judges what each has left in PostgreSQL and at the provider.
//
// The shop has no hook for any of this. An actor (actor.go) is paused or crashed
// from the database driver's tracer (trace.go), on a stage (stage.go) that is
// built for one play and then removed.
package lab

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"
)

var experiments = []*experiment{
	&doubleClick, &checkThenInsert, &twoTabs,
	&lostReply, &keyReused, &keyApart,
	&providerTimeout, &crashAfterCharge, &webhookTwice, &webhookOrder, &reconciliation,
	&shipTwice, &lastItem, &lostUpdate, &staleForm, &deadlock,
	&jobTwice, &pausedHolder, &commitThenPublish, &redelivery,
}

type experiment struct {
	name, title, topic string
	// What happens, and what the shop does about it, in a few sentences each.
	scene, lesson string

	// story must not care which side it is played on.
	story func(*stage)
	naive naiveRoutes
	// check sees only rows and charges, never a reply.
	check func(*stage) (held bool, summary string)

	// guard is some words of the shop's step that makes the difference, to mark it.
	guard string
	// tables are shown afterwards: keys of the map in evidence.go.
	tables []string
	// quotes are the shop's declarations to show, each as "file name".
	quotes []string
}

// Result is one run of an experiment.
type Result struct {
	Naive Side `json:"naive"`
	Real  Side `json:"real"`
}

// Side is what came of the story on one side.
type Side struct {
	Held    bool     `json:"held"`
	Summary string   `json:"summary"`
	Actors  []string `json:"actors"`
	Steps   []*Step  `json:"steps"`
	Tables  []Table  `json:"tables"`
}

// A run takes about a second. One that takes this long is stuck.
const runLimit = 45 * time.Second

// run plays both sides at once. It finishes even if its caller hangs up, as
// that is quick, and leaves nothing half done.
func (e *experiment) run(ctx context.Context, databaseURL string) (result Result, err error) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), runLimit)
	defer cancel()

	var naiveErr, realErr error
	var sides sync.WaitGroup
	sides.Go(func() { naiveErr = try(func() { result.Naive = e.play(ctx, databaseURL, e.naive) }) })
	sides.Go(func() { realErr = try(func() { result.Real = e.play(ctx, databaseURL, nil) }) })
	sides.Wait()
	return result, errors.Join(naiveErr, realErr)
}

// play runs the story against naive, or against the real shop if that is nil.
func (e *experiment) play(ctx context.Context, databaseURL string, naive naiveRoutes) Side {
	s := &stage{naive: naive}
	defer s.strike()
	s.build(ctx, databaseURL)

	e.story(s)
	s.finish()

	return s.report(e)
}

// must ends a story or a naive request at its first error, as an exception
// would. That keeps both short enough to read on the page. try catches it.
func must(err error) {
	if err != nil {
		panic(err)
	}
}

func got[T any](value T, err error) T {
	must(err)
	return value
}

func try(work func()) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
	}()
	work()
	return nil
}
