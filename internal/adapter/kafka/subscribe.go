package kafka

import (
	"context"
	"fmt"
	"log/slog"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/oncecart/oncecart/internal/once/worker"
)

const (
	// As many as the relay delivers at once.
	batchSize = 250
	// A dead member's partitions move about as soon as a dead relay is replaced.
	sessionTimeout = 10 * time.Second
	// A member learns of a rebalance from its next heartbeat.
	heartbeatEvery = time.Second
	// Long enough to tell a live broker that we are leaving. A dead one is not waited for.
	farewell = 2 * time.Second
	// Keeps a member that fails at once from rebalancing its group without pause.
	rejoinAfter = time.Second
)

// Receive takes the values of a batch of records. After an error it gets them again.
type Receive func(ctx context.Context, messages [][]byte) error

// Subscribe feeds the topic to receive, as a member of the consumer's own group,
// until ctx ends. A new group starts at the oldest record.
func (t *Topic) Subscribe(ctx context.Context, log *slog.Logger, consumer string, receive Receive) {
	// After any failure we leave and join afresh, which rewinds to the committed offsets.
	worker.Loop(ctx, log, "kafka-"+consumer, rejoinAfter, func(ctx context.Context) (bool, error) {
		return false, t.join(ctx, t.name+"."+consumer, receive)
	})
}

func (t *Topic) join(ctx context.Context, group string, receive Receive) error {
	connected, hangUp := context.WithCancel(context.WithoutCancel(ctx))
	defer hangUp()
	member, err := kgo.NewClient(append(t.options,
		kgo.WithContext(connected),
		kgo.ConsumerGroup(group),
		kgo.ConsumeTopics(t.name),
		kgo.DisableAutoCommit(),
		kgo.BlockRebalanceOnPoll(), // a partition moves between batches, not during one
		kgo.SessionTimeout(sessionTimeout),
		kgo.HeartbeatInterval(heartbeatEvery),
	)...)
	if err != nil {
		return err
	}
	defer func() {
		defer time.AfterFunc(farewell, hangUp).Stop()
		member.CloseAllowingRebalance()
	}()
	return worker.Drain(ctx, func(ctx context.Context) (bool, error) { return true, poll(ctx, member, receive) })
}

func poll(ctx context.Context, member *kgo.Client, receive Receive) error {
	defer member.AllowRebalance()
	fetches := member.PollRecords(ctx, batchSize)
	if err := fetches.Err(); err != nil {
		return fmt.Errorf("fetch from Kafka: %w", err)
	}
	records := fetches.Records()
	messages := make([][]byte, len(records))
	for i, record := range records {
		messages[i] = record.Value
	}

	if err := receive(ctx, messages); err != nil {
		return err
	}
	return member.CommitRecords(ctx, records...) // only now that the effects have committed
}
