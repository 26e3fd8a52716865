package sheet

import (
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Below Read, since splitting 50 MiB is slow under the race detector.
func TestOneByteOverTheLimitIsRefusedRatherThanCutOff(t *testing.T) {
	t.Parallel()
	file := strings.Repeat("x", MaxBytes+1)
	for size, want := range map[int]error{MaxBytes: nil, MaxBytes + 1: ErrTooLarge} {
		text, err := openText(strings.NewReader(file[:size]))
		require.NoError(t, err)
		_, err = io.Copy(io.Discard, text)
		assert.ErrorIs(t, err, want)
	}
}
