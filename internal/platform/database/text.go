package database

import (
	"database/sql"
	"database/sql/driver"
	"encoding/json"
	"fmt"
	"strings"
)

// NullText is a string whose empty value is NULL in SQL and null in JSON.
type NullText string

// Value implements driver.Valuer.
func (t NullText) Value() (driver.Value, error) {
	return sql.NullString{String: string(t), Valid: t != ""}.Value()
}

// Scan implements sql.Scanner.
func (t *NullText) Scan(value any) error {
	var text sql.NullString
	err := text.Scan(value)
	*t = NullText(text.String)
	return err
}

// MarshalJSON implements json.Marshaler.
func (t NullText) MarshalJSON() ([]byte, error) {
	if t == "" {
		return []byte("null"), nil
	}
	return json.Marshal(string(t))
}

// Storable fits an error's text, which may quote any bytes, into a text column.
func Storable(text string) string {
	return strings.ToValidUTF8(strings.ReplaceAll(fmt.Sprintf("%.1000s", text), "\x00", ""), "")
}
