package backoffice

import (
	"slices"
	"strconv"

	"github.com/gin-gonic/gin"

	"github.com/oncecart/oncecart/internal/checkout/report"
	"github.com/oncecart/oncecart/internal/once"
)

// The periods on offer, in days.
var periods = []int{7, 30, 90}

const (
	defaultPeriod = 30
	// Of each kind: a glimpse on the overview, and a morning's work on their own page.
	fewConcerns, manyConcerns = 2, 100
)

type layer struct {
	Name   once.Layer
	Catch  string
	Caught int64
}

var layers = []layer{
	{Name: once.IdempotencyKey, Catch: "A request sent again"},
	{Name: once.CheckoutID, Catch: "One checkout under a new key"},
	{Name: once.CartState, Catch: "One cart from two tabs"},
	{Name: once.BusinessKey, Catch: "A reference used before"},
	{Name: once.PaymentRecord, Catch: "An order paid again"},
	{Name: once.StateMachine, Catch: "A step that was already taken"},
	{Name: once.SubmitToken, Catch: "A form sent twice"},
	{Name: once.RepeatWindow, Catch: "The same message within seconds"},
}

type overview struct {
	Periods []int
	Period  int
	Days    []report.Day
	Total   report.Day
	Chart   chart
	ToShip  int64
	Layers  []layer
	Caught  int64
	Needs   needs
}

func (o *office) overview(c *gin.Context) (_ page, err error) {
	v := overview{Periods: periods, Period: defaultPeriod, Layers: slices.Clone(layers)}
	if days, _ := strconv.Atoi(c.Query("days")); slices.Contains(periods, days) {
		v.Period = days
	}
	if v.Days, err = report.Sales(o.read(c), v.Period); err != nil {
		return page{}, err
	}
	for _, day := range v.Days {
		v.Total.Orders += day.Orders
		v.Total.Sales += day.Sales
		v.Total.Refunded += day.Refunded
	}
	v.Chart = newChart(v.Days)
	if v.ToShip, err = report.ToShip(o.read(c)); err != nil {
		return page{}, err
	}

	_ = o.Duplicates.Flush(c.Request.Context()) // on failure the counts wait for the next flush
	caught, err := report.Caught(o.read(c), v.Period)
	if err != nil {
		return page{}, err
	}
	for i, l := range v.Layers {
		v.Layers[i].Caught = caught[l.Name]
		v.Caught += caught[l.Name]
	}
	v.Needs, err = o.needs(c, fewConcerns)
	return page{"overview", v}, err
}

// needs is what waits for a person.
type needs struct {
	Groups   []group
	Concerns []report.Concern
	Total    int64
}

type group struct {
	name, Label string
	Count       int64
}

func (o *office) needs(c *gin.Context, perGroup int) (n needs, err error) {
	n.Groups = []group{
		{name: "unknown", Label: "Unknown payments"}, {name: "dispute", Label: "Disputes"}, {name: "finding", Label: "Findings"},
		{name: "parked", Label: "Parked messages"}, {name: "mail", Label: "Failed mail"},
	}
	n.Concerns, err = report.Concerns(o.read(c), perGroup)
	for i, g := range n.Groups {
		if at := slices.IndexFunc(n.Concerns, func(c report.Concern) bool { return c.Group == g.name }); at >= 0 {
			n.Groups[i].Count = n.Concerns[at].InGroup
			n.Total += n.Concerns[at].InGroup
		}
	}
	return n, err
}

func (o *office) attention(c *gin.Context) (page, error) {
	n, err := o.needs(c, manyConcerns)
	return page{"attention", gin.H{"Needs": n}}, err
}
