package backoffice

import (
	"fmt"

	"github.com/oncecart/oncecart/internal/checkout/report"
)

const (
	gridLines = 4
	// The share of a day's width that its bar fills.
	barShare = 0.7
)

// chart is a bar a day. It is laid out in percentages, so the SVG fills any
// width while its text keeps its size.
type chart struct {
	Bars  []bar
	Lines []gridLine
}

type bar struct {
	report.Day
	X, Y, Width, Height percent
}

type gridLine struct {
	Y      percent
	Amount int64
}

type percent float64

func (p percent) String() string { return fmt.Sprintf("%.2f%%", float64(p)) }

func newChart(days []report.Day) (c chart) {
	var best int64
	for _, day := range days {
		best = max(best, day.Sales)
	}
	step := roundStep(best)
	for i := range int64(gridLines + 1) {
		c.Lines = append(c.Lines, gridLine{Y: 100 - percent(i)*100/gridLines, Amount: i * step})
	}
	slot := 100 / percent(len(days))
	for i, day := range days {
		height := 100 * percent(day.Sales) / percent(step*gridLines)
		c.Bars = append(c.Bars, bar{Day: day, X: slot * (percent(i) + (1-barShare)/2), Y: 100 - height, Width: slot * barShare, Height: height})
	}
	return c
}

// roundStep is the smallest round distance between grid lines that fits best under the top one.
func roundStep(best int64) int64 {
	for unit := int64(100); ; unit *= 10 {
		for _, multiple := range []int64{1, 2, 3, 5} {
			if unit*multiple*gridLines >= best {
				return unit * multiple
			}
		}
	}
}
