//go:build unix

package localpg

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"runtime"
	"strconv"
	"syscall"
)

// account is the unprivileged user that runs PostgreSQL for root, which
// PostgreSQL refuses. For everybody else it is nil.
type account struct{ uid, gid uint32 }

// serverAccount is the owner of the cluster, or for a new one postgres or nobody.
func serverAccount(f *folder) (*account, error) {
	if os.Geteuid() != 0 {
		return nil, nil
	}
	// The account may pass through our folder, but neither list nor change it.
	if err := os.Chmod(f.dir, 0o711); err != nil {
		return nil, err
	}
	if info, err := os.Stat(f.path(clusterDir)); err == nil {
		owner := info.Sys().(*syscall.Stat_t)
		if owner.Uid == 0 {
			return nil, fmt.Errorf("PostgreSQL cannot use data that root owns: run `chown -R nobody %s`", f.path(clusterDir))
		}
		return &account{owner.Uid, owner.Gid}, nil
	}
	if u, err := user.Lookup("postgres"); err == nil {
		uid, errUID := strconv.ParseUint(u.Uid, 10, 32)
		gid, errGID := strconv.ParseUint(u.Gid, 10, 32)
		return &account{uint32(uid), uint32(gid)}, errors.Join(errUID, errGID)
	}
	const nobody = 65534
	return &account{nobody, nobody}, nil
}

func (a *account) own(path string) error {
	if a == nil {
		return nil
	}
	return os.Lchown(path, int(a.uid), int(a.gid))
}

// reach is the path by which the account gets to a file in the folder. On Linux
// it leads through the open folder that prepare hands down, so it works below a
// parent that only root may enter, and no permission has to be loosened.
func (a *account) reach(f *folder, names ...string) string {
	if a == nil || runtime.GOOS != "linux" {
		return f.path(names...)
	}
	return filepath.Join("/proc/self/fd/3", filepath.Join(names...))
}

// prepare sets cmd up to run as the account. Call done once it has started.
func (a *account) prepare(cmd *exec.Cmd, f *folder) (done func(), err error) {
	// A session of its own is out of reach of the terminal's Ctrl-C, so the
	// database stays up while the service finishes its requests.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	stopWithParent(cmd.SysProcAttr)
	if a == nil {
		return func() {}, nil
	}
	if err := a.checkReach(f); err != nil {
		return nil, err
	}
	dir, err := os.Open(f.dir)
	if err != nil {
		return nil, err
	}
	cmd.Dir = "/" // Our working directory may be closed to the account.
	cmd.ExtraFiles = []*os.File{dir}
	cmd.SysProcAttr.Credential = &syscall.Credential{Uid: a.uid, Gid: a.gid}
	return func() { _ = dir.Close() }, nil
}

func (a *account) checkReach(f *folder) error {
	if runtime.GOOS == "linux" {
		return nil
	}
	for dir := f.dir; dir != "/"; dir = filepath.Dir(dir) {
		info, err := os.Stat(dir)
		if err == nil && info.Mode()&0o001 == 0 && info.Sys().(*syscall.Stat_t).Uid != a.uid {
			return fmt.Errorf("PostgreSQL refuses root, and user %d cannot enter %s: run as another user, or pass --data-dir %s",
				a.uid, dir, DefaultDir())
		}
	}
	return nil
}

func (a *account) advice() string {
	if a == nil {
		return ""
	}
	return fmt.Sprintf(" as user %d (it refuses root); install it where every user can run it, or run as another user", a.uid)
}

func isMine(info os.FileInfo) bool { return int(info.Sys().(*syscall.Stat_t).Uid) == os.Geteuid() }

func signalPostgres(pid int, mode shutdown) error {
	signal := syscall.SIGINT
	if mode == immediateShutdown {
		signal = syscall.SIGQUIT
	}
	if err := syscall.Kill(pid, signal); !errors.Is(err, syscall.ESRCH) {
		return err
	}
	return nil
}
