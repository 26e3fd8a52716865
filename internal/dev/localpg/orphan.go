package localpg

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
)

// cannotConnectNow is the answer of a server that is starting or stopping.
const cannotConnectNow = "57P03"

// stopOrphan clears away what a killed run left: a server that still runs, or
// only its pid file.
//
// By now that pid may be another program's. So it gets a signal only when the
// server on the recorded port takes our password and names our folder.
// Otherwise the file is removed. Should that be a mistake, PostgreSQL's check of
// its shared memory still keeps a second server off the data.
func stopOrphan(ctx context.Context, f *folder, log io.Writer) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	pidFile := f.path(clusterDir, "postmaster.pid")
	for signalled := false; ; {
		text, err := os.ReadFile(pidFile)
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		if err != nil {
			return damaged(err)
		}
		pid, port := parsePidFile(string(text))
		switch f.whoListens(ctx, port) {
		case notOurs:
			return os.RemoveAll(pidFile)
		case ours:
			if !signalled {
				signalled = true
				_, _ = fmt.Fprintf(log, "Stopping the PostgreSQL that an earlier run left behind (process %d)\n", pid)
				if err := signalPostgres(pid, fastShutdown); err != nil {
					return fmt.Errorf("stop process %d, a PostgreSQL on %s: %w", pid, f.dir, err)
				}
			}
		case undecided:
		}
		if err := pause(ctx, pollEvery); err != nil {
			return fmt.Errorf("process %d, a PostgreSQL on %s, does not stop; end it and try again: %w", pid, f.dir, err)
		}
	}
}

// parsePidFile returns zeros for a file that was cut short.
func parsePidFile(text string) (pid, port int) {
	const pidLine, portLine = 0, 3
	lines := strings.Split(text, "\n")
	if len(lines) <= portLine {
		return 0, 0
	}
	pid, _ = strconv.Atoi(strings.TrimSpace(lines[pidLine]))
	port, _ = strconv.Atoi(strings.TrimSpace(lines[portLine]))
	if pid <= 0 {
		return 0, 0
	}
	return pid, port
}

type listener int

const (
	notOurs listener = iota
	ours
	undecided
)

func (f *folder) whoListens(ctx context.Context, port int) listener {
	password, err := f.password()
	if err != nil || port == 0 {
		return notOurs
	}
	dir, err := askFolder(ctx, connectionURL(password, port))
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ctx.Err() != nil || ok && refusal.Code == cannotConnectNow {
		return undecided
	}
	if err != nil || isAnotherFolder(dir, f.dir) {
		return notOurs
	}
	return ours
}

// isAnotherFolder tells a copy, which has the same password and pid file as its
// original, from a folder that was moved or has two names.
func isAnotherFolder(theirs, mine string) bool {
	a, errA := os.Stat(theirs)
	b, errB := os.Stat(mine)
	return errA == nil && errB == nil && !os.SameFile(a, b)
}
