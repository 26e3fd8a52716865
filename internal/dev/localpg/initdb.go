package localpg

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

// draftPrefix starts the name of a folder in which initdb is still working.
const draftPrefix = "initdb-"

// initialize makes the cluster in a draft folder and then renames it into
// place, so that a kill at any moment leaves nothing that looks finished.
func (s *Server) initialize(ctx context.Context) error {
	_, _ = fmt.Fprintf(s.config.Log, "Creating a PostgreSQL %d database in %s\n", s.binaries.major, s.folder.dir)
	s.folder.removeDrafts()
	defer s.folder.removeDrafts()

	draft := draftPrefix + rand.Text()
	if err := s.prepareDraft(draft); err != nil {
		return fmt.Errorf("prepare the data folder: %w", err)
	}
	args := []string{
		"--pgdata", s.account.reach(s.folder, draft, clusterDir),
		"--pwfile", s.account.reach(s.folder, draft, passwordFile),
		"--username", "postgres", "--auth", "scram-sha-256",
		"--encoding", "UTF8", "--locale", unicodeLocale(),
	}
	if s.config.Settings["fsync"] == "off" {
		args = append(args, "--no-sync")
	}
	initdb, err := s.spawn("initdb", args...)
	if err != nil {
		return err
	}
	select {
	case <-initdb.exited:
	case <-ctx.Done():
		return errors.Join(ctx.Err(), initdb.stop(fastShutdown))
	}
	if initdb.err != nil {
		return fmt.Errorf("initdb failed (%w):\n%s", initdb.err, s.folder.logTail())
	}
	return os.Rename(s.folder.path(draft, clusterDir), s.folder.path(clusterDir))
}

// prepareDraft writes the new password twice: for us, and for initdb, which may
// run as another user.
func (s *Server) prepareDraft(draft string) error {
	password := rand.Text()
	return errors.Join(
		writeSynced(s.folder.path(passwordFile), password),
		os.Mkdir(s.folder.path(draft), 0o700),
		os.WriteFile(s.folder.path(draft, passwordFile), []byte(verifier(password)), 0o600),
		s.account.own(s.folder.path(draft, passwordFile)),
		s.account.own(s.folder.path(draft)),
	)
}

// verifier is the password as PostgreSQL stores it (RFC 5802), with one round of
// hashing. Its own 4,096 protect a guessable password, and slow every connection.
func verifier(password string) string {
	sign := func(key []byte, text string) []byte {
		mac := hmac.New(sha256.New, key)
		mac.Write([]byte(text))
		return mac.Sum(nil)
	}
	salt, encode := rand.Text(), base64.StdEncoding.EncodeToString
	salted := sign([]byte(password), salt+"\x00\x00\x00\x01")
	storedKey := sha256.Sum256(sign(salted, "Client Key"))
	return fmt.Sprintf("SCRAM-SHA-256$1:%s$%s:%s", encode([]byte(salt)), encode(storedKey[:]), encode(sign(salted, "Server Key")))
}

// removeDrafts does its best. The initdb of a killed run may still be writing,
// but in a draft of its own, where it harms nothing.
func (f *folder) removeDrafts() {
	names, _ := f.names()
	for _, name := range names {
		if strings.HasPrefix(name, draftPrefix) {
			_ = os.RemoveAll(f.path(name))
		}
	}
}

func writeSynced(path, text string) error {
	file, err := os.OpenFile(filepath.Clean(path), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	return errors.Join(err, file.Sync(), file.Close())
}

// unicodeLocale is one that the system always has and, outside Windows, in
// which lower() and ILIKE know letters beyond ASCII.
func unicodeLocale() string {
	switch runtime.GOOS {
	case "darwin":
		return "en_US.UTF-8"
	case "windows":
		return "C"
	default:
		return "C.UTF-8"
	}
}
