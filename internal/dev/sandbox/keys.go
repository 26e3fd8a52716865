package sandbox

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
)

const maxKeyBytes = 255 // Stripe's limit

// storedReply is what an idempotency key remembers.
//
// A retry after a lost reply would otherwise move the money again. The first
// outcome of an operation that began is replayed, be it a decline or a 500;
// a call refused before it began leaves its key unused. Stripe may forget a
// key after a day. Here that happens only on ForgetKeys.
type storedReply struct {
	Key         string `json:"key"`
	Fingerprint uint64 `json:"fingerprint"`
	Status      int    `json:"status"`
	Body        any    `json:"body"`
}

// UnmarshalJSON keeps the body's bytes, so a replay after a restart is exact.
func (r *storedReply) UnmarshalJSON(data []byte) error {
	type plain storedReply
	r.Body = new(json.RawMessage)
	return json.Unmarshal(data, (*plain)(r))
}

func (r *request) readKey(key string) {
	if len(key) > maxKeyBytes {
		r.fail("", "", "An idempotency key has at most %d characters.", maxKeyBytes)
		return
	}
	sum := sha256.Sum256([]byte(r.path + "?" + r.Encode()))
	r.key, r.fingerprint = key, binary.BigEndian.Uint64(sum[:])
}

// claimKey reports whether the call is the first with its key. If it is, the
// key is in use until execute; if not, here is the answer.
func (s *Server) claimKey(r *request) (earlier reply, first bool) {
	if r.key == "" {
		return reply{}, true
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	stored := s.keys[r.key]
	switch {
	case s.stopped != nil:
		return failure(s.stopped), false
	case s.keysInUse[r.key]:
		return failure(errKeyInUse), false
	case stored == nil:
		s.keysInUse[r.key] = true
		return reply{}, true
	case stored.Fingerprint != r.fingerprint:
		return failure(errKeyReused), false
	}
	return reply{status: stored.Status, body: stored.Body, replayed: true}, false
}

func (s *Server) storeReply(r *request, rep reply) {
	if r.key != "" {
		s.put(entry{Reply: &storedReply{Key: r.key, Fingerprint: r.fingerprint, Status: rep.status, Body: rep.body}})
	}
}

// ForgetKeys drops every stored reply, as a day's wait may at Stripe.
func (s *Server) ForgetKeys() error {
	return s.update(func() error {
		s.put(entry{ForgetKeys: true})
		s.faults.count(KeysForgotten)
		return nil
	})
}
