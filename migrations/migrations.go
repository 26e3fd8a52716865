// Package migrations embeds the SQL files that are the only source of the schema.
package migrations

import "embed"

// FS holds the golang-migrate files, up and down.
//
//go:embed *.sql
var FS embed.FS
