package bench

import (
	"slices"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheWiretapCountsStatementsTripsAndCommits(t *testing.T) {
	t.Parallel()
	var stream []byte
	for _, message := range []pgproto3.FrontendMessage{
		&pgproto3.StartupMessage{ProtocolVersion: pgproto3.ProtocolVersionNumber},
		&pgproto3.Parse{Name: "add", Query: "INSERT INTO t VALUES ($1)"}, &pgproto3.Sync{},
		&pgproto3.Query{String: "BEGIN; SET LOCAL lock_timeout = '1s'"},
		&pgproto3.Bind{PreparedStatement: "add"}, &pgproto3.Bind{PreparedStatement: "add"}, &pgproto3.Sync{},
		&pgproto3.Query{String: "COMMIT"},
		&pgproto3.Bind{PreparedStatement: "add"}, &pgproto3.Sync{}, // commits by itself
		&pgproto3.Query{String: "SELECT 1"},
	} {
		var err error
		stream, err = message.Encode(stream)
		require.NoError(t, err)
	}

	var wire wiretap
	tap := wire.tap()
	for chunk := range slices.Chunk(stream, 3) {
		require.True(t, tap.ToServer(chunk))
	}

	assert.Equal(t, census{statements: 7, trips: 5, commits: 2}, count(wire.take(), 1))
}

func TestARatioComparesRunsOfOneRound(t *testing.T) {
	t.Parallel()
	b := bench{runs: map[string][]result{
		spreadRun: {{perSecond: 100, peakMB: 50}, {perSecond: 200}, {perSecond: 400}},
		hotRun:    {{perSecond: 90}, {perSecond: 100, peakMB: 60}, {perSecond: 320}},
		crowdRun:  {{peakMB: 140}},
	}}
	assert.Equal(t, "purchases_per_s=200 hot=0.80 rss_mb=60", b.lastLine())
}

func TestPercentilesAreByNearestRank(t *testing.T) {
	t.Parallel()
	r := result{latencies: []time.Duration{1, 2, 3, 40}}
	assert.Equal(t, []time.Duration{2, 40}, []time.Duration{r.percentile(50), r.percentile(99)})
}
