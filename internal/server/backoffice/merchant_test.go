package backoffice_test

import (
	"io"
	"maps"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/net/html"

	"github.com/oncecart/oncecart/internal/dev/browser"
	"github.com/oncecart/oncecart/internal/dev/testdb"
	"github.com/oncecart/oncecart/internal/dev/testkit"
)

func TestMain(m *testing.M) {
	defer browser.Stop()
	testdb.Main(m)
}

// merchant is a browser without scripts.
type merchant struct {
	t      *testing.T
	base   string
	client *http.Client
}

func stranger(t *testing.T, instance *testkit.Instance) merchant {
	t.Helper()
	jar, err := cookiejar.New(nil)
	require.NoError(t, err)
	return merchant{t, instance.URL, &http.Client{Jar: jar}}
}

func signedIn(shop *testkit.Shop) merchant {
	shop.T.Helper()
	m := stranger(shop.T, shop.Instances[0])
	require.Equal(shop.T, http.StatusOK, m.tryKey(testkit.AdminKey).status)
	return m
}

func (m merchant) tryKey(key string) sight {
	return form{m, "/admin/sign-in", url.Values{}}.send("key", key)
}

// on keeps the cookies, which do not tell ports apart.
func (m merchant) on(instance *testkit.Instance) merchant {
	m.base = instance.URL
	return m
}

func (m merchant) open(path string) sight { return m.do(http.MethodGet, path, "") }

// do follows redirects. Headers come as name, value, name, value.
func (m merchant) do(method, path, body string, headers ...string) sight {
	m.t.Helper()
	request, err := http.NewRequest(method, m.base+path, strings.NewReader(body))
	require.NoError(m.t, err)
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response, err := m.client.Do(request)
	require.NoError(m.t, err)
	defer response.Body.Close()
	source, err := io.ReadAll(response.Body)
	require.NoError(m.t, err)
	root, err := html.Parse(strings.NewReader(string(source)))
	require.NoError(m.t, err)
	return sight{m, response.StatusCode, response, string(source), root}
}

// sight is a page as it arrived.
type sight struct {
	by       merchant
	status   int
	response *http.Response
	source   string
	root     *html.Node
}

func (s sight) find(name, value string) *html.Node {
	s.by.t.Helper()
	for node := range s.root.Descendants() {
		if found, _ := attribute(node, name); found == value {
			return node
		}
	}
	require.FailNow(s.by.t, "nothing has "+name+"="+value, "%d %s", s.status, textOf(s.root))
	return nil
}

func (s sight) text(id string) string {
	s.by.t.Helper()
	return strings.Join(strings.Fields(textOf(s.find("id", id))), " ")
}

// form returns the form that posts to action, filled in as the page has it.
func (s sight) form(action string) form {
	s.by.t.Helper()
	values := url.Values{}
	for node := range s.find("action", action).Descendants() {
		name, named := attribute(node, "name")
		value, _ := attribute(node, "value")
		kind, _ := attribute(node, "type")
		_, checked := attribute(node, "checked")
		switch {
		case !named, (kind == "checkbox" || kind == "radio") && !checked:
		case kind == "checkbox":
			values.Set(name, "on")
		case node.Data == "textarea":
			values.Set(name, strings.ReplaceAll(textOf(node), "\n", "\r\n"))
		default:
			values.Set(name, value)
		}
	}
	return form{s.by, action, values}
}

type form struct {
	by     merchant
	action string
	values url.Values
}

// fill opens a page, and returns the form on it that posts to the page's path plus suffix.
func (m merchant) fill(path, suffix string) form {
	m.t.Helper()
	return m.open(path).form(path + suffix)
}

// send types into some fields, given as name, value, name, value, and submits.
func (f form) send(typed ...string) sight {
	f.by.t.Helper()
	values := maps.Clone(f.values)
	for i := 0; i < len(typed); i += 2 {
		values.Set(typed[i], typed[i+1])
	}
	return f.by.do(http.MethodPost, f.action, values.Encode())
}

func attribute(node *html.Node, name string) (value string, present bool) {
	for _, a := range node.Attr {
		if a.Key == name {
			return a.Val, true
		}
	}
	return "", false
}

func textOf(node *html.Node) string {
	var text strings.Builder
	for child := range node.Descendants() {
		if child.Type == html.TextNode {
			text.WriteString(child.Data)
		}
	}
	return text.String()
}

func paidOrder(shop *testkit.Shop, mugs int) (paid testkit.Order, page string) {
	shop.T.Helper()
	paid = shop.NewCustomer().CartWith("mug", mugs).PlaceOrder()
	paid.Pay(testkit.Visa)
	return paid, "/admin/orders/" + paid.ID.String()
}
