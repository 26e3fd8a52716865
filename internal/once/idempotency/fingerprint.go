package idempotency

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
)

// Fingerprint digests what a request asks for, so that a key sent with another
// request is refused rather than answered with the wrong reply. In a JSON body
// the order of keys and the spacing do not count.
func Fingerprint(method, path string, body []byte) []byte {
	digest := sha256.Sum256(append([]byte(method+" "+path+"\n"), canonical(body)...))
	return digest[:]
}

func canonical(body []byte) []byte {
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.UseNumber() // as floats, two large amounts could look the same
	var value any
	if !json.Valid(body) || decoder.Decode(&value) != nil {
		return body
	}
	sorted, err := json.Marshal(value)
	if err != nil {
		return body
	}
	return sorted
}
