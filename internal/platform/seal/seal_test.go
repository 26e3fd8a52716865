package seal_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/oncecart/oncecart/internal/platform/seal"
)

func TestASignatureFitsOneKeyPurposeAndMessage(t *testing.T) {
	t.Parallel()
	key := seal.Key("the shop's secret")
	signature := key.Sign("receipt", "order 1")

	assert.True(t, key.Verify("receipt", "order 1", signature))
	assert.False(t, key.Verify("receipt", "order 2", signature))
	assert.False(t, key.Verify("cookie", "order 1", signature))
	assert.False(t, key.Verify("receiptorder", " 1", signature))
	assert.False(t, key.Verify("receipt", "order 1", ""))
	assert.False(t, seal.Key("another secret").Verify("receipt", "order 1", signature))
}
