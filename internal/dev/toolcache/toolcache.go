// Package toolcache names the folder that holds the programs which Oncecart
// installs for itself. scripts/tools.sh fills it, by the same rule.
package toolcache

import (
	"os"
	"path/filepath"
)

// Dir is ONCECART_CACHE, or else oncecart in the user's ~/.cache.
func Dir() string {
	if dir := os.Getenv("ONCECART_CACHE"); dir != "" {
		return dir
	}
	if os.Geteuid() == 0 {
		// PostgreSQL refuses root, and the user it runs as cannot enter root's home.
		return "/var/cache/oncecart"
	}
	if dir := os.Getenv("XDG_CACHE_HOME"); dir != "" {
		return filepath.Join(dir, "oncecart")
	}
	home, _ := os.UserHomeDir() // Without a home, the working directory serves.
	return filepath.Join(home, ".cache", "oncecart")
}

// Bin holds the installed programs.
func Bin() string { return filepath.Join(Dir(), "bin") }

// Share holds the installed files that are not programs.
func Share() string { return filepath.Join(Dir(), "share") }
