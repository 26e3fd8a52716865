package sheet

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/currency"
	"golang.org/x/text/width"

	"github.com/oncecart/oncecart/internal/platform/money"
)

// numbers reads prices and counts in the style of one file.
//
// Most spellings explain themselves: 12,5 and 1.234,50 have a decimal comma.
// Only a lone mark before three digits does not, and there the file's other
// prices decide. A wrong guess would be a factor of a thousand.
type numbers struct {
	currency money.Currency
	signs    []string
	marks    string // the decimal marks that the file's prices plainly use
}

func newNumbers(shop money.Currency, drafts []*draft) numbers {
	n := numbers{currency: shop, signs: signsOf(shop)}
	for _, d := range drafts {
		digits, _ := cutSign(d.price)
		if mark := decimalMark(digits); !undecided.MatchString(digits) && !strings.Contains(n.marks, mark) {
			n.marks += mark
		}
	}
	return n
}

// ParsePrice reads one amount in major units, as a person types it.
func ParsePrice(shop money.Currency, text string) (int64, error) {
	return newNumbers(shop, nil).price(text)
}

// signsOf lists how a currency is written beside an amount, in lower case.
func signsOf(shop money.Currency) []string {
	code := strings.ToLower(string(shop))
	unit, err := currency.ParseISO(code)
	if err != nil {
		return []string{code} // newer than the table of signs
	}
	narrow := titleKey(fmt.Sprint(currency.NarrowSymbol(unit)))
	return []string{code, narrow, titleKey(fmt.Sprint(currency.Symbol(unit))), code[:2] + narrow, narrow + code, code + narrow}
}

func (n numbers) price(cell string) (int64, error) {
	if cell == "" {
		return 0, errors.New("is required")
	}
	digits, sign := cutSign(cell)
	if digits == "" {
		return 0, fmt.Errorf("%s is not a number", quote(cell))
	}
	if strings.ContainsAny(sign, "-−–(") {
		return 0, fmt.Errorf("%s is negative", quote(cell))
	}
	if sign = strings.Map(signLetter, sign); sign != "" && !slices.Contains(n.signs, sign) {
		return 0, fmt.Errorf("%s is not an amount in %s, the shop's currency", quote(cell), n.currency)
	}
	price, err := n.scaled(digits, n.currency.Digits())
	if err == nil && price > money.Max {
		err = fmt.Errorf("is above the highest price, %s", n.currency.Decimal(money.Max))
	}
	if err != nil {
		return 0, fmt.Errorf("%s %w", quote(cell), err)
	}
	return price, nil
}

func signLetter(r rune) rune {
	if unicode.IsSpace(r) || r == '.' || r == '+' {
		return -1
	}
	return unicode.ToLower(r)
}

func (n numbers) count(cell string) (int64, error) {
	digits, negative := strings.CutPrefix(strings.TrimLeft(width.Fold.String(cell), "'+"), "-")
	count, err := n.scaled(digits, 0)
	if err != nil {
		return 0, fmt.Errorf("%s %w", quote(cell), err)
	}
	if negative {
		count = -count
	}
	return count, nil
}

// cutSign parts "€ 1.234,50" into its number and whatever stands around it.
func cutSign(cell string) (digits, sign string) {
	cell = strings.TrimPrefix(width.Fold.String(cell), "'")
	first, last := strings.IndexFunc(cell, isDigit), strings.LastIndexFunc(cell, isDigit)
	if first < 0 {
		return "", cell
	}
	switch before := cell[:first]; {
	case abbreviation.MatchString(before) && decimalMark(cell[first:last+1]) == "":
		return "", cell // kr.99 could be 99 or 0.99
	case !abbreviation.MatchString(before) && strings.TrimRight(before, ".,") != before:
		first-- // $.99
	}
	after := strings.TrimPrefix(strings.TrimPrefix(cell[last+1:], ",-"), ".-") // 12,- is a round price
	return cell[first : last+1], cell[:first] + after
}

func isDigit(r rune) bool  { return r >= '0' && r <= '9' }
func notDigit(r rune) bool { return !isDigit(r) }

var (
	undecided = regexp.MustCompile(`^[1-9]\d{0,2}[.,]\d{3}$`)
	// Groups of three, or of two and a last three as in India.
	grouped      = regexp.MustCompile(`^[1-9]\d{0,2}([.,'’ \x{a0}\x{202f}\x{2009}]\d{2,3})*[.,'’ \x{a0}\x{202f}\x{2009}]\d{3}$`)
	abbreviation = regexp.MustCompile(`\pL[.,]$`)
	noise        = regexp.MustCompile(`^(0{6}|9{6})\d*$`)
)

// decimalMark is the last point or comma, unless it repeats and so parts thousands.
func decimalMark(digits string) string {
	if at := strings.LastIndexAny(digits, ".,"); at >= 0 && strings.Count(digits, digits[at:at+1]) == 1 {
		return digits[at : at+1]
	}
	return ""
}

// scaled returns a number times ten to the power of decimals, exactly.
func (n numbers) scaled(digits string, decimals int) (int64, error) {
	if rounded.MatchString(digits) {
		return 0, errors.New("is in scientific notation, which may have lost digits: format the column as plain numbers")
	}
	whole, fraction := digits, ""
	mark := decimalMark(digits)
	if undecided.MatchString(digits) && n.marks != mark {
		if len(n.marks) > 1 || (n.marks == "" && decimals > 0) {
			plain := strings.Replace(digits, mark, "", 1)
			return 0, fmt.Errorf("is ambiguous, as %q could part thousands or decimals: write %s, or give it at most %d decimals", mark, plain, decimals)
		}
		mark = ""
	}
	if mark != "" {
		whole, fraction, _ = strings.Cut(digits, mark)
	}
	if strings.ContainsFunc(whole, notDigit) && grouped.MatchString(whole) {
		whole = strings.Join(strings.FieldsFunc(whole, notDigit), "")
	}
	if whole+fraction == "" || strings.ContainsFunc(whole+fraction, notDigit) {
		return 0, errors.New("is not a number")
	}
	return shift(whole, fraction, decimals)
}

func shift(whole, fraction string, decimals int) (int64, error) {
	fraction += strings.Repeat("0", max(0, decimals-len(fraction)))
	// 62 bits leave room to round up.
	value, err := strconv.ParseInt("0"+whole+fraction[:decimals], 10, 62)
	switch rest := fraction[decimals:]; {
	case err != nil:
		return 0, errors.New("is too large")
	case strings.Trim(rest, "0") == "":
		return value, nil
	case noise.MatchString(rest): // 19.989999999999998 is how a float spells 19.99
		if rest[0] == '9' {
			value++
		}
		return value, nil
	case decimals == 0:
		return 0, errors.New("is not a whole number")
	}
	return 0, fmt.Errorf("has more than %d decimals", decimals)
}
