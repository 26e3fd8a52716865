package pricing

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// Rate is a tax rate in parts per million: 8.875% is 88,750.
type Rate int64

const (
	wholeRate  = 1_000_000
	onePercent = wholeRate / 100
)

var (
	percentPattern = regexp.MustCompile(`^(\d{1,3})(?:\.(\d{1,4}))?$`)
	errBadRate     = errors.New(`must be a percentage from 0 to 100 with at most four decimals, such as "8.875"`)
)

// ParseRate reads a percentage such as "8.875".
func ParseRate(percent string) (Rate, error) {
	digits := percentPattern.FindStringSubmatch(strings.TrimSpace(percent))
	if digits == nil {
		return 0, errBadRate
	}
	rate, err := strconv.ParseInt(digits[1]+(digits[2] + "0000")[:4], 10, 64)
	if err != nil || rate > wholeRate {
		return 0, errBadRate
	}
	return Rate(rate), nil
}

// String writes the rate as a percentage, without trailing zeros.
func (r Rate) String() string {
	return strings.TrimSuffix(strings.TrimRight(fmt.Sprintf("%d.%04d", r/onePercent, r%onePercent), "0"), ".")
}
