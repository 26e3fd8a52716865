//go:build unix

package localpg

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const serviceDirSetting = "LOCALPG_TEST_SERVICE_DIR"

func TestMain(m *testing.M) {
	if dir := os.Getenv(serviceDirSetting); dir != "" {
		actAsService(dir)
		return
	}
	m.Run()
}

// actAsService prints its server's URL, and after Ctrl-C "drains" until its
// input closes.
func actAsService(dir string) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	server, err := Start(ctx, Config{Dir: dir, Settings: quick})
	if err != nil {
		panic(err)
	}
	fmt.Println(server.URL())
	<-ctx.Done()
	fmt.Println("draining")
	_, _ = io.Copy(io.Discard, os.Stdin)
	if err := server.Stop(); err != nil {
		panic(err)
	}
}

type service struct {
	*exec.Cmd
	url    string
	input  io.Closer
	output *bufio.Scanner
}

// startService runs it as a terminal would, in a process group of its own.
func startService(t *testing.T, dir string) service {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), os.Args[0])
	cmd.Env = append(os.Environ(), serviceDirSetting+"="+dir)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Stderr = os.Stderr
	input, err := cmd.StdinPipe()
	require.NoError(t, err)
	stdout, err := cmd.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	output := bufio.NewScanner(stdout)
	require.True(t, output.Scan())
	return service{cmd, output.Text(), input, output}
}

func TestCtrlCLeavesTheDatabaseUpUntilStop(t *testing.T) {
	t.Parallel()
	service := startService(t, privateDir(t))

	require.NoError(t, syscall.Kill(-service.Process.Pid, syscall.SIGINT))
	require.True(t, service.output.Scan())
	remember(t, service.url)

	require.NoError(t, service.input.Close())
	require.NoError(t, service.Wait())
	assert.False(t, answers(service.url))
}

func TestDataSurvivesKillingTheService(t *testing.T) {
	t.Parallel()
	dir := privateDir(t)
	service := startService(t, dir)
	remember(t, service.url)

	require.NoError(t, service.Process.Kill())
	require.Error(t, service.Wait())
	if runtime.GOOS == "linux" {
		assert.Eventually(t, func() bool { return !answers(service.url) }, time.Minute, pollEvery)
	}

	assertRemembers(t, start(t, Config{Dir: dir, Settings: quick}).URL())
}

func TestOrphanIsStoppedAndReplaced(t *testing.T) {
	t.Parallel()
	var log strings.Builder
	config := Config{Dir: privateDir(t), Settings: quick, Log: &log}
	orphan := start(t, config)
	remember(t, orphan.URL())
	require.NoError(t, orphan.folder.release()) // All that a kill does, outside Linux.

	successor := start(t, config)

	<-orphan.postmaster.exited
	assert.Contains(t, log.String(), "an earlier run left behind")
	assertRemembers(t, successor.URL())
}

func TestDataSurvivesKillingThePostmaster(t *testing.T) {
	t.Parallel()
	config := Config{Dir: privateDir(t), Settings: quick}
	server := start(t, config)
	remember(t, server.URL())

	require.NoError(t, server.postmaster.Kill())
	require.NoError(t, server.Stop())

	assertRemembers(t, start(t, config).URL())
}

// After a reboot the recorded pid and port may be another server's, and a copy
// of a folder even shares the password with its original.
func TestStalePidFileHarmsNoOtherServer(t *testing.T) {
	t.Parallel()
	other := start(t, Config{Dir: privateDir(t), Settings: quick})
	pidFile, err := os.ReadFile(other.folder.path(clusterDir, "postmaster.pid"))
	require.NoError(t, err)

	for name, files := range map[string]map[string]string{
		"a reused pid": {"pgdata/postmaster.pid": string(pidFile), passwordFile: "another"},
		"a copy":       {"pgdata/postmaster.pid": string(pidFile), passwordFile: other.password},
		"cut short":    {"pgdata/postmaster.pid": strconv.Itoa(other.postmaster.Pid), passwordFile: other.password},
	} {
		f := &folder{dir: leftovers(t, files)}
		require.NoError(t, stopOrphan(t.Context(), f, io.Discard), name)
		assert.NoFileExists(t, f.path(clusterDir, "postmaster.pid"), name)
		assert.True(t, answers(other.URL()), name)
	}
}

func TestThrowawayLeavesNothingAndSweepsUpAfterKilledRuns(t *testing.T) {
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	abandoned := temp + "/oncecart-throwaway-killed"
	require.NoError(t, os.Rename(leftovers(t, map[string]string{logFile: ""}), abandoned))
	require.NoError(t, os.Chtimes(abandoned, time.Time{}, time.Now().Add(-2*abandonedAfter)))

	server, remove, err := StartThrowaway(t.Context())
	require.NoError(t, err)
	require.NoError(t, remove())

	assert.False(t, answers(server.URL()))
	entries, err := os.ReadDir(temp)
	require.NoError(t, err)
	assert.Empty(t, entries)
}
