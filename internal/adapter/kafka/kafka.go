// Package kafka carries the outbox's events through a Kafka topic.
//
// Kafka adds no guarantee here, and must lose none. A subject is its events'
// key, so they share a partition and stay in order. Both ends record their
// progress only after the work, so a crash repeats a message and never drops one.
package kafka

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sasl"
	"github.com/twmb/franz-go/pkg/sasl/plain"
	"github.com/twmb/franz-go/pkg/sasl/scram"

	"github.com/oncecart/oncecart/internal/once/outbox"
)

// A broker that is silent for this long is down. The events wait in the outbox.
const publishTimeout = 10 * time.Second

// Kafka allows 249 characters, and a group's name adds its consumer's.
var legalTopic = regexp.MustCompile(`^[\w.-]{1,200}$`)

// Config says how to reach the brokers.
type Config struct {
	Brokers []string `env:"KAFKA_BROKERS"`
	Topic   string   `env:"KAFKA_TOPIC" envDefault:"oncecart.events"`
	TLS     bool     `env:"KAFKA_TLS"`
	// CAFile replaces the system's certificate authorities, and implies TLS.
	CAFile    string `env:"KAFKA_TLS_CA_FILE"`
	Mechanism string `env:"KAFKA_SASL_MECHANISM"`
	Username  string `env:"KAFKA_SASL_USERNAME"`
	Password  string `env:"KAFKA_SASL_PASSWORD"`
}

// Check names every setting that is wrong, without connecting.
func (c Config) Check() error {
	_, err := c.options()
	if !legalTopic.MatchString(c.Topic) {
		err = errors.Join(err, errors.New("KAFKA_TOPIC must be up to 200 letters, digits, dots, dashes and underscores"))
	}
	return err
}

func (c Config) options() ([]kgo.Opt, error) {
	var brokers []string
	for _, broker := range c.Brokers {
		brokers = append(brokers, strings.TrimSpace(broker))
	}
	options := []kgo.Opt{kgo.SeedBrokers(brokers...), kgo.ClientID("oncecart"), kgo.AllowAutoTopicCreation()}
	var addressErr error
	if kgo.ValidateOpts(options...) != nil || slices.Contains(brokers, "") {
		addressErr = errors.New("KAFKA_BROKERS must be a comma-separated list of host:port")
	}
	secure, tlsErr := c.tls()
	if secure != nil {
		options = append(options, kgo.DialTLSConfig(secure))
	}
	login, saslErr := c.sasl()
	if login != nil {
		options = append(options, kgo.SASL(login))
	}
	return slices.Clip(options), errors.Join(addressErr, tlsErr, saslErr)
}

func (c Config) tls() (config *tls.Config, err error) {
	if c.TLS || c.CAFile != "" {
		config = &tls.Config{MinVersion: tls.VersionTLS12}
	}
	if c.CAFile == "" {
		return config, nil
	}
	authorities, err := os.ReadFile(c.CAFile)
	if err != nil {
		return nil, fmt.Errorf("KAFKA_TLS_CA_FILE cannot be read: %w", err)
	}
	if config.RootCAs = x509.NewCertPool(); !config.RootCAs.AppendCertsFromPEM(authorities) {
		return nil, errors.New("KAFKA_TLS_CA_FILE holds no PEM certificate")
	}
	return config, nil
}

func (c Config) sasl() (login sasl.Mechanism, err error) {
	switch strings.ToUpper(c.Mechanism) {
	case "PLAIN":
		login = plain.Auth{User: c.Username, Pass: c.Password}.AsMechanism()
	case "SCRAM-SHA-256":
		login = scram.Auth{User: c.Username, Pass: c.Password}.AsSha256Mechanism()
	case "SCRAM-SHA-512":
		login = scram.Auth{User: c.Username, Pass: c.Password}.AsSha512Mechanism()
	}
	if c.Mechanism+c.Username+c.Password != "" && (login == nil || c.Username == "" || c.Password == "") {
		return nil, errors.New("KAFKA_SASL_MECHANISM must be PLAIN, SCRAM-SHA-256 or SCRAM-SHA-512, " +
			"and be set together with KAFKA_SASL_USERNAME and KAFKA_SASL_PASSWORD")
	}
	return login, nil
}

// Topic is the shop's topic.
type Topic struct {
	name     string
	options  []kgo.Opt
	producer *kgo.Client
}

// Open prepares the topic. It connects on first use, so the shop starts while
// the brokers are down.
func Open(config Config) (*Topic, error) {
	options, err := config.options()
	if err != nil {
		return nil, err
	}
	// The producer is idempotent and waits for all replicas, as is franz-go's default.
	producer, err := kgo.NewClient(append(options,
		kgo.DefaultProduceTopic(config.Topic),
		kgo.ProducerLinger(0),                    // the relay has gathered a batch already
		kgo.AllowIdempotentProduceCancellation(), // or a dead broker would keep us from stopping
	)...)
	if err != nil {
		return nil, fmt.Errorf("kafka: %w", err)
	}
	return &Topic{name: config.Topic, options: options, producer: producer}, nil
}

// Close drops the producer's connections.
func (t *Topic) Close() { t.producer.Close() }

// Publish returns nil once the brokers have stored every event.
func (t *Topic) Publish(ctx context.Context, events []outbox.Event) error {
	// Each subject's first event goes in the first wave, its second in the next.
	// Sent together, the first might fail and the second get through.
	var waves [][]*kgo.Record
	earlier := map[uuid.UUID]int{}
	for _, event := range events {
		body, err := event.MarshalJSON()
		if err != nil {
			return err
		}
		wave := earlier[event.Subject]
		earlier[event.Subject]++
		if wave == len(waves) {
			waves = append(waves, nil)
		}
		waves[wave] = append(waves[wave], &kgo.Record{
			Key:     []byte(event.Subject.String()),
			Value:   body,
			Headers: []kgo.RecordHeader{{Key: "content-type", Value: []byte("application/cloudevents+json")}},
		})
	}

	ctx, cancel := context.WithTimeout(ctx, publishTimeout)
	defer cancel()
	for _, wave := range waves {
		if err := t.producer.ProduceSync(ctx, wave...).FirstErr(); err != nil {
			return fmt.Errorf("publish to Kafka: %w", err)
		}
	}
	return nil
}
