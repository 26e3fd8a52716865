package localpg

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"syscall"
)

// account does nothing on Windows, where PostgreSQL runs as the current user.
type account struct{}

func serverAccount(*folder) (*account, error) { return &account{}, nil }

func (*account) own(string) error { return nil }

func (*account) reach(f *folder, names ...string) string { return f.path(names...) }

func (*account) advice() string { return "" }

// prepare gives cmd a hidden console of its own, out of reach of the terminal's
// Ctrl-C, so the database stays up while the service finishes its requests.
func (*account) prepare(cmd *exec.Cmd, _ *folder) (done func(), err error) {
	const createNoWindow = 0x08000000
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: createNoWindow}
	return func() {}, nil
}

// isMine is asked about the temporary folder, of which each user has their own.
func isMine(os.FileInfo) bool { return true }

// signalPostgres does what `pg_ctl kill` does. Windows has no signals, so each
// PostgreSQL process reads signal numbers from a named pipe.
func signalPostgres(pid int, mode shutdown) error {
	signal := syscall.SIGINT
	if mode == immediateShutdown {
		signal = syscall.SIGQUIT
	}
	pipe, err := os.OpenFile(fmt.Sprintf(`\\.\pipe\pgsignal_%d`, pid), os.O_RDWR, 0)
	if err != nil {
		return err
	}
	message := []byte{byte(signal)}
	if _, err = pipe.Write(message); err == nil {
		_, _ = pipe.Read(message) // The echo comes once the signal is queued, unless the process ends first.
	}
	return errors.Join(err, pipe.Close())
}
