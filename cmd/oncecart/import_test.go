package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/oncecart/oncecart/internal/dev/testkit"
)

func TestImportSaysWhatChangesAndWhatIsWrong(t *testing.T) {
	shop := testkit.NewShop(t, testkit.NoWorkers())
	for name, value := range shop.Environment {
		t.Setenv(name, value)
	}
	run := func(rows string, flags ...string) (string, error) {
		path := filepath.Join(t.TempDir(), "products.csv")
		require.NoError(t, os.WriteFile(path, []byte("sku,name,price,stock\n"+rows), 0o600))
		var out strings.Builder
		cmd := importCommand()
		cmd.SetOut(&out)
		cmd.SetErr(&out)
		cmd.SetArgs(append(flags, path))
		err := cmd.ExecuteContext(t.Context())
		return out.String(), err
	}

	out, err := run("tea,Tea,3.50,5\n", "--dry-run")
	require.NoError(t, err)
	assert.Contains(t, out, `create tea: name "Tea" price "$3.50" stock "5"`)

	out, err = run("tea,Tea,free,5\ncup,,1,1\n")
	require.Error(t, err)
	assert.Contains(t, out, "row 2, price: \"free\" is not a number\nrow 3, name: is required\n")
	assert.Equal(t, 1, shop.Count("products"))

	out, err = run("tea,Tea,3.50,5\n")
	require.NoError(t, err)
	assert.Equal(t, "Imported (plain format): 1 new, 0 updated, 0 unchanged, 0 skipped.\n", out)
	assert.Equal(t, 5, shop.Available("tea"))
}
