// Package testredis gives a test a real redis-server of its own, to use and to break.
package testredis

import (
	"context"
	"log/slog"
	"net"
	"os/exec"
	"strconv"
	"strings"
	"testing"
	"time"

	goredis "github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/logging"
	"github.com/stretchr/testify/require"

	"github.com/oncecart/oncecart/internal/adapter/redis"
	"github.com/oncecart/oncecart/internal/dev/needs"
	"github.com/oncecart/oncecart/internal/platform/database"
)

// patience keeps a busy machine from looking like an outage.
const patience = 30 * time.Second

// Server is a redis-server on 127.0.0.1 that keeps nothing on disk.
type Server struct {
	t       testing.TB
	address string
	process *exec.Cmd
}

// Start runs a server until the test ends.
func Start(t testing.TB) *Server {
	t.Helper()
	logging.Disable() // waiting for the start dials in vain a few times
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	s := &Server{t: t, address: listener.Addr().String()}
	require.NoError(t, listener.Close())
	t.Cleanup(s.Kill)
	s.Restart()
	return s
}

// URL is the server's address, with the deadline that production has.
func (s *Server) URL() string { return "redis://" + s.address }

// PatientURL is URL for a test that counts on Redis being asked.
func (s *Server) PatientURL() string { return s.URL() + "?read_timeout=" + patience.String() }

// Open connects the shop in db to the server at url, until the test ends.
func Open(t testing.TB, url string, db *database.DB) *redis.Client {
	t.Helper()
	client, err := redis.Open(t.Context(), url, db, slog.New(slog.DiscardHandler))
	require.NoError(t, err)
	t.Cleanup(func() { _ = client.Close() })
	return client
}

// Restart starts an empty server at the same address.
func (s *Server) Restart() {
	s.t.Helper()
	s.Kill()
	_, port, _ := net.SplitHostPort(s.address)
	process := exec.CommandContext(context.Background(), needs.Program(s.t, "redis-server"),
		"--bind", "127.0.0.1", "--port", port, "--save", "", "--dir", s.t.TempDir())
	require.NoError(s.t, process.Start())
	s.process = process

	// The process id proves that nobody else took the port first.
	ours := "process_id:" + strconv.Itoa(process.Process.Pid) + "\r"
	require.Eventually(s.t, func() bool {
		info, err := s.do("INFO", "server").Text()
		return err == nil && strings.Contains(info, ours)
	}, patience, 10*time.Millisecond, "redis-server did not start")
}

// Kill ends the server without warning.
func (s *Server) Kill() {
	if s.process != nil {
		_ = s.process.Process.Kill()
		_ = s.process.Wait() // its error only says that it was killed
		s.process = nil
	}
}

// Flush empties the server of keys and scripts.
func (s *Server) Flush() {
	s.t.Helper()
	s.Do("FLUSHALL")
	s.Do("SCRIPT", "FLUSH")
}

// Keys lists the keys that match a pattern.
func (s *Server) Keys(pattern string) []string {
	s.t.Helper()
	keys, err := s.do("KEYS", pattern).StringSlice()
	require.NoError(s.t, err)
	return keys
}

// Do runs a command.
func (s *Server) Do(command ...any) any {
	s.t.Helper()
	result, err := s.do(command...).Result()
	require.NoError(s.t, err)
	return result
}

func (s *Server) do(command ...any) *goredis.Cmd {
	client := goredis.NewClient(&goredis.Options{Addr: s.address, ReadTimeout: patience, MaxRetries: -1, DialerRetries: 1})
	defer client.Close()
	return client.Do(context.Background(), command...)
}
