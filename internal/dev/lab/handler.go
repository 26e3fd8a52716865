package lab

import (
	"embed"
	"encoding/json"
	"io/fs"
	"log/slog"
	"net/http"
	"slices"
	"time"

	"github.com/oncecart/oncecart/internal/platform/fault"
	"github.com/oncecart/oncecart/internal/server/httpkit"
	"github.com/oncecart/oncecart/web"
)

const (
	// A run has some ten connections at its peak. This many fit beside the shop's
	// pool, in the 100 that PostgreSQL allows by default.
	runsAtOnce = 4
	// A roomful of people who press Run together all get their turn within this.
	queueLimit = 20 * time.Second

	policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
		"base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)

//go:embed page
var page embed.FS

type server struct {
	databaseURL string
	log         *slog.Logger
	turns       chan struct{}
}

// Handler serves /lab and all below it. Each run makes schemas of its own in
// the database at databaseURL. The page takes its base styles from the storefront.
func Handler(databaseURL string, log *slog.Logger) http.Handler {
	s := &server{databaseURL: databaseURL, log: log, turns: make(chan struct{}, runsAtOnce)}
	assets, _ := fs.Sub(page, "page") // fails only for a malformed name

	mux := http.NewServeMux()
	mux.HandleFunc("GET /lab", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", policy)
		http.ServeFileFS(w, r, assets, "lab.html")
	})
	mux.Handle("GET /lab/{$}", http.RedirectHandler("/lab", http.StatusMovedPermanently))
	mux.Handle("GET /lab/static/", web.Serve(assets, "/lab/static/"))
	mux.Handle("GET /lab/experiments", asJSON(list))
	mux.Handle("GET /lab/experiments/{name}", asJSON(describe))
	mux.Handle("POST /lab/experiments/{name}/run", asJSON(s.run))
	return http.NewCrossOriginProtection().Handler(mux)
}

func list(*http.Request) (any, error) {
	var data []object
	for _, e := range experiments {
		data = append(data, object{"name": e.name, "title": e.title, "topic": e.topic})
	}
	return object{"data": data}, nil
}

func describe(r *http.Request) (any, error) {
	e, err := named(r)
	if err != nil {
		return nil, err
	}
	code, err := e.code()
	return object{"name": e.name, "title": e.title, "topic": e.topic, "scene": e.scene, "lesson": e.lesson, "code": code}, err
}

func (s *server) run(r *http.Request) (any, error) {
	e, err := named(r)
	if err != nil {
		return nil, err
	}
	select {
	case s.turns <- struct{}{}:
		defer func() { <-s.turns }()
	case <-time.After(queueLimit):
		return nil, fault.New(fault.Unavailable, "The lab is busy with other runs. Try again in a moment.")
	case <-r.Context().Done():
		return nil, r.Context().Err()
	}

	result, err := e.run(r.Context(), s.databaseURL)
	if err != nil {
		s.log.ErrorContext(r.Context(), "an experiment could not be run", "name", e.name, "error", err)
		return nil, fault.New(fault.Internal, "The experiment could not be run: %v", err)
	}
	return result, nil
}

func named(r *http.Request) (*experiment, error) {
	i := slices.IndexFunc(experiments, func(e *experiment) bool { return e.name == r.PathValue("name") })
	if i < 0 {
		return nil, fault.Missing("experiment")
	}
	return experiments[i], nil
}

func asJSON(handle func(*http.Request) (any, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, err := handle(r)
		if err != nil {
			httpkit.WriteProblem(w, err)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(body) // fails only when the caller has gone
	}
}
