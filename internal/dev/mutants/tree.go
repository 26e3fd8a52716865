package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// tree is a copy of the source, which may be damaged freely.
type tree struct{ dir, databaseURL string }

// fill copies the files as they are on disk, so uncommitted work is tested too.
func (t tree) fill(source string) error {
	if _, err := os.Stat(filepath.Join(source, "go.mod")); err != nil {
		return fmt.Errorf("run this from the top of the tree: %w", err)
	}
	entries, err := os.ReadDir(source)
	for _, entry := range entries {
		from, to := filepath.Join(source, entry.Name()), filepath.Join(t.dir, entry.Name())
		switch name := entry.Name(); {
		case strings.HasPrefix(name, "."), name == "bin", name == "dist":
		case entry.IsDir():
			err = errors.Join(err, os.CopyFS(to, os.DirFS(from)))
		case entry.Type().IsRegular():
			text, readErr := os.ReadFile(from)
			err = errors.Join(err, readErr, os.WriteFile(to, text, 0o600))
		}
	}
	return err
}

// requirePassing runs the mutants' tests unmutated. A test that fails anyway
// would seem to catch everything.
func (t tree) requirePassing(ctx context.Context, mutants []mutant) error {
	ran := t.test(ctx, mutants...)
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	for _, m := range mutants {
		if test := ran.firstNotPassed(m); test != "" {
			return fmt.Errorf("%s must pass with every guard in place, and does not:\n%s", test, ran.output)
		}
	}
	if ran.err != nil {
		return fmt.Errorf("the tests fail with every guard in place: %w\n%s", ran.err, ran.output)
	}
	return nil
}

// try removes one guard, runs its tests, and puts the guard back.
func (t tree) try(ctx context.Context, m mutant) verdict {
	path := filepath.Join(t.dir, m.file)
	original, err := os.ReadFile(path)
	if err != nil {
		return verdict{outcome: broken, summary: err.Error()}
	}
	mutated, err := m.apply(string(original))
	if err == nil {
		err = os.WriteFile(path, []byte(mutated), 0o600)
	}
	if err != nil {
		return verdict{outcome: broken, summary: err.Error()}
	}
	ran := t.test(ctx, m)
	if err := os.WriteFile(path, original, 0o600); err != nil {
		return verdict{outcome: broken, summary: err.Error()}
	}
	return judge(m, ran)
}

// test runs the tests that the mutants name.
//
// Most of the time goes into building, so the tree's own packages are compiled
// without optimisation. No flag touches the dependencies, which stay cached.
func (t tree) test(ctx context.Context, mutants ...mutant) testRun {
	var packages, patterns []string
	for _, m := range mutants {
		packages = append(packages, "./"+m.pkg)
		for _, test := range m.tests {
			patterns = append(patterns, "^"+strings.ReplaceAll(test, "/", "$/^")+"$")
		}
	}
	cmd := exec.CommandContext(ctx, "go", slices.Concat([]string{
		"test", "-json", "-count=1", "-failfast", "-vet=off", "-timeout=5m",
		"-gcflags=./...=-N -l -dwarf=false", "-ldflags=-s -w", "-run=" + strings.Join(distinct(patterns), "|"),
	}, distinct(packages))...)
	cmd.Dir, cmd.WaitDelay = t.dir, time.Second
	// As under `make test`, no test can reach a real Stripe account.
	cmd.Env = append(cmd.Environ(), "TEST_DATABASE_URL="+t.databaseURL,
		"STRIPE_API_BASE=http://127.0.0.1:12111", "STRIPE_SECRET_KEY=", "STRIPE_WEBHOOK_SECRET=")
	return readRun(cmd.CombinedOutput())
}

func distinct(list []string) []string { return slices.Compact(slices.Sorted(slices.Values(list))) }
