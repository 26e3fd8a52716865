package localpg

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"time"
)

const (
	throwawayPattern = "oncecart-throwaway-*"
	// abandonedAfter spares a folder that another process has made but not yet locked.
	abandonedAfter = time.Minute
)

// StartThrowaway starts a server for tests in a temporary folder. It trades
// safety in a power cut for speed. remove stops it and erases the folder.
func StartThrowaway(ctx context.Context) (server *Server, remove func() error, err error) {
	removeAbandoned()
	dir, err := os.MkdirTemp("", throwawayPattern)
	if err != nil {
		return nil, nil, err
	}
	server, err = Start(ctx, Config{Dir: dir, Settings: map[string]string{
		"fsync":            "off",
		"full_page_writes": "off",
		"jit":              "off",
		"max_connections":  "1000", // Many parallel tests, each with pools of its own.
	}})
	if err != nil {
		return nil, nil, errors.Join(err, Reset(dir))
	}
	return server, func() error { return errors.Join(server.Crash(), server.Stop(), Reset(dir)) }, nil
}

// removeAbandoned erases what this user's killed test runs left. Reset refuses
// the folders that are still in use.
func removeAbandoned() {
	dirs, _ := filepath.Glob(filepath.Join(os.TempDir(), throwawayPattern))
	for _, dir := range dirs {
		info, err := os.Lstat(dir)
		if err == nil && info.IsDir() && isMine(info) && time.Since(info.ModTime()) > abandonedAfter {
			_ = Reset(dir)
		}
	}
}
