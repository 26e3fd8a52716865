// Package address checks where things are sent. It asks only for what delivery
// needs, since every stricter rule turns some real address away.
package address

import (
	"net/mail"
	"slices"
	"strings"

	"github.com/oncecart/oncecart/internal/platform/fault"
)

// Address is a postal address, in any script.
type Address struct {
	Name       string `json:"name"`
	Line1      string `json:"line1"`
	Line2      string `json:"line2,omitempty"`
	City       string `json:"city"`
	Region     string `json:"region,omitempty"`
	PostalCode string `json:"postal_code,omitempty"`
	Country    string `json:"country"`
	Phone      string `json:"phone,omitempty"`
}

// Check tidies the address, and records its faults under field.
func (a *Address) Check(wrong *fault.Fields, field string) {
	wrong.Required(field+".name", &a.Name, 200)
	wrong.Required(field+".line1", &a.Line1, 200)
	wrong.Optional(field+".line2", &a.Line2, 200)
	wrong.Required(field+".city", &a.City, 200)
	wrong.Optional(field+".region", &a.Region, 100)
	wrong.Optional(field+".postal_code", &a.PostalCode, 20)
	wrong.Optional(field+".phone", &a.Phone, 40)
	CheckCountry(wrong, field+".country", &a.Country)
	if a.PostalCode == "" && slices.Contains(alwaysPostalCode, a.Country) {
		wrong.Add(field+".postal_code", "is required in %s", CountryName(a.Country))
	}
}

// CheckEmail trims an e-mail address, and requires a bare one.
func CheckEmail(wrong *fault.Fields, field string, email *string) {
	before := len(*wrong)
	if wrong.Required(field, email, 254); len(*wrong) > before { // 254: the longest that SMTP carries
		return
	}
	parsed, err := mail.ParseAddress(*email)
	_, domain, _ := strings.Cut(*email, "@")
	if err != nil || parsed.Address != *email || !strings.Contains(domain, ".") {
		wrong.Add(field, "must be an e-mail address such as name@example.com")
	}
}
