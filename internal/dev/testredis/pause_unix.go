//go:build unix

package testredis

import (
	"syscall"

	"github.com/stretchr/testify/require"
)

// Pause freezes the server: connections stay open, and nothing is answered.
func (s *Server) Pause() { require.NoError(s.t, s.process.Process.Signal(syscall.SIGSTOP)) }

// Resume lets a paused server run what was sent to it meanwhile.
func (s *Server) Resume() { require.NoError(s.t, s.process.Process.Signal(syscall.SIGCONT)) }
