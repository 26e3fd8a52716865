package kafka_test

import (
	"context"
	"crypto/tls"
	"encoding/pem"
	"errors"
	"log/slog"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/oncecart/oncecart/internal/adapter/kafka"
	"github.com/oncecart/oncecart/internal/dev/testdb"
	"github.com/oncecart/oncecart/internal/once/outbox"
	"github.com/oncecart/oncecart/internal/platform/database"
)

func TestMain(m *testing.M) { testdb.Main(m) }

const (
	topicName = "events"
	group     = "events.recorder"
	patience  = time.Minute
)

var quiet = slog.New(slog.DiscardHandler)

func startCluster(t *testing.T, options ...kfake.Opt) (*kfake.Cluster, kafka.Config) {
	t.Helper()
	cluster, err := kfake.NewCluster(append(options, kfake.NumBrokers(2), kfake.SeedTopics(4, topicName))...)
	require.NoError(t, err)
	t.Cleanup(cluster.Close)
	return cluster, kafka.Config{Brokers: cluster.ListenAddrs(), Topic: topicName}
}

func open(t *testing.T, config kafka.Config) *kafka.Topic {
	t.Helper()
	topic, err := kafka.Open(config)
	require.NoError(t, err)
	t.Cleanup(topic.Close)
	return topic
}

func subscribe(t *testing.T, topic *kafka.Topic, receive kafka.Receive) (stop func()) {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() { topic.Subscribe(ctx, quiet, "recorder", receive) })
	stop = func() { cancel(); running.Wait() }
	t.Cleanup(stop)
	return stop
}

func event(subject uuid.UUID, sequence int64) outbox.Event {
	return outbox.Event{ID: uuid.New(), Type: "happened", Subject: subject, Sequence: sequence, Time: time.Now(), Data: []byte(`{}`)}
}

// recorder is a consumer whose effect is a row that nothing else keeps unique.
type recorder struct {
	db     *database.DB
	broken uuid.UUID
}

func newRecorder(t *testing.T) recorder {
	t.Helper()
	r := recorder{db: testdb.New(t), broken: uuid.New()}
	require.NoError(t, r.db.Read(t.Context()).Exec(`CREATE TABLE effects (n serial, subject uuid, sequence bigint)`).Error)
	return r
}

func (r recorder) receive(ctx context.Context, messages [][]byte) error {
	return outbox.Consumer{Name: "recorder", Types: []string{"happened"}, Handle: outbox.Each(func(tx database.Tx, e outbox.Event) error {
		if e.Subject == r.broken && e.Sequence == 1 {
			return errors.New("broken")
		}
		return tx.Exec(`INSERT INTO effects (subject, sequence) VALUES ($1, $2)`, e.Subject, e.Sequence).Error
	})}.Receive(ctx, r.db, messages)
}

func (r recorder) await(t *testing.T, subject uuid.UUID, want ...int) {
	t.Helper()
	require.EventuallyWithT(t, func(c *assert.CollectT) {
		got, err := database.All[int](r.db.Read(t.Context()), `SELECT sequence FROM effects WHERE subject = $1 ORDER BY n`, subject)
		require.NoError(c, err)
		assert.Equal(c, want, got)
	}, patience, 10*time.Millisecond)
}

func TestTripleDeliveryKillsAndRebalancesLeaveOneEffectEachInOrder(t *testing.T) {
	t.Parallel()
	cluster, config := startCluster(t)
	topic, r := open(t, config), newRecorder(t)
	orders := make([]uuid.UUID, 20)
	for i := range orders {
		orders[i] = uuid.New()
	}
	publishThrice := func(sequences ...int64) {
		var events []outbox.Event
		for _, order := range orders {
			for _, sequence := range sequences {
				events = append(events, event(order, sequence))
			}
		}
		for range 3 {
			require.NoError(t, topic.Publish(t.Context(), events))
		}
	}
	var batches atomic.Int64
	mortal := func(ctx context.Context, messages [][]byte) error {
		switch batches.Add(1) {
		case 1:
			return errors.New("killed before the effect")
		case 2:
			return errors.Join(r.receive(ctx, messages[:len(messages)/2]), errors.New("killed before committing the offset"))
		}
		return r.receive(ctx, messages)
	}

	publishThrice(1, 2)
	stopFirst := subscribe(t, topic, mortal)
	r.await(t, orders[0], 1, 2)
	subscribe(t, topic, mortal)
	publishThrice(3)
	_, err := cluster.WaitGroupStable(t.Context(), group, 2)
	require.NoError(t, err)
	publishThrice(4)
	stopFirst()
	publishThrice(5)

	for _, order := range orders {
		r.await(t, order, 1, 2, 3, 4, 5)
	}
}

