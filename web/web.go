// Package web holds the pages' templates, stylesheets and scripts, which are
// embedded in the binary and served as they are: there is no build step.
package web

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"mime"
	"net/http"
	"path"
	"strings"
	"time"
)

// Files has the templates in shop/ and admin/, what every page may load in
// static/, and what only the demo uses in demo/.
//
//go:embed admin shop static demo
var Files embed.FS

// Windows takes types from its registry, where .js is often text/plain, and a
// browser refuses a module of that type.
var contentTypes = map[string]string{
	".css": "text/css; charset=utf-8",
	".js":  "text/javascript; charset=utf-8",
	".svg": "image/svg+xml",
}

// Serve answers a request for prefix+name with the file of that name in files.
// It serves no template and lists no folder.
func Serve(files fs.FS, prefix string) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		name := strings.TrimPrefix(r.URL.Path, prefix)
		content, err := fs.ReadFile(files, name)
		if err != nil || path.Ext(name) == ".html" {
			http.NotFound(w, r)
			return
		}
		serveContent(w, r, name, content)
	})
}

// serveContent lets browsers keep a file but makes them ask whether it is still
// current, so that an upgrade never mixes old scripts with new pages.
func serveContent(w http.ResponseWriter, r *http.Request, name string, content []byte) {
	contentType, known := contentTypes[path.Ext(name)]
	if !known {
		contentType = mime.TypeByExtension(path.Ext(name))
	}
	w.Header().Set("Content-Type", contentType)
	w.Header().Set("Cache-Control", "no-cache")
	w.Header().Set("ETag", fmt.Sprintf(`"%x"`, sha256.Sum256(content)))
	http.ServeContent(w, r, name, time.Time{}, bytes.NewReader(content))
}
