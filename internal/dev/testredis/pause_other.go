//go:build !unix

package testredis

import "github.com/oncecart/oncecart/internal/dev/needs"

// Pause skips the test, since this system cannot freeze a process.
func (s *Server) Pause() { needs.Skip(s.t, "pausing redis-server needs SIGSTOP") }

// Resume has nothing to undo.
func (s *Server) Resume() {}
