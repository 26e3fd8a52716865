package testkit

import (
	"io"
	"net"
	"net/url"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
)

// Link is a way to a server that a test can cut, when the server itself is shared.
type Link struct {
	// URL is the server's own, but through the link.
	URL string

	mu   sync.Mutex
	down bool
	open []net.Conn
}

// NewLink forwards a loopback port to the server at serverURL, until the test ends.
func NewLink(t *testing.T, serverURL string) *Link {
	t.Helper()
	target, err := url.Parse(serverURL)
	require.NoError(t, err)
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	server := target.Host
	target.Host = listener.Addr().String()
	link := &Link{URL: target.String()}
	t.Cleanup(func() {
		_ = listener.Close()
		link.SetDown(true)
	})
	go func() {
		for near, err := listener.Accept(); err == nil; near, err = listener.Accept() {
			if far, err := new(net.Dialer).DialContext(t.Context(), "tcp", server); err == nil {
				link.join(near, far)
			} else {
				_ = near.Close()
			}
		}
	}()
	return link
}

// SetDown cuts the open connections and every new one, or stops doing that.
func (l *Link) SetDown(down bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.down = down
	l.cutIfDown()
}

func (l *Link) join(near, far net.Conn) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.open = append(l.open, near, far)
	l.cutIfDown()
	forward := func(to, from net.Conn) {
		_, _ = io.Copy(to, from)
		_ = to.Close()
	}
	go forward(near, far)
	go forward(far, near)
}

func (l *Link) cutIfDown() {
	if l.down {
		for _, conn := range l.open {
			_ = conn.Close()
		}
		l.open = nil
	}
}
