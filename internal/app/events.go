package app

import (
	"cmp"
	"context"
	"net"
	"net/mail"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/oncecart/oncecart/internal/adapter/kafka"
	"github.com/oncecart/oncecart/internal/adapter/smtp"
	"github.com/oncecart/oncecart/internal/checkout"
	"github.com/oncecart/oncecart/internal/once/outbox"
	"github.com/oncecart/oncecart/internal/once/worker"
)

// How long a mail may lie due before a worker notices.
const mailPoll = 500 * time.Millisecond

// wireEvents prepares the broker and the mail server, where the shop has them.
func (a *App) wireEvents() (err error) {
	if len(a.Settings.Kafka.Brokers) > 0 {
		if a.topic, err = kafka.Open(a.Settings.Kafka); err != nil {
			return err
		}
		a.onClose(a.topic.Close)
	}
	if a.Settings.SMTPURL != "" {
		a.mailServer, err = smtp.New(a.Settings.SMTPURL, a.Settings.MailFrom)
	}
	return err
}

// runEvents relays events, consumes them and sends mail, until ctx ends.
func (a *App) runEvents(ctx context.Context) {
	var workers sync.WaitGroup
	defer workers.Wait()

	relay := outbox.Relay{DB: a.DB, Log: a.Log, ListenURL: a.Settings.DatabaseDirectURL, Consumers: checkout.Consumers()}
	if a.topic != nil {
		relay.Publish = a.topic.Publish
		for _, consumer := range relay.Consumers {
			receive := func(ctx context.Context, messages [][]byte) error { return consumer.Receive(ctx, a.DB, messages) }
			workers.Go(func() { a.topic.Subscribe(ctx, a.Log, consumer.Name, receive) })
		}
	}
	if a.mailServer != nil {
		send := func(ctx context.Context) (bool, error) { return a.Shop.SendMail(ctx, a.mailServer) }
		workers.Go(func() { worker.Loop(ctx, a.Log, "mail", mailPoll, send) })
	}
	relay.Run(ctx)
}

func (s *Settings) checkEvents(wrong complaints) {
	if len(s.Kafka.Brokers) > 0 {
		wrong.addEach(s.Kafka.Check())
	}
	if s.SMTPURL == "" {
		return
	}
	domain := "localhost"
	if public, err := url.Parse(s.PublicURL); err == nil && net.ParseIP(public.Hostname()) == nil {
		domain = cmp.Or(public.Hostname(), domain)
	}
	s.MailFrom = cmp.Or(s.MailFrom, (&mail.Address{Name: s.Brand.Name, Address: "no-reply@" + domain}).String())
	_, err := smtp.New(s.SMTPURL, s.MailFrom)
	wrong.addEach(err)
}

// addEach takes an adapter's error, whose every line starts with a variable's name.
func (c complaints) addEach(err error) {
	if err == nil {
		return
	}
	for line := range strings.SplitSeq(err.Error(), "\n") {
		name, complaint, _ := strings.Cut(line, " ")
		c.add(name, "%s", complaint)
	}
}
