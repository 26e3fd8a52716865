package crash

import (
	"bytes"
	"regexp"
	"sync/atomic"

	"github.com/oncecart/oncecart/internal/dev/rig"
)

// The end of the statement on the wire, and also the tag of the server's answer.
// The "COMMITTED" of a BEGIN goes on, so it does not match.
var commit = []byte("COMMIT\x00")

// A COMMIT that travels with other statements is prepared once, and then sent by name.
var preparesCommit = regexp.MustCompile(`(stmtcache_\w+)\x00COMMIT\x00`)

// cutter breaks database connections around a commit. The instance sees the same
// either way, a COMMIT with no answer, but only one of the two has happened.
type cutter struct {
	// How many of the coming commits are to be cut.
	before, after atomic.Int64
	fired         *tally
}

func (c *cutter) tap() rig.Tap {
	var doomed atomic.Bool
	var prepared []byte
	return rig.Tap{
		ToServer: func(chunk []byte) bool {
			if parse := preparesCommit.FindSubmatch(chunk); parse != nil {
				prepared = bytes.Clone(parse[1])
				return true
			}
			if !bytes.Contains(chunk, commit) && (prepared == nil || !bytes.Contains(chunk, prepared)) {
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
