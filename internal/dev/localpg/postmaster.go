package localpg

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

const (
	// patience bounds a start or a stop: enough for crash recovery on a slow disk.
	patience = 2 * time.Minute
	// pollEvery adds no delay that a person would notice.
	pollEvery = 20 * time.Millisecond
	// probeTimeout is for a port on which something other than PostgreSQL listens.
	probeTimeout = 10 * time.Second
	// launchTries and launchPause give a passing obstacle five seconds to clear.
	launchTries = 20
	launchPause = 250 * time.Millisecond
	// folderSetting makes a server say which folder it was started on.
	folderSetting = "oncecart.folder"
)

// launch starts the postmaster, and tries again after the two failures that
// pass: another program took the port, or a killed server's backends still run.
func (s *Server) launch(ctx context.Context, anyPort bool) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for try := 1; ; try++ {
		err := s.launchOnce(ctx, anyPort)
		if err == nil {
			return nil
		}
		portTaken := strings.Contains(err.Error(), "could not bind")
		lingering := strings.Contains(err.Error(), "pre-existing shared memory block")
		switch {
		case portTaken && try == launchTries:
			return fmt.Errorf("port %d is in use: stop the program that has it, or choose another port", s.port)
		case !portTaken && !lingering, try == launchTries:
			return err
		}
		if err := pause(ctx, launchPause); err != nil {
			return err
		}
	}
}

func (s *Server) launchOnce(ctx context.Context, anyPort bool) (err error) {
	if anyPort {
		if s.port, err = freePort(ctx); err != nil {
			return err
		}
	}
	args := []string{"-D", s.account.reach(s.folder, clusterDir), "-c", "timezone=UTC", "-c", "lc_messages=C"}
	for name, value := range s.config.Settings {
		args = append(args, "-c", name+"="+value)
	}
	// The last value wins, so no setting can open the server to the network.
	args = append(args, "-c", "listen_addresses=127.0.0.1", "-c", "unix_socket_directories=",
		"-c", fmt.Sprint("port=", s.port), "-c", folderSetting+"="+s.folder.dir)
	if s.postmaster, err = s.spawn("postgres", args...); err != nil {
		return err
	}
	if err := s.awaitReady(ctx); err != nil {
		return errors.Join(err, s.halt(immediateShutdown))
	}
	return nil
}

func (s *Server) awaitReady(ctx context.Context) error {
	// A silent program on the port would hold a probe long after the server gave up.
	probeCtx, cancel := context.WithCancel(ctx)
	defer cancel()
	exited := s.postmaster.exited
	go func() { <-exited; cancel() }()
	for {
		dir, err := askFolder(probeCtx, s.URL())
		if err == nil && dir == s.folder.dir {
			return nil
		}
		select {
		case <-exited:
			return fmt.Errorf("PostgreSQL did not start:\n%s", s.folder.logTail())
		case <-ctx.Done():
			return fmt.Errorf("waiting for PostgreSQL: %w", errors.Join(ctx.Err(), err))
		case <-time.After(pollEvery):
		}
	}
}

func (s *Server) halt(mode shutdown) error {
	if s.postmaster == nil {
		return nil
	}
	err := s.postmaster.stop(mode)
	s.postmaster = nil
	return err
}

// askFolder signs in to a server and asks which folder it serves.
func askFolder(ctx context.Context, url string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	conn, err := pgconn.Connect(ctx, url)
	if err != nil {
		return "", err
	}
	defer func() { _ = conn.Close(ctx) }()
	result := conn.ExecParams(ctx, "SHOW "+folderSetting, nil, nil, nil, nil).Read()
	if result.Err != nil {
		return "", result.Err
	}
	return string(result.Rows[0][0]), nil
}

func freePort(ctx context.Context) (int, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return 0, fmt.Errorf("find a free port: %w", err)
	}
	return listener.Addr().(*net.TCPAddr).Port, listener.Close()
}

func pause(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}

// refusedProbe is what each of awaitReady's probes leaves in the log of a slow start.
var refusedProbe = regexp.MustCompile(`FATAL: +the database system is |DETAIL: +Consistent recovery state`)

// logTail is the end of the log, where PostgreSQL says why it gave up.
func (f *folder) logTail() string {
	const enoughLines = 10 // A fatal error with its detail and hint, and what led to it.
	text, err := os.ReadFile(f.path(logFile))
	if err != nil {
		return err.Error()
	}
	lines := slices.DeleteFunc(strings.Split(strings.TrimSpace(string(text)), "\n"), refusedProbe.MatchString)
	return strings.Join(lines[max(0, len(lines)-enoughLines):], "\n")
}
