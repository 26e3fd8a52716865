//go:build profile

package main

import (
	"log"
	"net/http"
	"net/http/pprof"
	"os"
)

// Only a build with -tags profile has this: CPU profiles for the benchmark, on a port of their own.
func init() {
	if address := os.Getenv("PROFILE_LISTEN"); address != "" {
		go func() { log.Fatal(http.ListenAndServe(address, http.HandlerFunc(pprof.Profile))) }()
	}
}
