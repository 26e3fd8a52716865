package localpg

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"

	embedded "github.com/fergusstrange/embedded-postgres/v2"

	"github.com/oncecart/oncecart/internal/dev/toolcache"
)

const (
	// anyMajor stands for a cluster that is still to be made.
	anyMajor = 0
	// oldestMajor is the oldest PostgreSQL that the test suite has run on.
	oldestMajor = 15
	// newestMajor is the newest that can be downloaded.
	newestMajor = 18
)

// downloads are the releases whose checksums embedded-postgres pins.
var downloads = map[int]embedded.PostgresVersion{15: embedded.V15, 16: embedded.V16, 17: embedded.V17, 18: embedded.V18}

// usualDirs are where installers put the server without adding it to PATH.
var usualDirs = []string{
	"/usr/lib/postgresql/*/bin",
	"/usr/pgsql-*/bin",
	"/usr/libexec/postgresql*",
	"/usr/local/pgsql/bin",
	"/opt/homebrew/opt/postgresql*/bin",
	"/usr/local/opt/postgresql*/bin",
	"/Applications/Postgres.app/Contents/Versions/*/bin",
	"/Library/PostgreSQL/*/bin",
	`C:\Program Files\PostgreSQL\*\bin`,
}

var versionPattern = regexp.MustCompile(`\(PostgreSQL\) (\d+)`)

// binaries is one installation of PostgreSQL.
type binaries struct {
	dir      string
	major    int
	download *embedded.Installation
}

func (b binaries) release() error {
	if b.download == nil {
		return nil
	}
	return b.download.Release()
}

// findBinaries prefers an installed PostgreSQL to a download. Data can only be
// read by the major version that wrote it.
func findBinaries(ctx context.Context, major int, log io.Writer) (binaries, error) {
	if found, ok := installed(ctx, major); ok {
		return found, nil
	}
	if err := ctx.Err(); err != nil {
		return binaries{}, err
	}
	advice := fmt.Sprintf("install PostgreSQL %d or newer (`apt install postgresql`, `brew install postgresql@%d`), "+
		"or set POSTGRES_BIN_DIR to the folder that holds its initdb", oldestMajor, newestMajor)
	if major == anyMajor {
		major = newestMajor
	} else {
		advice = fmt.Sprintf("it needs PostgreSQL %d: install that version, choose another folder with --data-dir, "+
			"or erase this one with --reset", major)
	}
	provider := embedded.DownloadProvider{CacheDir: filepath.Join(toolcache.Dir(), "postgresql")}
	found, err := download(ctx, provider, major, log)
	if err != nil {
		return binaries{}, fmt.Errorf("%s (%w)", advice, err)
	}
	return found, nil
}

func installed(ctx context.Context, want int) (binaries, bool) {
	for _, dir := range candidateDirs(ctx) {
		if _, err := exec.LookPath(filepath.Join(dir, "initdb")); err != nil {
			continue
		}
		out, _ := exec.CommandContext(ctx, filepath.Join(dir, "postgres"), "--version").Output()
		match := versionPattern.FindSubmatch(out)
		if match == nil {
			continue
		}
		major, _ := strconv.Atoi(string(match[1]))
		if major == want || want == anyMajor && major >= oldestMajor {
			return binaries{dir: dir, major: major}, true
		}
	}
	return binaries{}, false
}

func candidateDirs(ctx context.Context) []string {
	dirs := append([]string{os.Getenv("POSTGRES_BIN_DIR")}, filepath.SplitList(os.Getenv("PATH"))...)
	if out, err := exec.CommandContext(ctx, "pg_config", "--bindir").Output(); err == nil {
		dirs = append(dirs, strings.TrimSpace(string(out)))
	}
	for _, pattern := range usualDirs {
		matches, _ := filepath.Glob(pattern)
		slices.Reverse(matches) // newest first
		dirs = append(dirs, matches...)
	}
	dirs = append(dirs, toolcache.Bin())
	return slices.DeleteFunc(dirs, func(dir string) bool { return !filepath.IsAbs(dir) })
}

func download(ctx context.Context, provider embedded.DownloadProvider, major int, log io.Writer) (binaries, error) {
	version, ok := downloads[major]
	if !ok {
		return binaries{}, errors.New("that version cannot be downloaded")
	}
	if err := os.MkdirAll(provider.CacheDir, 0o755); err != nil {
		return binaries{}, err
	}
	request := embedded.BinaryRequest{Version: version, GOOS: runtime.GOOS, GOARCH: runtime.GOARCH}
	cached := provider
	cached.Offline = true
	got, err := cached.Acquire(ctx, request)
	if err != nil {
		_, _ = fmt.Fprintf(log, "Downloading PostgreSQL %d into %s\n", major, provider.CacheDir)
		if got, err = provider.Acquire(ctx, request); err != nil {
			return binaries{}, err
		}
	}
	if os.Geteuid() == 0 {
		if err := openToAll(provider.CacheDir); err != nil {
			return binaries{}, errors.Join(err, got.Release())
		}
	}
	return binaries{dir: filepath.Join(got.Dir, "bin"), major: major, download: got}, nil
}

// openToAll lets the server's account read and run root's download, which
// arrives private.
func openToAll(cache string) error {
	return filepath.WalkDir(cache, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Type() == fs.ModeSymlink {
			return err
		}
		return os.Chmod(path, 0o755)
	})
}
