package app

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"time"
)

const (
	// A client gets this long for its headers and for its body, so slow ones cannot pile up.
	headerTimeout, readTimeout = 10 * time.Second, 30 * time.Second
	// Longer than a load balancer's own, so that it is not us who close a connection it is about to use.
	idleTimeout = 2 * time.Minute
	// Many times what a browser sends.
	maxHeaderBytes = 64 << 10
)

// Listen opens a TCP address, or says what to do about it.
func Listen(ctx context.Context, address string) (net.Listener, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		return nil, fmt.Errorf("cannot listen on %s: %w\nIf the port is in use, stop the program that has it, "+
			"or choose another, as in --listen 127.0.0.1:8081", address, err)
	}
	return listener, nil
}

// Serve answers requests and does the background work until ctx ends. Then it
// finishes the requests in flight, with the workers still there to help them.
func (a *App) Serve(ctx context.Context, listener net.Listener, handler http.Handler, withJobs bool) error {
	background, stop := context.WithCancel(context.WithoutCancel(ctx))
	var running sync.WaitGroup
	defer running.Wait()
	defer stop()
	running.Go(func() { a.RunWorkers(background) })
	if withJobs {
		running.Go(func() { a.RunJobs(background) })
	}

	// The slowest request is a cancel: three provider calls, then the wait for a refund.
	slowest := readTimeout + 3*a.Settings.ProviderTimeout + a.Settings.PaymentWait
	return ServeHTTP(ctx, listener, handler, slowest, a.Log)
}

// ServeHTTP answers requests until ctx ends, and gives each up to slowest to finish.
func ServeHTTP(ctx context.Context, listener net.Listener, handler http.Handler, slowest time.Duration, log *slog.Logger) error {
	server := &http.Server{
		Handler:           handler,
		ReadHeaderTimeout: headerTimeout,
		ReadTimeout:       readTimeout,
		WriteTimeout:      slowest,
		IdleTimeout:       idleTimeout,
		MaxHeaderBytes:    maxHeaderBytes,
		ErrorLog:          slog.NewLogLogger(log.Handler(), slog.LevelWarn),
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	log.InfoContext(ctx, "listening", "address", listener.Addr().String())

	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	log.InfoContext(ctx, "stopping, once the requests in flight have finished")
	draining, cancel := context.WithTimeout(context.WithoutCancel(ctx), slowest)
	defer cancel()
	return errors.Join(server.Shutdown(draining), server.Close())
}
