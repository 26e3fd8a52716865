// Package needs finds the outside programs and files that a test depends on.
//
// A test that lacks one is skipped, with the reason. Under CI=true it fails
// instead, so a green CI run means that every test ran.
package needs

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/oncecart/oncecart/internal/dev/toolcache"
)

// Skip skips the test, or fails it under CI=true.
func Skip(t testing.TB, reason string) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatalf("under CI=true no test may be skipped: %s", reason)
	}
	t.Skip(reason)
}

// Program returns the path of a program. A setting named after it comes first:
// REDIS_SERVER_BIN for redis-server.
func Program(t testing.TB, name string) string {
	t.Helper()
	return find(t, name)
}

// Chromium returns the path of Chromium or Chrome. CHROMIUM_BIN comes first.
func Chromium(t testing.TB) string {
	t.Helper()
	return find(t, "chromium",
		"google-chrome", "google-chrome-stable", "chromium-browser", "chrome",
		"/Applications/Chromium.app/Contents/MacOS/Chromium",
		"/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
		`C:\Program Files\Google\Chrome\Application\chrome.exe`,
		`C:\Program Files (x86)\Microsoft\Edge\Application\msedge.exe`)
}

// File returns the path of a file in the tool cache, such as axe.min.js.
func File(t testing.TB, name string) string {
	t.Helper()
	path := filepath.Join(toolcache.Share(), name)
	if _, err := os.Stat(path); err != nil {
		Skip(t, path+" is missing: `make test` installs it")
	}
	return path
}

func find(t testing.TB, name string, aliases ...string) string {
	t.Helper()
	setting := strings.ToUpper(strings.ReplaceAll(name, "-", "_")) + "_BIN"
	if chosen := os.Getenv(setting); chosen != "" {
		path, err := exec.LookPath(chosen)
		if err != nil {
			t.Fatalf("%s does not name a program: %v", setting, err)
		}
		return path
	}
	candidates := append([]string{name}, aliases...)
	// Debian keeps servers in /usr/sbin, which only root has on its PATH.
	for _, dir := range []string{"/usr/sbin", "/usr/local/sbin", "/opt/homebrew/bin", toolcache.Bin()} {
		candidates = append(candidates, filepath.Join(dir, name))
	}
	for _, candidate := range candidates {
		if path, err := exec.LookPath(candidate); err == nil {
			return path
		}
	}
	Skip(t, name+" is missing: run `make test`, which installs it where it can, or set "+setting)
	return ""
}
