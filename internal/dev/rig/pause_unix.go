//go:build unix

package rig

import (
	"context"
	"syscall"
	"time"
)

// CanPause says whether this system can freeze a process.
const CanPause = true

// Pause freezes the process for d. Its connections stay open, and nothing is answered.
func (p *Process) Pause(ctx context.Context, d time.Duration) error {
	p.mu.Lock()
	running := p.running
	p.mu.Unlock()
	if running == nil {
		return syscall.ESRCH
	}
	if err := running.Signal(syscall.SIGSTOP); err != nil {
		return err
	}
	Sleep(ctx, d)
	return running.Signal(syscall.SIGCONT)
}
