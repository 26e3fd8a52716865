package server

import (
	"net/netip"

	"github.com/gin-gonic/gin"
	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/time/rate"

	"github.com/oncecart/oncecart/internal/platform/fault"
)

const (
	// A page's requests come all at once.
	burstSeconds = 5
	// About 10 MB. The client that was seen longest ago is forgotten, and starts with a full burst.
	trackedClients = 50_000
	// One subscriber gets a whole IPv6 network of this size.
	subscriberBits = 64
)

// limitRate allows each client perSecond requests on this instance. 0 is no limit.
func limitRate(perSecond int) func(*gin.Context) error {
	if perSecond == 0 {
		return func(*gin.Context) error { return nil }
	}
	clients, _ := lru.New[netip.Prefix, *rate.Limiter](trackedClients) // fails only for a size below 1
	return func(c *gin.Context) error {
		if isProbe(c) {
			return nil
		}
		address, _ := netip.ParseAddr(c.ClientIP()) // clients without one share a limit
		client, _ := address.Unmap().Prefix(min(address.Unmap().BitLen(), subscriberBits))
		limiter, known := clients.Get(client)
		if !known {
			limiter = rate.NewLimiter(rate.Limit(perSecond), burstSeconds*perSecond)
			if raced, known, _ := clients.PeekOrAdd(client, limiter); known {
				limiter = raced
			}
		}
		if !limiter.Allow() {
			return fault.New(fault.RateLimited, "This address may send %d requests a second. Wait a moment.", perSecond)
		}
		return nil
	}
}

func isProbe(c *gin.Context) bool { return c.FullPath() == "/healthz" || c.FullPath() == "/readyz" }
