package sandbox

import (
	"encoding/json"
	"strings"
)

const maxExpandDepth = 4 // Stripe's limit

// links says, for each kind of object, which fields expand and into what.
var links = map[string]map[string]string{
	"payment_intent":      {"latest_charge": "charge"},
	"checkout.session":    {"payment_intent": "payment_intent"},
	"charge":              {"payment_intent": "payment_intent", "balance_transaction": "balance_transaction"},
	"refund":              {"payment_intent": "payment_intent", "balance_transaction": "balance_transaction", "charge": "charge"},
	"dispute":             {"payment_intent": "payment_intent", "charge": "charge"},
	"balance_transaction": {"source": "refund"}, // of the kinds of source, a refund has every link
}

func (r *request) readExpand() {
	r.expand = r.array("expand")
	for _, path := range r.expand {
		if !expandable(r.returns, strings.Split(path, ".")) {
			r.fail("", "expand", "This property cannot be expanded (%s).", path)
		}
	}
}

func expandable(kind string, fields []string) bool {
	for _, field := range fields {
		if element, isList := strings.CutPrefix(kind, "list of "); isList && field == "data" {
			kind = element
		} else {
			kind = links[kind][field]
		}
	}
	return kind != "" && len(fields) <= maxExpandDepth
}

// expandPath replaces each id along path with its object. It works on encoded
// JSON, which spares every type a second form with objects in place of ids.
func (s *Server) expandPath(value json.RawMessage, path string) json.RawMessage {
	switch value[0] {
	case '"':
		if object := s.find(strings.Trim(string(value), `"`)); object != nil {
			return s.expandPath(mustEncode(object), path)
		}
	case '[':
		var elements []json.RawMessage
		if json.Unmarshal(value, &elements) == nil {
			for i, element := range elements {
				elements[i] = s.expandPath(element, path)
			}
			return mustEncode(elements)
		}
	case '{':
		field, rest, _ := strings.Cut(path, ".")
		var fields map[string]json.RawMessage
		if field != "" && json.Unmarshal(value, &fields) == nil && fields[field] != nil {
			fields[field] = s.expandPath(fields[field], rest)
			return mustEncode(fields)
		}
	}
	return value
}
