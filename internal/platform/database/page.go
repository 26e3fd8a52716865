package database

import (
	"encoding/binary"
	"time"

	"github.com/google/uuid"
	"gorm.io/gorm"

	"github.com/oncecart/oncecart/internal/platform/fault"
)

// ErrBadCursor refuses a cursor that no list handed out.
var ErrBadCursor = fault.Field("cursor", "must be the next_cursor of an earlier page")

// Page asks for the rows after Cursor, or the first rows if it is empty.
type Page struct {
	Limit  int
	Cursor string
}

// List is one page of rows. NextCursor is nil on the last.
type List[T any] struct {
	Data       []T     `json:"data"`
	NextCursor *string `json:"next_cursor"`
}

// Paginate reads one page of q, which is already ordered and starts after the cursor.
func Paginate[T any](q *gorm.DB, page Page, cursorOf func(T) string) (List[T], error) {
	rows := make([]T, 0, page.Limit+1)
	if err := q.Limit(page.Limit + 1).Find(&rows).Error; err != nil {
		return List[T]{}, err
	}
	if len(rows) <= page.Limit {
		return List[T]{Data: rows}, nil
	}
	next := cursorOf(rows[page.Limit-1])
	return List[T]{Data: rows[:page.Limit], NextCursor: &next}, nil
}

// NewestFirst pages through q by its id column, which holds ids from NewID.
func NewestFirst[T any](q *gorm.DB, page Page, idOf func(T) uuid.UUID) (List[T], error) {
	if page.Cursor != "" {
		before, err := uuid.Parse(page.Cursor)
		if err != nil {
			return List[T]{}, ErrBadCursor
		}
		q = q.Where("id < ?", before)
	}
	return Paginate(q.Order("id DESC"), page, func(row T) string { return idOf(row).String() })
}

// NewID returns a time-ordered UUID, so new rows land at the end of their
// indexes and a big table writes as fast as a small one.
func NewID() uuid.UUID { return uuid.Must(uuid.NewV7()) }

// NewIDs returns n of them, in ascending order.
func NewIDs(n int) []uuid.UUID {
	ids := make([]uuid.UUID, n)
	for i := range ids {
		ids[i] = NewID()
	}
	return ids
}

// FirstIDAt is the lowest id that NewID gives at t, so that a primary key can
// serve as an index on time.
func FirstIDAt(t time.Time) (id uuid.UUID) {
	binary.BigEndian.PutUint64(id[:], uint64(max(t.UnixMilli(), 0))<<16)
	return id
}
