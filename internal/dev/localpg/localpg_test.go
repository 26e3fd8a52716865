package localpg

import (
	"context"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	embedded "github.com/fergusstrange/embedded-postgres/v2"
	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// quick skips the flushes, which only a power cut would miss.
var quick = map[string]string{"fsync": "off"}

// privateDir is below a folder that only its owner can enter, as root's home is.
func privateDir(t *testing.T) string {
	t.Helper()
	parent := t.TempDir()
	require.NoError(t, os.Chmod(parent, 0o700))
	return filepath.Join(parent, "my shop's données")
}

func start(t *testing.T, config Config) *Server {
	t.Helper()
	server, err := Start(t.Context(), config)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, server.Stop()) })
	return server
}

func ask(t *testing.T, url, sql string) (answer string) {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), url)
	require.NoError(t, err)
	defer conn.Close(t.Context())
	results, err := conn.PgConn().Exec(t.Context(), sql).ReadAll()
	require.NoError(t, err)
	return string(results[len(results)-1].Rows[0][0])
}

func remember(t *testing.T, url string) {
	t.Helper()
	ask(t, url, `CREATE TABLE notes AS SELECT 'kept' AS note; SELECT 1`)
}

func assertRemembers(t *testing.T, url string) {
	t.Helper()
	assert.Equal(t, "kept", ask(t, url, `SELECT note FROM notes`))
}

func answers(url string) bool {
	_, err := askFolder(context.Background(), url)
	return err == nil
}

func TestServerIsPrivateAndDurable(t *testing.T) {
	t.Parallel()
	dir := privateDir(t)
	server := start(t, Config{Dir: dir, Settings: map[string]string{"listen_addresses": "localhost", "work_mem": "7MB"}})

	assert.Equal(t, "127.0.0.1", ask(t, server.URL(), `SHOW listen_addresses`))
	assert.Empty(t, ask(t, server.URL(), `SHOW unix_socket_directories`))
	assert.Equal(t, "on", ask(t, server.URL(), `SHOW fsync`))
	assert.Equal(t, "7MB", ask(t, server.URL(), `SHOW work_mem`))
	_, err := pgx.Connect(t.Context(), connectionURL("postgres", server.port))
	assert.ErrorContains(t, err, "password authentication failed")
}

func TestDataSurvivesACrashAndAStop(t *testing.T) {
	t.Parallel()
	config := Config{Dir: privateDir(t), Settings: quick}
	server := start(t, config)
	url := server.URL()
	remember(t, url)
	ask(t, url, `CREATE UNLOGGED TABLE scratch AS SELECT 1; SELECT 1`)

	require.NoError(t, server.Crash())
	assert.False(t, answers(url))
	require.NoError(t, server.Restart(t.Context()))
	assert.Equal(t, "0", ask(t, url, `SELECT count(*) FROM scratch`), "only crash recovery empties an unlogged table")
	assertRemembers(t, url)

	require.NoError(t, server.Stop())
	assert.False(t, answers(url))
	assert.ErrorContains(t, server.Restart(t.Context()), "after Stop")
	assertRemembers(t, start(t, config).URL())
}

func TestFolderInUseIsNeitherSharedNorErased(t *testing.T) {
	t.Parallel()
	config := Config{Dir: privateDir(t), Settings: quick}
	server := start(t, config)
	remember(t, server.URL())

	_, err := Start(t.Context(), config)
	assert.ErrorContains(t, err, "stop that one, or choose another folder")
	assert.ErrorContains(t, Reset(config.Dir), "in use")
	assertRemembers(t, server.URL())

	require.NoError(t, server.Stop())
	require.NoError(t, Reset(config.Dir))
	assert.NoDirExists(t, config.Dir)
	assert.NoError(t, Reset(config.Dir))
}

func TestSomeoneElsesFolderIsLeftAlone(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "thesis.tex"), nil, 0o600))

	_, err := Start(t.Context(), Config{Dir: dir})
	assert.ErrorContains(t, err, "did not make")
	assert.ErrorContains(t, Reset(dir), "did not make")

	entries, err := os.ReadDir(dir)
	require.NoError(t, err)
	assert.Len(t, entries, 1)
}

// leftovers makes a folder of ours with the given files.
func leftovers(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := privateDir(t)
	files[lockFile] = ""
	for name, text := range files {
		path := filepath.Join(dir, name)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
		require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	}
	return dir
}

func TestDataOfAnotherVersionIsKept(t *testing.T) {
	t.Parallel()
	dir := leftovers(t, map[string]string{"pgdata/PG_VERSION": "99\n"})

	_, err := Start(t.Context(), Config{Dir: dir})

	assert.ErrorContains(t, err, "it needs PostgreSQL 99")
	assert.FileExists(t, filepath.Join(dir, "pgdata", "PG_VERSION"))
}

func TestHalfFinishedInitdbIsDoneAgain(t *testing.T) {
	t.Parallel()
	dir := leftovers(t, map[string]string{"initdb-killed/pgdata/PG_VERSION": "15\n", passwordFile: "cut sh"})

	server := start(t, Config{Dir: dir, Settings: quick})

	assert.True(t, answers(server.URL()))
	assert.NoDirExists(t, filepath.Join(dir, "initdb-killed"))
}

func TestFailedStartNamesItsCauseAndFreesTheFolder(t *testing.T) {
	t.Parallel()
	dir := privateDir(t)
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer taken.Close()

	_, err = Start(t.Context(), Config{Dir: dir, Settings: quick, Port: taken.Addr().(*net.TCPAddr).Port})
	assert.ErrorContains(t, err, "is in use: stop the program that has it")
	_, err = Start(t.Context(), Config{Dir: dir, Settings: map[string]string{"max_conections": "5"}})
	assert.ErrorContains(t, err, `unrecognized configuration parameter "max_conections"`)

	start(t, Config{Dir: dir, Settings: quick})
}

func TestRefusedProbesDoNotHideWhyAStartFailed(t *testing.T) {
	t.Parallel()
	cause := "[7] PANIC:  could not locate a valid checkpoint record"
	refusals := "\n[8] FATAL:  the database system is starting up" +
		"\n[9] FATAL:  the database system is not yet accepting connections" +
		"\n[9] DETAIL:  Consistent recovery state has not been yet reached."

	f := &folder{dir: leftovers(t, map[string]string{logFile: cause + strings.Repeat(refusals, 20)})}

	assert.Equal(t, cause, f.logTail())
}

func TestDownloadWithTheWrongChecksumIsRefused(t *testing.T) {
	t.Parallel()
	mirror := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, "not PostgreSQL")
	}))
	defer mirror.Close()

	for major := oldestMajor; major <= newestMajor; major++ {
		_, err := download(t.Context(), embedded.DownloadProvider{CacheDir: t.TempDir(), BaseURL: mirror.URL}, major, io.Discard)
		assert.ErrorContains(t, err, "SHA-256 mismatch")
	}
}
