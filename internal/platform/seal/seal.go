// Package seal signs what the shop hands out and must recognise later, such as
// the link in a receipt, so that no such secret has to be stored.
package seal

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
)

// Key is the secret that all instances of a shop share.
type Key string

// Sign returns a URL-safe signature of message. The purpose keeps a signature
// made for one use from passing for another.
func (k Key) Sign(purpose, message string) string {
	mac := hmac.New(sha256.New, []byte(k))
	mac.Write([]byte(purpose + "\x00" + message))
	return base64.RawURLEncoding.EncodeToString(mac.Sum(nil))
}

// Verify reports whether Sign made signature.
func (k Key) Verify(purpose, message, signature string) bool {
	return hmac.Equal([]byte(k.Sign(purpose, message)), []byte(signature))
}
