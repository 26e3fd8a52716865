package web_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/oncecart/oncecart/web"
)

func TestAButtonsLabelContrastsWithItsColour(t *testing.T) {
	t.Parallel()
	// The two greys lie either side of the point where black overtakes white.
	for written, ink := range map[string]string{
		"#1f5c4a": "#ffffff", "0000FF": "#ffffff", "#757575": "#ffffff",
		"#767676": "#000000", "#ffd400": "#000000", "#ff0000": "#000000",
	} {
		var colour web.Color
		require.NoError(t, colour.UnmarshalText([]byte(written)))
		assert.Equal(t, ink, colour.Ink().String(), "on %s", written)
	}
}

func TestAnythingButSixHexDigitsIsNoColour(t *testing.T) {
	t.Parallel()
	for _, written := range []string{"", "red", "#fff", "#1f5c4a80", "#1f5c4a; display: none"} {
		var colour web.Color
		assert.ErrorContains(t, colour.UnmarshalText([]byte(written)), "six hex digits", written)
	}
}
