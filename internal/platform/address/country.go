package address

import (
	"slices"
	"strings"

	"golang.org/x/text/language"
	"golang.org/x/text/language/display"

	"github.com/oncecart/oncecart/internal/platform/fault"
)

// ISO 3166-1, and XK for Kosovo. x/text would also accept withdrawn and reserved codes.
var countryCodes = strings.Fields(`
	AD AE AF AG AI AL AM AO AQ AR AS AT AU AW AX AZ BA BB BD BE BF BG BH BI BJ BL BM BN BO BQ BR BS BT BV BW BY BZ
	CA CC CD CF CG CH CI CK CL CM CN CO CR CU CV CW CX CY CZ DE DJ DK DM DO DZ EC EE EG EH ER ES ET FI FJ FK FM FO
	FR GA GB GD GE GF GG GH GI GL GM GN GP GQ GR GS GT GU GW GY HK HM HN HR HT HU ID IE IL IM IN IO IQ IR IS IT JE
	JM JO JP KE KG KH KI KM KN KP KR KW KY KZ LA LB LC LI LK LR LS LT LU LV LY MA MC MD ME MF MG MH MK ML MM MN MO
	MP MQ MR MS MT MU MV MW MX MY MZ NA NC NE NF NG NI NL NO NP NR NU NZ OM PA PE PF PG PH PK PL PM PN PR PS PT PW
	PY QA RE RO RS RU RW SA SB SC SD SE SG SH SI SJ SK SL SM SN SO SR SS ST SV SX SY SZ TC TD TF TG TH TJ TK TL TM
	TN TO TR TT TV TW TZ UA UG UM US UY UZ VA VC VE VG VI VN VU WF WS XK YE YT ZA ZM ZW`)

// Countries where every address has a postal code. When in doubt one is left
// out: a missing code delays a parcel, but a wrong rule loses the sale.
var alwaysPostalCode = strings.Fields(`
	AT AU BE BR CA CH CN CZ DE DK EE ES FI FR GB GR HU IN IT JP KR LI LT LU LV MX MY NL NO NZ PL PR PT RO RU SE SG
	SK TR TW UA US ZA`)

// Country is one choice in an address form.
type Country struct {
	Code, Name      string
	NeedsPostalCode bool
}

// Countries lists every country, by English name.
func Countries() []Country {
	countries := make([]Country, len(countryCodes))
	for i, code := range countryCodes {
		countries[i] = Country{code, CountryName(code), slices.Contains(alwaysPostalCode, code)}
	}
	slices.SortFunc(countries, func(a, b Country) int { return strings.Compare(a.Name, b.Name) })
	return countries
}

// CountryName returns the English name for a code that CheckCountry accepted.
func CountryName(code string) string {
	region, err := language.ParseRegion(code)
	if err != nil {
		return code
	}
	return display.English.Regions().Name(region)
}

// CheckCountry turns a country code to upper case, and requires a known one.
func CheckCountry(wrong *fault.Fields, field string, code *string) {
	*code = strings.ToUpper(strings.TrimSpace(*code))
	if _, known := slices.BinarySearch(countryCodes, *code); !known {
		wrong.Add(field, "must be a two-letter country code such as US, GB or DE")
	}
}
