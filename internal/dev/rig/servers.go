package rig

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/oncecart/oncecart/internal/checkout/audit"
	"github.com/oncecart/oncecart/internal/dev/toolcache"
)

// The keys of a shop that lives for one run.
const (
	AdminKey      = "loadtest-admin-key"
	SandboxKey    = "sk_test_loadtest"
	webhookSecret = "whsec_loadtest"
)

var providerKeys = []string{"STRIPE_SECRET_KEY=" + SandboxKey, "STRIPE_WEBHOOK_SECRET=" + webhookSecret}

// Sandbox starts the payment provider, with its webhooks going to the shop at shopURL.
func (r *Rig) Sandbox(ctx context.Context, name, shopURL string) (*Process, error) {
	address, err := FreeAddress(ctx)
	if err != nil {
		return nil, err
	}
	return r.start(ctx, &Process{
		Name: name, Address: address, env: providerKeys, ready: answers("http://" + address + "/"),
		command: []string{r.binary, "sandbox", "--listen", address, "--webhook-url", shopURL + "/v1/webhooks/stripe"},
	})
}

// Instance starts `oncecart serve`. No setting can point it away from sandbox.
func (r *Rig) Instance(ctx context.Context, name, address string, sandbox *Process, settings ...string) (*Process, error) {
	return r.start(ctx, &Process{
		Name: name, Address: address, ready: answers("http://" + address + "/readyz"),
		command: []string{r.binary, "serve", "--listen", address},
		env: slices.Concat([]string{"RATE_LIMIT=0"}, settings, providerKeys,
			[]string{"ADMIN_API_KEY=" + AdminKey, "STRIPE_API_BASE=" + sandbox.URL()}),
	})
}

func answers(url string) func(context.Context) error {
	return func(ctx context.Context) error { return Call(ctx, Request{Method: http.MethodGet, URL: url}, nil) }
}

// Audit runs `oncecart audit`, and returns what it found.
func (r *Rig) Audit(ctx context.Context, databaseURL string) ([]audit.Violation, error) {
	var complaint strings.Builder
	cmd := exec.CommandContext(ctx, r.binary, "audit", "--json")
	cmd.Env, cmd.Stderr = Environment("DATABASE_URL="+databaseURL), &complaint
	output, failure := cmd.Output() // a violation is exit 1 too
	var result audit.Result
	if err := json.Unmarshal(output, &result); err != nil {
		return nil, fmt.Errorf("audit: %w: %s", cmp.Or(failure, err), complaint.String())
	}
	return result.Violations, nil
}

// Redis starts a redis-server that keeps nothing on disk.
func (r *Rig) Redis(ctx context.Context) (*Process, error) {
	program, err := Program(cmp.Or(os.Getenv("REDIS_SERVER_BIN"), "redis-server"), "/usr/sbin", toolcache.Bin())
	if err != nil {
		return nil, err
	}
	address, err := FreeAddress(ctx)
	if err != nil {
		return nil, err
	}
	host, port, _ := net.SplitHostPort(address)
	return r.start(ctx, &Process{
		Name: "redis", Address: address, ready: func(ctx context.Context) error { return TellRedis(ctx, address, "PING") },
		command: []string{program, "--bind", host, "--port", port, "--save", "", "--dir", r.Dir},
	})
}

// TellRedis runs a command whose answer is a status line.
func TellRedis(ctx context.Context, address, command string) error {
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", address)
	if err != nil {
		return err
	}
	defer conn.Close()
	_, err = fmt.Fprint(conn, command, "\r\n")
	if err := errors.Join(err, conn.SetDeadline(time.Now().Add(startWithin))); err != nil {
		return err
	}
	answer, err := bufio.NewReader(conn).ReadString('\n')
	if err == nil && answer[0] != '+' {
		err = fmt.Errorf("redis answered %s with %q", command, answer)
	}
	return err
}

// Program finds a program in dirs, or else on the PATH.
func Program(name string, dirs ...string) (string, error) {
	for _, dir := range dirs {
		if path, err := exec.LookPath(filepath.Join(dir, name)); err == nil {
			return path, nil
		}
	}
	return exec.LookPath(name)
}
