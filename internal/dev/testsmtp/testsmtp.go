// Package testsmtp is a real SMTP server on loopback that keeps what it is sent.
package testsmtp

import (
	"bytes"
	"io"
	"mime"
	"mime/multipart"
	"net"
	"net/mail"
	"slices"
	"sync"
	"testing"

	"github.com/emersion/go-sasl"
	"github.com/emersion/go-smtp"
	"github.com/stretchr/testify/require"
)

// Password is the only one that the server accepts. A login is optional.
const Password = "p@ss/word"

// Mail is a message as a mail program would show it.
type Mail struct {
	Header mail.Header
	// Login and Recipients are from the SMTP dialogue, not the header.
	Login      string
	Recipients []string

	Subject, Text, HTML string
}

// Server is the mail server.
type Server struct {
	// Addr is its host and port.
	Addr string

	mu     sync.Mutex
	mails  []Mail
	answer func(Mail) int
}

// Start runs a server until the test ends.
func Start(t testing.TB) *Server {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	s := &Server{Addr: listener.Addr().String()}
	server := smtp.NewServer(smtp.BackendFunc(func(*smtp.Conn) (smtp.Session, error) { return &session{server: s}, nil }))
	server.AllowInsecureAuth, server.EnableSMTPUTF8 = true, true
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(func() { _, _ = server.Close(), listener.Close() })
	return s
}

// URL is the server as SMTP_URL names it.
func (s *Server) URL() string { return "smtp://" + s.Addr }

// Answer lets code choose the reply to each mail from now on. 250 accepts it.
func (s *Server) Answer(code func(Mail) int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.answer = code
}

// Mails returns every mail that was sent in full, accepted or not.
func (s *Server) Mails() []Mail {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.mails)
}

type session struct {
	server *Server
	mail   Mail
}

func (s *session) AuthMechanisms() []string { return []string{sasl.Plain} }

func (s *session) Auth(string) (sasl.Server, error) {
	return sasl.NewPlainServer(func(_, user, password string) error {
		if password != Password {
			return smtp.ErrAuthFailed
		}
		s.mail.Login = user
		return nil
	}), nil
}

func (s *session) Mail(string, *smtp.MailOptions) error { return nil }
func (s *session) Reset()                               { s.mail = Mail{Login: s.mail.Login} }
func (s *session) Logout() error                        { return nil }

func (s *session) Rcpt(to string, _ *smtp.RcptOptions) error {
	s.mail.Recipients = append(s.mail.Recipients, to)
	return nil
}

func (s *session) Data(r io.Reader) error {
	raw, err := io.ReadAll(r)
	if err == nil {
		err = s.mail.parse(raw)
	}
	if err != nil {
		return err
	}
	s.server.mu.Lock()
	s.server.mails = append(s.server.mails, s.mail)
	answer := s.server.answer
	s.server.mu.Unlock()
	if answer == nil {
		return nil
	}
	return &smtp.SMTPError{Code: answer(s.mail), Message: "as the test wishes"}
}

func (m *Mail) parse(raw []byte) error {
	message, err := mail.ReadMessage(bytes.NewReader(raw))
	if err != nil {
		return err
	}
	m.Header = message.Header
	if m.Subject, err = new(mime.WordDecoder).DecodeHeader(m.Header.Get("Subject")); err != nil {
		return err
	}
	_, parameters, err := mime.ParseMediaType(m.Header.Get("Content-Type"))
	if err != nil {
		return err
	}
	parts := multipart.NewReader(message.Body, parameters["boundary"])
	for _, body := range []*string{&m.Text, &m.HTML} {
		part, err := parts.NextPart()
		if err != nil {
			return err
		}
		content, err := io.ReadAll(part)
		if err != nil {
			return err
		}
		*body = string(bytes.ReplaceAll(content, []byte("\r\n"), []byte("\n")))
	}
	return nil
}
