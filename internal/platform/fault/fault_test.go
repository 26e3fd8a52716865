package fault_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/oncecart/oncecart/internal/platform/fault"
)

func TestARefusalIsRecognisedThroughWrapping(t *testing.T) {
	t.Parallel()
	wrapped := fmt.Errorf("read the cart: %w", fault.Missing("cart"))

	assert.True(t, fault.Is(wrapped, fault.NotFound))
	assert.False(t, fault.Is(wrapped, fault.OutOfStock))
	assert.False(t, fault.Is(errors.New("not_found"), fault.NotFound))
}

func TestADetailLeavesASharedRefusalAlone(t *testing.T) {
	t.Parallel()
	shared := fault.New(fault.TotalChanged, "The total has changed.")

	assert.Equal(t, map[string]any{"total": 3000, "was": 2500}, shared.With("total", 3000).With("was", 2500).Details)
	assert.Empty(t, shared.Details)
}

func TestOneAnswerNamesEveryWrongField(t *testing.T) {
	t.Parallel()
	var wrong fault.Fields
	wrong.Required("name", new("  "), 5)
	wrong.Optional("city", new("Zürich"), 5)
	wrong.Optional("line1", new("a\nb"), 5)
	wrong.Paragraphs("note", new("a\x00b"), 5)
	wrong.Optional("region", new("\xff"), 5)
	wrong.Between("quantity", 0, 1, 10)

	err := wrong.Err()

	assert.True(t, fault.Is(err, fault.ValidationFailed))
	assert.EqualError(t, err, "name is required; city must be at most 5 characters; "+
		"line1 must not contain control characters such as NUL; note must not contain control characters such as NUL; "+
		"region must be UTF-8 text; quantity must be a whole number from 1 to 10.")
}

func TestGoodTextIsTrimmedAndCountedInCharacters(t *testing.T) {
	t.Parallel()
	var wrong fault.Fields
	name := " 山田太郎 "
	wrong.Required("name", &name, 4)
	wrong.Paragraphs("note", new("a\r\n\tb"), 5)
	wrong.Between("quantity", 10, 1, 10)

	require.NoError(t, wrong.Err())
	assert.Equal(t, "山田太郎", name)
}
