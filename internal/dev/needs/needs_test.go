package needs

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// verdict records what would have ended a test.
type verdict struct {
	testing.TB
	said []string
}

func (v *verdict) Skip(args ...any) { v.said = append(v.said, "skip: "+fmt.Sprint(args...)) }

func (v *verdict) Fatalf(format string, args ...any) {
	v.said = append(v.said, "fail: "+fmt.Sprintf(format, args...))
}

func TestAMissingProgramSkipsExceptUnderCI(t *testing.T) {
	for ci, want := range map[string]string{"": "^skip: ", "true": "^fail: "} {
		t.Setenv("CI", ci)
		v := &verdict{TB: t}

		Program(v, "no-such-server")

		assert.Regexp(t, want+".*no-such-server is missing.*NO_SUCH_SERVER_BIN", v.said[0])
	}
}

func TestASettingWinsAndMustBeRight(t *testing.T) {
	self, err := os.Executable()
	require.NoError(t, err)
	t.Setenv("CHROMIUM_BIN", self)
	assert.Equal(t, self, Chromium(t))

	t.Setenv("CHROMIUM_BIN", self+"-typo")
	v := &verdict{TB: t}
	Chromium(v)
	assert.Contains(t, v.said[0], "fail: CHROMIUM_BIN does not name a program")
}

func TestFilesComeFromTheToolCache(t *testing.T) {
	cache := t.TempDir()
	t.Setenv("ONCECART_CACHE", cache)
	path := filepath.Join(cache, "share", "axe.min.js")
	v := &verdict{TB: t}
	File(v, "axe.min.js")
	assert.Contains(t, v.said[0], "`make test` installs it")

	require.NoError(t, os.Mkdir(filepath.Dir(path), 0o700))
	require.NoError(t, os.WriteFile(path, nil, 0o600))
	assert.Equal(t, path, File(t, "axe.min.js"))
}
