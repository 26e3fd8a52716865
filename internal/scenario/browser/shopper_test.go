package browser_test

import (
	"strings"

	"github.com/oncecart/oncecart/internal/dev/browser"
)

// One mug to New York: 2400, 500 for shipping, and 8.875% tax on both.
const (
	mugTotal = 3157
	mugPrice = "$31.57"
)

// shopper is a person at the storefront, on a device of their own.
type shopper struct{ *browser.Page }

func (s shopper) add(sku string) {
	s.Open("/products/" + sku)
	s.Click("form[data-sku] button")
	s.See("#added", "Added to your cart")
}

// readyToPay goes as far as the button, with one of a product and the demo's address.
func (s shopper) readyToPay(sku string) shopper {
	s.add(sku)
	s.Click("#added a[href='/checkout']")
	s.Click("#sample-address")
	s.See("#pay", "Pay $")
	return s
}

func (s shopper) typeAddress(name string) {
	s.Type("#email", "o'x+tag@example.com")
	s.Type("#name", name)
	s.Type("#line1", "1 Example Street")
	s.Type("#city", "Albany")
	s.Select("#region", "NY")
	s.Type("#postal-code", "12207")
}

func (s shopper) payWith(choice string) {
	s.Click("[name=payment][value='" + choice + "']")
	s.Click("#pay")
}

func (s shopper) seeThanks() { s.See("main:not(:has(.notice)) h1", "Thank you for your order") }

func (s shopper) orderID() string { return strings.TrimPrefix(s.Path(), "/orders/") }

func (s shopper) focused() string {
	return browser.Eval[string](s.Page, `() => document.activeElement.id`)
}
