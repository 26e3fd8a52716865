package rig

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"
)

const (
	// startWithin leaves room for a database that is recovering on a busy machine.
	startWithin = time.Minute
	pollEvery   = 25 * time.Millisecond
	// restartAfter spaces out the starts of a program that gives up at once.
	restartAfter = 200 * time.Millisecond
)

// Process is a server that can be killed, and started again at the same address.
type Process struct {
	Name, Address string

	command, env []string
	logPath      string
	ready        func(context.Context) error

	mu      sync.Mutex
	running *os.Process // nil after Kill
	exited  chan struct{}
}

func (r *Rig) start(ctx context.Context, p *Process) (*Process, error) {
	p.logPath = filepath.Join(r.Dir, p.Name+".log")
	r.mu.Lock()
	r.processes = append(r.processes, p)
	r.mu.Unlock()
	ctx, cancel := context.WithTimeout(ctx, startWithin)
	defer cancel()
	return p, p.launch(ctx)
}

// Restart starts a killed process until it stays up, as a supervisor would.
func (p *Process) Restart(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, startWithin)
	defer cancel()
	for {
		if err := p.launch(ctx); err == nil || !Sleep(ctx, restartAfter) {
			return err
		}
	}
}

func (p *Process) launch(ctx context.Context) error {
	if err := p.spawn(); err != nil {
		return err
	}
	for p.ready(ctx) != nil {
		if p.Died() || !Sleep(ctx, pollEvery) {
			p.Kill()
			return fmt.Errorf("%s did not start:\n%s", p.Name, p.LogTail())
		}
	}
	return nil
}

func (p *Process) spawn() error {
	log, err := os.OpenFile(p.logPath, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer log.Close()
	cmd := exec.Command(p.command[0], p.command[1:]...) //nolint:noctx // It runs until Kill.
	cmd.Stdout, cmd.Stderr, cmd.Env, cmd.SysProcAttr = log, log, Environment(p.env...), childAttributes()
	if err := cmd.Start(); err != nil {
		return err
	}
	exited := make(chan struct{})
	go func() {
		_ = cmd.Wait() // the log says why
		close(exited)
	}()
	p.mu.Lock()
	defer p.mu.Unlock()
	p.running, p.exited = cmd.Process, exited
	return nil
}

// Kill is kill -9. It reports whether there was a live process to end.
func (p *Process) Kill() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.running == nil {
		return false
	}
	err := p.running.Kill()
	<-p.exited
	p.running = nil
	return err == nil
}

// Died reports whether the process has ended without Kill.
func (p *Process) Died() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	select {
	case <-p.exited:
		return p.running != nil
	default:
		return false
	}
}

// Pid is the running process's id, or 0.
func (p *Process) Pid() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.running == nil {
		return 0
	}
	return p.running.Pid
}

// URL is where the process serves HTTP.
func (p *Process) URL() string { return "http://" + p.Address }

// LogTail is the end of what the process has written.
func (p *Process) LogTail() string {
	const enoughLines = 30 // the top of a panic's trace
	text, err := os.ReadFile(p.logPath)
	if err != nil {
		return err.Error()
	}
	lines := strings.Split(strings.TrimSpace(string(text)), "\n")
	return strings.Join(lines[max(0, len(lines)-enoughLines):], "\n")
}

// Environment is settings, and the few variables that any program needs. Nothing
// else is inherited, so no key or address of a real service can reach a run.
func Environment(settings ...string) (env []string) {
	for _, name := range []string{"PATH", "HOME", "TMPDIR", "TMP", "TEMP", "SYSTEMROOT", "LD_LIBRARY_PATH"} {
		if value, set := os.LookupEnv(name); set {
			env = append(env, name+"="+value)
		}
	}
	return append(env, settings...)
}

// Sleep waits for d, and reports false if ctx ended first.
func Sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}
