// Package smtp hands mail to a mail server.
package smtp

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	netmail "net/mail"
	"net/url"
	"strconv"
	"strings"

	"github.com/wneessen/go-mail"

	"github.com/oncecart/oncecart/internal/shop/email"
)

var (
	errURL = errors.New("SMTP_URL must look like smtp://user:password@host:587 or smtps://user:password@host:465, " +
		"with at most ?starttls=required or ?starttls=off after it")
	errFrom = errors.New(`MAIL_FROM must be an address such as "My Shop <shop@example.com>"`)

	defaultPorts = map[string]int{"smtp": 587, "smtps": 465}
	tlsPolicies  = map[string]mail.TLSPolicy{
		"": mail.TLSOpportunistic, "starttls=required": mail.TLSMandatory, "starttls=off": mail.NoTLS,
	}
)

// Server is a mail server, and who we write as.
type Server struct {
	host    string
	from    *netmail.Address
	options []mail.Option
	dialer  interface {
		DialContext(ctx context.Context, network, address string) (net.Conn, error)
	}
}

// New checks the settings without connecting. Its error never repeats the password.
func New(address, from string) (*Server, error) {
	server, err := parseURL(address)
	sender, fromErr := netmail.ParseAddress(from)
	if fromErr != nil {
		err = errors.Join(err, errFrom)
	}
	if err != nil {
		return nil, err
	}
	server.from = sender
	return server, nil
}

func parseURL(address string) (*Server, error) {
	u, err := url.Parse(address)
	if err != nil {
		return nil, errURL
	}
	port, knownScheme := defaultPorts[u.Scheme]
	policy, knownQuery := tlsPolicies[u.RawQuery]
	if u.Port() != "" {
		port, err = strconv.Atoi(u.Port())
	}
	if err != nil || !knownScheme || !knownQuery || u.Hostname() == "" || port < 1 || port > 65535 {
		return nil, errURL
	}

	server := &Server{host: u.Hostname(), dialer: &net.Dialer{}, options: []mail.Option{
		mail.WithTLSPolicy(policy), mail.WithPort(port), mail.WithTimeout(email.SendTimeout), mail.WithoutNoop(), mail.WithoutRset(),
	}}
	if u.Scheme == "smtps" {
		server.dialer = &tls.Dialer{}
		server.options = append(server.options, mail.WithSSL())
	}
	if password, set := u.User.Password(); set {
		// Both refuse to send the password without TLS, except to this machine.
		server.options = append(server.options, mail.WithOpportunisticSMTPAuth(mail.SMTPAuthPlain, mail.SMTPAuthLogin),
			mail.WithUsername(u.User.Username()), mail.WithPassword(password))
	}
	return server, nil
}

// Send returns nil once the server has taken the mail, and email.ErrRefused if it never will.
func (s *Server) Send(ctx context.Context, message email.Message) error {
	msg, err := s.compose(message)
	if err != nil {
		return fmt.Errorf("%w: %w", email.ErrRefused, err)
	}
	// go-mail heeds a context only while dialling, so we close the connection ourselves.
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	dial := mail.WithDialContextFunc(func(dialling context.Context, network, address string) (net.Conn, error) {
		conn, err := s.dialer.DialContext(dialling, network, address)
		if err == nil {
			context.AfterFunc(ctx, func() { _ = conn.Close() })
		}
		return conn, err
	})
	client, err := mail.NewClient(s.host, append([]mail.Option{dial}, s.options...)...)
	if err != nil {
		return err
	}

	err = client.DialAndSendWithContext(ctx, msg)
	if msg.IsDelivered() {
		return nil // a failed goodbye must not cause a second copy
	}
	// A 5xx to our login is not about this mail, and is no SendError.
	if refusal, ok := errors.AsType[*mail.SendError](err); ok && refusal.ErrorCode() >= 500 {
		return fmt.Errorf("%w: %w", email.ErrRefused, refusal)
	}
	return err
}

func (s *Server) compose(message email.Message) (*mail.Msg, error) {
	msg := mail.NewMsg(mail.WithNoDefaultUserAgent())
	msg.FromMailAddress(s.from)
	msg.Subject(message.Subject)
	msg.SetDateWithValue(message.Date)
	// The same on every try, so that a mailbox can drop a second copy.
	msg.SetMessageIDWithValue(message.ID.String() + s.from.Address[strings.LastIndex(s.from.Address, "@"):])
	msg.SetGenHeader("Auto-Submitted", "auto-generated") // asks for no out-of-office reply
	msg.SetBodyString(mail.TypeTextPlain, message.Text)
	msg.AddAlternativeString(mail.TypeTextHTML, message.HTML)
	return msg, msg.To(message.To)
}
