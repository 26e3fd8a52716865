package sandbox

import "time"

// EventTypes lets the OpenAPI test prove that it saw every one.
var EventTypes = eventTypes

// ExpireSessionsAt spares a test the day that a session lasts.
func (s *Server) ExpireSessionsAt(now time.Time) {
	s.locked(func() { s.expireSessions(now) })
}

// Routes lists the API's routes, each with the parameters that it accepts.
func Routes() map[string]string {
	routes := map[string]string{}
	for _, e := range endpoints {
		routes[e.route] = e.accepts
	}
	return routes
}
