package localpg

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/gofrs/flock"
)

// What a folder holds.
const (
	// lockFile marks the folder as ours and, while locked, as in use. The
	// system drops the lock when its holder dies, so it is never stale.
	lockFile     = "oncecart.lock"
	passwordFile = "password"
	logFile      = "postgres.log"
	// clusterDir appears by a rename, so it is either complete or absent.
	clusterDir = "pgdata"
)

// DefaultDir is where the demo keeps its data.
func DefaultDir() string {
	base := os.Getenv("XDG_DATA_HOME")
	switch {
	case os.Geteuid() == 0:
		base = "/var/lib" // The user that PostgreSQL runs as cannot enter root's home.
	case base != "":
	case runtime.GOOS == "darwin" || runtime.GOOS == "windows":
		base, _ = os.UserConfigDir() // Without a home, the working directory serves.
	default:
		home, _ := os.UserHomeDir()
		base = filepath.Join(home, ".local", "share")
	}
	return filepath.Join(base, "oncecart-demo")
}

// Reset erases a folder that Start made. It refuses any other folder, and one
// that is in use. An absent folder is already reset.
func Reset(dir string) error {
	if _, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	f, err := claimFolder(dir)
	if err != nil {
		return err
	}
	if err := errors.Join(f.erase(), f.release()); err != nil {
		return fmt.Errorf("reset %s: %w", f.dir, err)
	}
	// Windows cannot remove a locked file, so the mark goes last. A folder that
	// is a link or a mount point stays, empty, which is just as fresh.
	if err := os.Remove(f.path(lockFile)); err != nil {
		return fmt.Errorf("reset %s: %w", f.dir, err)
	}
	if info, err := os.Lstat(f.dir); err == nil && info.IsDir() {
		_ = os.Remove(f.dir)
	}
	return nil
}

// folder is a data folder that this process alone may use.
type folder struct {
	dir  string
	lock *flock.Flock
}

// claimFolder never adopts a folder with other people's files, because Reset
// would later erase them.
func claimFolder(dir string) (*folder, error) {
	if dir == "" {
		return nil, errors.New("the database needs a data folder, and none was named")
	}
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, fmt.Errorf("cannot make the data folder, so choose another with --data-dir: %w", err)
	}
	f := &folder{dir: dir, lock: flock.New(filepath.Join(dir, lockFile))}
	names, err := f.names()
	if err != nil {
		return nil, fmt.Errorf("cannot read the data folder, so choose another with --data-dir: %w", err)
	}
	if len(names) > 0 && !slices.Contains(names, lockFile) {
		return nil, fmt.Errorf("%s holds files that Oncecart did not make: choose a new or empty folder with --data-dir", dir)
	}
	locked, err := f.lock.TryLock()
	if err != nil {
		return nil, fmt.Errorf("cannot lock the data folder, so choose another with --data-dir: %w", err)
	}
	if !locked {
		return nil, fmt.Errorf("%s is in use by another Oncecart: stop that one, or choose another folder with --data-dir", dir)
	}
	return f, nil
}

func (f *folder) release() error { return f.lock.Unlock() }

func (f *folder) path(names ...string) string {
	return filepath.Join(f.dir, filepath.Join(names...))
}

// names leaves out lost+found, which an empty disk has.
func (f *folder) names() ([]string, error) {
	entries, err := os.ReadDir(f.dir)
	var names []string
	for _, entry := range entries {
		if entry.Name() != "lost+found" {
			names = append(names, entry.Name())
		}
	}
	return names, err
}

func (f *folder) erase() error {
	if err := stopOrphan(context.Background(), f, io.Discard); err != nil {
		return err
	}
	names, err := f.names()
	for _, name := range names {
		if name != lockFile {
			err = errors.Join(err, os.RemoveAll(f.path(name)))
		}
	}
	return err
}

// majorVersion is that of the PostgreSQL which made the cluster, or anyMajor
// while there is no cluster.
func (f *folder) majorVersion() (int, error) {
	if _, err := os.Stat(f.path(clusterDir)); errors.Is(err, fs.ErrNotExist) {
		return anyMajor, nil
	}
	text, err := os.ReadFile(f.path(clusterDir, "PG_VERSION"))
	if err != nil {
		return 0, damaged(err)
	}
	major, err := strconv.Atoi(strings.TrimSpace(string(text)))
	if err != nil || major <= 0 {
		return 0, damaged(fmt.Errorf("%s holds no version", f.path(clusterDir, "PG_VERSION")))
	}
	return major, nil
}

func (f *folder) password() (string, error) {
	text, err := os.ReadFile(f.path(passwordFile))
	if err != nil {
		return "", damaged(err)
	}
	return string(text), nil
}

func damaged(cause error) error {
	return fmt.Errorf("the data folder is damaged or another user's; choose another with --data-dir, or erase it with --reset: %w", cause)
}
