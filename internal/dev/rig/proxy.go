package rig

import (
	"context"
	"net"
	"net/url"
	"sync"
)

// Tap sees what one connection carries, before it is passed on. Returning false
// cuts the connection instead. Each direction has a goroutine of its own.
type Tap struct{ ToServer, ToClient func(chunk []byte) bool }

// Proxy stands in front of the database at databaseURL until ctx ends, and returns
// the URL that leads through it. It calls newTap for each connection.
func Proxy(ctx context.Context, databaseURL string, newTap func() Tap) (string, error) {
	through, err := url.Parse(databaseURL)
	if err != nil {
		return "", err
	}
	listener, err := Listen(ctx)
	if err != nil {
		return "", err
	}
	context.AfterFunc(ctx, func() { _ = listener.Close() })
	target := through.Host
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go relay(ctx, client, target, newTap())
		}
	}()
	through.Host = listener.Addr().String()
	return through.String(), nil
}

func relay(ctx context.Context, client net.Conn, target string, tap Tap) {
	server, err := new(net.Dialer).DialContext(ctx, "tcp", target)
	if err != nil {
		_ = client.Close()
		return
	}
	cut := sync.OnceFunc(func() { _, _ = client.Close(), server.Close() })
	defer context.AfterFunc(ctx, cut)()
	go pass(client, server, tap.ToServer, cut)
	pass(server, client, tap.ToClient, cut)
}

func pass(from, to net.Conn, allow func([]byte) bool, cut func()) {
	defer cut()
	buffer := make([]byte, 32<<10)
	for {
		n, err := from.Read(buffer)
		if err != nil || !allow(buffer[:n]) {
			return
		}
		if _, err := to.Write(buffer[:n]); err != nil {
			return
		}
	}
}
