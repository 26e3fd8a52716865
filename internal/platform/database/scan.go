package database

import (
	"context"
	"fmt"
	"reflect"
	"sync"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"
	"gorm.io/gorm/schema"
)

var schemas sync.Map

// scan reads rows as GORM would, by GORM's own names for the columns: one that T
// lacks is skipped, and a NULL leaves the zero value. It only leaves out the
// detour through database/sql, which costs more than the reading does.
func scan[T any](rows pgx.Rows) ([]T, error) {
	fields, err := fieldsOf(reflect.TypeFor[T]())
	if err != nil {
		return nil, err
	}
	found := []T{}
	for rows.Next() {
		found = append(found, *new(T))
		row := reflect.ValueOf(&found[len(found)-1]).Elem()
		for i, column := range rows.FieldDescriptions() {
			value, target := rows.RawValues()[i], row
			if field := fields[column.Name]; field != nil {
				target = field.ReflectValueOf(context.Background(), row)
			} else if fields != nil {
				continue
			}
			if err := decode(rows.Conn().TypeMap(), column, value, target.Addr().Interface()); err != nil {
				return nil, fmt.Errorf("column %s: %w", column.Name, err)
			}
		}
	}
	return found, rows.Err()
}

// fieldsOf maps column names to a struct's fields. It returns nil for a scalar.
func fieldsOf(row reflect.Type) (map[string]*schema.Field, error) {
	if row.Kind() != reflect.Struct || row == reflect.TypeFor[time.Time]() {
		return nil, nil
	}
	parsed, err := schema.Parse(reflect.Zero(reflect.PointerTo(row)).Interface(), &schemas, schema.NamingStrategy{})
	if err != nil {
		return nil, err
	}
	return parsed.FieldsByDBName, nil
}

func decode(types *pgtype.Map, column pgconn.FieldDescription, value []byte, target any) error {
	if value == nil {
		return nil
	}
	switch typed := target.(type) {
	case *uuid.UUID:
		target = (*[16]byte)(typed) // or pgx would pass it through text
	case *string:
		if column.DataTypeOID == pgtype.ByteaOID {
			var bytes []byte
			err := types.Scan(column.DataTypeOID, column.Format, value, &bytes)
			*typed = string(bytes)
			return err
		}
	}
	return types.Scan(column.DataTypeOID, column.Format, value, target)
}
