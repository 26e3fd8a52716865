//go:build !unix

package rig

import (
	"context"
	"errors"
	"time"
)

// CanPause says whether this system can freeze a process.
const CanPause = false

// Pause needs SIGSTOP, which this system lacks.
func (p *Process) Pause(context.Context, time.Duration) error { return errors.ErrUnsupported }
