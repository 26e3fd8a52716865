package crash

import (
	"bytes"
	"sync/atomic"

	"github.com/oncecart/oncecart/internal/dev/rig"
)

// The end of the statement on the wire, and also the tag of the server's answer.
// The "COMMITTED" of a BEGIN goes on, so it does not match.
var commit = []byte("COMMIT\x00")

// cutter breaks database connections around a commit. The instance sees the same
// either way, a COMMIT with no answer, but only one of the two has happened.
type cutter struct {
	// How many of the coming commits are to be cut.
	before, after atomic.Int64
	fired         *tally
}

func (c *cutter) tap() rig.Tap {
	var doomed atomic.Bool
	return rig.Tap{
		ToServer: func(chunk []byte) bool {
			if !bytes.Contains(chunk, commit) {
				return true
			}
			if takeOne(&c.before) {
				c.fired.add(cutBeforeCommit)
				return false
			}
			doomed.Store(takeOne(&c.after))
			return true
		},
		ToClient: func(chunk []byte) bool {
			if !doomed.Load() || !bytes.Contains(chunk, commit) {
				return true
			}
			c.fired.add(cutAfterCommit)
			return false
		},
	}
}

func takeOne(counter *atomic.Int64) bool {
	for n := counter.Load(); n > 0; n = counter.Load() {
		if counter.CompareAndSwap(n, n-1) {
			return true
		}
	}
	return false
}
