package sandbox_test

import (
	"net/http/httptest"
	"runtime"
	"strings"
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"github.com/oncecart/oncecart/internal/dev/sandbox"
)

// BenchmarkPurchase is what a create and a confirm cost, without the network.
func BenchmarkPurchase(b *testing.B) {
	server, err := sandbox.New(sandbox.Config{SecretKey: secretKey})
	require.NoError(b, err)
	post := func(key, path, form string) string {
		req, res := httptest.NewRequestWithContext(b.Context(), "POST", path, strings.NewReader(form)), httptest.NewRecorder()
		req.Header = keyed(key)
		server.ServeHTTP(res, req)
		require.Equal(b, 200, res.Code)
		return res.Body.String()
	}

	for b.Loop() {
		order := uuid.NewString()
		id := strings.SplitN(post("payment-"+order, intents, intentForm(order, visa)), `"`, 5)[3]
		post("payment-"+order+"-confirm", intents+"/"+id+"/confirm", "return_url=http://127.0.0.1/")
	}

	runtime.GC()
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	b.ReportMetric(float64(memory.HeapAlloc)/float64(b.N), "kept-B/op")
	require.NoError(b, server.Close())
}
