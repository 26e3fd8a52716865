package outbox

import (
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/google/uuid"
)

// ErrUnreadable marks a message that no retry can mend. It is parked at once.
var ErrUnreadable = errors.New("unreadable message")

// Event is something that happened to a subject. As JSON it is a CloudEvent.
type Event struct {
	// ID is the same on every delivery.
	ID      uuid.UUID
	Type    string
	Subject uuid.UUID
	// Sequence counts the subject's events from 1, without gaps.
	Sequence int64
	Time     time.Time
	Data     json.RawMessage
}

// Decode reads the event's data into target.
func (e Event) Decode(target any) error {
	if err := json.Unmarshal(e.Data, target); err != nil {
		return fmt.Errorf("%w: %w", ErrUnreadable, err)
	}
	return nil
}

const specVersion = "1.0"

type cloudEvent struct {
	SpecVersion string    `json:"specversion"`
	ID          uuid.UUID `json:"id"`
	Source      string    `json:"source"`
	Type        string    `json:"type"`
	Subject     uuid.UUID `json:"subject"`
	// CloudEvents defines this extension as text that sorts, hence the padding.
	Sequence        string          `json:"sequence"`
	Time            time.Time       `json:"time"`
	DataContentType string          `json:"datacontenttype"`
	Data            json.RawMessage `json:"data"`
}

// MarshalJSON writes the event in the JSON format of CloudEvents 1.0.
func (e Event) MarshalJSON() ([]byte, error) {
	return json.Marshal(cloudEvent{
		SpecVersion: specVersion, ID: e.ID, Source: "/oncecart", Type: e.Type, Subject: e.Subject,
		Sequence: fmt.Sprintf("%010d", e.Sequence), Time: e.Time, DataContentType: "application/json", Data: e.Data,
	})
}

// Parse reads what MarshalJSON wrote. Its error is an ErrUnreadable, and comes
// with the event's type if that much could be read.
func Parse(body []byte) (Event, error) {
	var wire cloudEvent
	if err := json.Unmarshal(body, &wire); err != nil {
		return Event{Type: wire.Type}, fmt.Errorf("%w: %w", ErrUnreadable, err)
	}
	sequence, err := strconv.ParseInt(wire.Sequence, 10, 64)
	if err != nil || wire.SpecVersion != specVersion || wire.ID == uuid.Nil || wire.Subject == uuid.Nil ||
		wire.Type == "" || wire.Time.IsZero() {
		return Event{Type: wire.Type},
			fmt.Errorf("%w: not a CloudEvent 1.0 with an id, type, subject, sequence and time", ErrUnreadable)
	}
	return Event{ID: wire.ID, Type: wire.Type, Subject: wire.Subject, Sequence: sequence, Time: wire.Time, Data: wire.Data}, nil
}
