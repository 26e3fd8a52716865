// Package localpg runs a private PostgreSQL for the demo and the tests.
//
// The server listens on loopback only, behind a random password, and keeps its
// data in one folder that survives kill -9. It is not for production.
package localpg

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"strconv"
	"sync"
)

// Config says where and how to run the server.
type Config struct {
	// Dir is absent, empty, or a folder that Start made earlier. Once Start has
	// returned, the caller may keep files of its own in it.
	Dir string
	// Port is the loopback port. 0 takes any free one.
	Port int
	// Settings are PostgreSQL's own, such as "max_connections".
	Settings map[string]string
	// Log hears of the slow steps, such as a download, and may be nil. The
	// server's own log is postgres.log in Dir.
	Log io.Writer
}

// Server is a running PostgreSQL. Its methods are safe for concurrent use.
type Server struct {
	config   Config
	folder   *folder
	binaries binaries
	account  *account
	password string
	port     int

	mu         sync.Mutex
	postmaster *process // nil after Crash
	stopped    bool
}

// Start returns once the server accepts connections. ctx bounds the start only:
// the server runs until Stop, and a Ctrl-C in the terminal does not reach it.
func Start(ctx context.Context, config Config) (*Server, error) {
	if config.Log == nil {
		config.Log = io.Discard
	}
	folder, err := claimFolder(config.Dir)
	if err != nil {
		return nil, err
	}
	s := &Server{config: config, folder: folder, port: config.Port}
	if err := s.start(ctx); err != nil {
		return nil, errors.Join(err, s.Stop())
	}
	return s, nil
}

func (s *Server) start(ctx context.Context) error {
	major, err := s.folder.majorVersion()
	if err != nil {
		return err
	}
	if s.binaries, err = findBinaries(ctx, major, s.config.Log); err != nil {
		return fmt.Errorf("cannot start a database in %s, whose data is untouched: %w", s.folder.dir, err)
	}
	if s.account, err = serverAccount(s.folder); err != nil {
		return err
	}
	if major == anyMajor {
		err = s.initialize(ctx)
	} else {
		err = stopOrphan(ctx, s.folder, s.config.Log)
	}
	if err != nil {
		return err
	}
	if s.password, err = s.folder.password(); err != nil {
		return err
	}
	return s.launch(ctx, s.config.Port == 0)
}

// URL connects to the database "postgres" as its superuser. It holds the password.
func (s *Server) URL() string { return connectionURL(s.password, s.port) }

// BinDir holds the server's programs, psql among them.
func (s *Server) BinDir() string { return s.binaries.dir }

// Stop shuts the server down cleanly and frees its folder. A repeat does nothing.
func (s *Server) Stop() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.stopped {
		return nil
	}
	s.stopped = true
	return errors.Join(s.halt(fastShutdown), s.binaries.release(), s.folder.release())
}

// Crash ends the server with no checkpoint, so Restart has to recover from the
// write-ahead log. The folder stays claimed until Stop.
func (s *Server) Crash() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.halt(immediateShutdown)
}

// Restart brings a crashed or running server back at the same URL.
func (s *Server) Restart(ctx context.Context) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.stopped {
		return errors.New("cannot restart PostgreSQL after Stop, which gave up its folder: use Crash, or Start anew")
	}
	if err := s.halt(fastShutdown); err != nil {
		return err
	}
	return s.launch(ctx, false)
}

func connectionURL(password string, port int) string {
	u := url.URL{
		Scheme:   "postgres",
		User:     url.UserPassword("postgres", password),
		Host:     "127.0.0.1:" + strconv.Itoa(port),
		Path:     "postgres",
		RawQuery: "sslmode=disable",
	}
	return u.String()
}
