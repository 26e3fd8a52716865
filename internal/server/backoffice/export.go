package backoffice

import (
	"context"
	"encoding/csv"
	"fmt"
	"strings"
	"time"
	"unicode"

	"github.com/gin-gonic/gin"

	"github.com/oncecart/oncecart/internal/checkout"
	"github.com/oncecart/oncecart/internal/platform/database"
	"github.com/oncecart/oncecart/internal/server/httpkit"
)

// Orders in memory at once. No connection is held between batches, so a slow download costs the shop nothing.
const exportBatch = 1000

var exportHeader = []string{
	"number", "placed_at", "status", "email", "name", "line1", "line2", "city", "region", "postal_code", "country", "phone",
	"items", "shipping_method", "carrier", "tracking_number", "coupon", "currency",
	"subtotal", "discount", "shipping", "tax", "total", "refunded", "reference", "id",
}

// exportOrders streams every order that the list's filter matches.
func (o *office) exportOrders(c *gin.Context) error {
	filter, err := filterOf(c)
	if err != nil {
		return err
	}
	after := func(cursor string) (database.List[checkout.Order], error) {
		ctx, cancel := context.WithTimeout(c.Request.Context(), slowRead)
		defer cancel()
		return checkout.FindOrders(o.shop.DB.Read(ctx), filter, database.Page{Limit: exportBatch, Cursor: cursor})
	}
	batch, err := after("")
	if err != nil {
		return err
	}
	httpkit.AllowTime(c, slowRequest)
	c.Header("Content-Type", "text/csv; charset=utf-8")
	c.Header("Content-Disposition", `attachment; filename="orders-`+time.Now().UTC().Format(time.DateOnly)+`.csv"`)
	_, _ = c.Writer.WriteString("\ufeff") // without it Excel does not read UTF-8

	file, rows := csv.NewWriter(c.Writer), [][]string{exportHeader}
	for {
		for _, one := range batch.Data {
			rows = append(rows, exportRow(one))
		}
		if file.WriteAll(rows) != nil || batch.NextCursor == nil { // a write fails when the merchant has gone
			return nil
		}
		rows = rows[:0]
		if batch, err = after(*batch.NextCursor); err != nil {
			// Break the connection, or half the orders would pass for all of them.
			o.shop.Log.ErrorContext(c.Request.Context(), "an export broke off", "error", err)
			httpkit.AllowTime(c, -time.Second)
			return nil
		}
	}
}

func exportRow(o checkout.Order) []string {
	items := make([]string, len(o.Items))
	for i, line := range o.Items {
		items[i] = fmt.Sprintf("%d × %s", line.Quantity, line.SKU)
	}
	var carrier, tracking string
	for _, parcel := range o.Shipments {
		carrier, tracking = string(parcel.Carrier), string(parcel.TrackingNumber)
	}
	to, amount := o.ShippingAddress, o.Currency.Decimal
	row := []string{
		o.Number, o.CreatedAt.UTC().Format(time.RFC3339), string(o.Status), o.Email,
		to.Name, to.Line1, to.Line2, to.City, to.Region, to.PostalCode, to.Country, to.Phone,
		strings.Join(items, " | "), o.ShippingMethod, carrier, tracking, string(o.CouponCode), string(o.Currency),
		amount(o.Subtotal), amount(o.Discount), amount(o.Shipping), amount(o.Tax), amount(o.Total), amount(o.Refunded),
		string(o.Reference), o.ID.String(),
	}
	for i := range row {
		row[i] = inert(row[i])
	}
	return row
}

// inert keeps a spreadsheet from running what a shopper typed, by putting an
// apostrophe before a formula's sign. That goes for one after a semicolon too,
// where a spreadsheet in much of Europe starts a new cell.
func inert(cell string) string {
	parts := strings.Split(cell, ";")
	for i, part := range parts {
		start := strings.TrimLeftFunc(part, func(r rune) bool { return unicode.IsSpace(r) || r == '"' })
		if strings.IndexAny(start, "=+-@＝＋－＠") == 0 {
			parts[i] = "'" + part
		}
	}
	return strings.Join(parts, ";")
}
