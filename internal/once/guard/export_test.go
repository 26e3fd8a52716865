package guard

import (
	"time"

	"github.com/google/uuid"
)

// IssueExpired makes a token whose time is up.
func (t Tokens) IssueExpired(owner uuid.UUID) Token { return t.issue(owner, time.Now()) }