func TestABadRecordHoldsUpNoPartition(t *testing.T) {
	t.Parallel()
	_, config := startCluster(t)
	topic, r := open(t, config), newRecorder(t)
	stranger, err := kgo.NewClient(kgo.SeedBrokers(config.Brokers...))
	require.NoError(t, err)
	defer stranger.Close()
	garbled := &kgo.Record{Topic: topicName, Key: []byte(r.broken.String()), Value: []byte("not JSON")}
	require.NoError(t, stranger.ProduceSync(t.Context(), garbled).FirstErr())
	events := []outbox.Event{event(r.broken, 1), event(r.broken, 2)}
	for range 60 { // enough for some to share the broken order's partition
		events = append(events, event(uuid.New(), 1))
	}
	require.NoError(t, topic.Publish(t.Context(), events[:2]))
	require.NoError(t, topic.Publish(t.Context(), events[2:]))

	subscribe(t, topic, r.receive)

	for _, healthy := range events[2:] {
		r.await(t, healthy.Subject, 1)
	}
	backlog, err := outbox.ReadBacklog(r.db.Read(t.Context()))
	require.NoError(t, err)
	assert.Equal(t, outbox.Backlog{Held: 3, Parked: 1}, backlog, "the garbled record, the failing event and the one behind it")
}

func TestAnEventThatIsRefusedIsNotOvertaken(t *testing.T) {
	t.Parallel()
	_, config := startCluster(t)
	topic, r, order := open(t, config), newRecorder(t), uuid.New()
	first, second := event(order, 1), event(order, 2)
	refused := first
	refused.Type = string(make([]byte, 1<<20))
	require.Error(t, topic.Publish(t.Context(), []outbox.Event{refused, second}))
	subscribe(t, topic, func(ctx context.Context, messages [][]byte) (err error) {
		for i := 0; i < len(messages) && err == nil; i++ { // singly, since a batch is sorted
			err = r.receive(ctx, messages[i:i+1])
		}
		return err
	})

	require.NoError(t, topic.Publish(t.Context(), []outbox.Event{first, second}))

	r.await(t, order, 1, 2)
}

func TestTLSAndSASL(t *testing.T) {
	t.Parallel()
	issuer := httptest.NewTLSServer(nil) // for its certificate, which is good for 127.0.0.1
	issuer.Close()
	caFile := filepath.Join(t.TempDir(), "ca.pem")
	require.NoError(t, os.WriteFile(caFile, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: issuer.Certificate().Raw}), 0o600))

	for _, mechanism := range []string{"PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"} {
		t.Run(mechanism, func(t *testing.T) {
			t.Parallel()
			_, config := startCluster(t, kfake.EnableSASL(), kfake.Superuser(mechanism, "shop", "secret"),
				kfake.TLS(&tls.Config{Certificates: issuer.TLS.Certificates, MinVersion: tls.VersionTLS12}))
			config.CAFile, config.Mechanism, config.Username, config.Password = caFile, mechanism, "shop", "secret"

			assert.NoError(t, open(t, config).Publish(t.Context(), []outbox.Event{event(uuid.New(), 1)}))
		})
	}
}

func TestEveryBadSettingIsNamed(t *testing.T) {
	t.Parallel()
	err := kafka.Config{
		Brokers: []string{"127.0.0.1:port"}, CAFile: filepath.Join(t.TempDir(), "absent"), Mechanism: "GSSAPI", Password: "hunter2",
	}.Check()

	for _, setting := range []string{"KAFKA_BROKERS", "KAFKA_TOPIC", "KAFKA_TLS_CA_FILE", "KAFKA_SASL_MECHANISM"} {
		require.ErrorContains(t, err, setting)
	}
	assert.NotContains(t, err.Error(), "hunter2")
}
