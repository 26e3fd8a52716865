package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func readAll(t *testing.T, pattern string) string {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join("..", "..", "..", pattern))
	require.NoError(t, err)
	var text strings.Builder
	for _, path := range paths {
		content, err := os.ReadFile(path)
		require.NoError(t, err)
		text.Write(content)
	}
	return text.String()
}

func TestEveryMutantAppliesOnceAndNamesTestsThatExist(t *testing.T) {
	t.Parallel()
	taken := map[string]bool{}
	for _, m := range all {
		assert.False(t, taken[m.name], "two mutants are named %s", m.name)
		taken[m.name] = true
		_, err := m.apply(readAll(t, m.file))
		assert.NoError(t, err, m.name)

		assert.NotEmpty(t, m.tests, m.name)
		source := readAll(t, m.pkg+"/*_test.go")
		for _, test := range m.tests {
			function, _, _ := strings.Cut(test, "/")
			exists := strings.Contains(source, "\nfunc "+function+"(t *testing.T)")
			assert.True(t, exists, "%s names %s, which is not in %s", m.name, function, m.pkg)
		}
	}
}

// tinyTree is a module with one guard and its test.
func tinyTree(t *testing.T) tree {
	t.Helper()
	source, copied := t.TempDir(), tree{dir: t.TempDir()}
	require.NoError(t, os.CopyFS(source, fstest.MapFS{
		"go.mod": {Data: []byte("module tiny\n")},
		"stock/stock.go": {Data: []byte(`package stock
			func take(left int) string { if left < 1 { return "sold out" }; return "yours" }`)},
		"stock/stock_test.go": {Data: []byte(`package stock
			import "testing"
			func TestSoldOut(t *testing.T) { if got := take(0); got != "sold out" { t.Fatal(got) } }
			func TestSkipped(t *testing.T) { t.Skip() }
			func TestFailing(t *testing.T) { t.Fail() }`)},
	}))
	require.NoError(t, copied.fill(source))
	return copied
}

func tinyMutant(name, from, to, test string) mutant {
	return mutant{name: name, file: "stock/stock.go", from: from, to: to, pkg: "stock", tests: []string{test}}
}

func TestOnlyAFailureThatIsNoAccidentIsACatch(t *testing.T) {
	t.Parallel()
	var out strings.Builder

	err := tryAll(t.Context(), &out, tinyTree(t), []mutant{
		tinyMutant("guard", "left < 1", "false", "TestSoldOut"),
		tinyMutant("untested", `"yours"`, `""`, "TestSoldOut"),
		tinyMutant("stale", "left <= 0", "false", "TestSoldOut"),
		tinyMutant("ambiguous", "left", "right", "TestSoldOut"),
		tinyMutant("typo", "left < 1", "left <", "TestSoldOut"),
		tinyMutant("sql", "sold out", "syntax error (SQLSTATE 42601)", "TestSoldOut"),
		tinyMutant("crash", "left < 1", "1/left < 1", "TestSoldOut"),
	}, false)

	require.ErrorIs(t, err, errNotAllCaught)
	for _, line := range []string{
		`caught +guard +TestSoldOut`, `SURVIVED +untested`, `ERROR +stale +it no longer applies`, `ERROR +ambiguous +it no longer applies`,
		`ERROR +typo +it does not compile`, `ERROR +sql +its SQL is not valid`, `ERROR +crash +it panics`, `\n1 of 7 caught\n$`,
	} {
		assert.Regexp(t, line, out.String())
	}
}

func TestATestMustPassUnmutated(t *testing.T) {
	t.Parallel()
	copied := tinyTree(t)
	for _, test := range []string{"TestFailing", "TestSkipped", "TestMissing"} {
		err := copied.requirePassing(t.Context(), []mutant{tinyMutant("guard", "left < 1", "false", test)})
		assert.ErrorContains(t, err, test+" must pass")
	}
}
