package localpg

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"
)

// shutdown is a way to end PostgreSQL, named by the signal that asks for it.
type shutdown string

const (
	fastShutdown      shutdown = "INT"
	immediateShutdown shutdown = "QUIT"
)

// process is one of PostgreSQL's programs, started by us.
type process struct {
	*os.Process
	exited chan struct{}
	err    error // set before exited is closed
}

// spawn starts a program as the server's account, with a fresh log file. A file
// and not a pipe, so that the server can outlive us long enough to shut down.
func (s *Server) spawn(program string, args ...string) (*process, error) {
	log, err := os.OpenFile(s.folder.path(logFile), os.O_WRONLY|os.O_CREATE|os.O_TRUNC|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	defer func() { _ = log.Close() }()

	cmd := exec.Command(filepath.Join(s.binaries.dir, program), args...) //nolint:noctx // It outlives the context of Start.
	cmd.Stdout, cmd.Stderr = log, log
	// PGDATA, PGPORT and the like are meant for the user's own server.
	cmd.Env = slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "PG") })
	cmd.Env = append(cmd.Env, "LC_ALL=C")
	done, err := s.account.prepare(cmd, s.folder)
	if err != nil {
		return nil, err
	}
	defer done()

	p := &process{exited: make(chan struct{})}
	started := make(chan error)
	go func() {
		// Linux sends the parent-death signal when the starting thread ends, so
		// this goroutine keeps its thread for as long as the program runs.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		err := cmd.Start()
		started <- err
		if err == nil {
			p.err = cmd.Wait()
			close(p.exited)
		}
	}()
	if err := <-started; err != nil {
		return nil, fmt.Errorf("cannot run PostgreSQL%s: %w", s.account.advice(), err)
	}
	p.Process = cmd.Process
	return p, nil
}

func (p *process) stop(mode shutdown) error {
	select {
	case <-p.exited:
		return nil
	default:
	}
	err := signalPostgres(p.Pid, mode)
	select {
	case <-p.exited:
		return nil
	case <-time.After(patience):
		return errors.Join(fmt.Errorf("PostgreSQL did not stop within %s and was killed", patience), err, p.Kill())
	}
}
