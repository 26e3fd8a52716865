package checkout

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/oncecart/oncecart/internal/platform/address"
	"github.com/oncecart/oncecart/internal/shop/email"
	"github.com/oncecart/oncecart/internal/shop/order"
	"github.com/oncecart/oncecart/internal/shop/payment"
)

// Compose writes a mail from its order. It uses only what never changes, so
// every try says the same.
func (s *Service) Compose(ctx context.Context, e email.Email) (email.Message, error) {
	o, err := GetOrder(s.DB.Read(ctx), e.OrderID)
	if err != nil {
		return email.Message{}, err
	}
	refund := slices.IndexFunc(o.Refunds, func(r payment.Refund) bool { return e.RefundID != nil && r.ID == *e.RefundID })

	var letter email.Letter
	switch {
	case e.Kind == email.Receipt:
		letter = receiptLetter(o)
	case e.Kind == email.Shipped && len(o.Shipments) > 0:
		letter = shippedLetter(o)
	case e.Kind == email.Refund && refund >= 0:
		letter = refundLetter(o, o.Refunds[refund])
	default:
		return email.Message{}, fmt.Errorf("%w: the order has nothing for a %s mail to tell of", email.ErrRefused, e.Kind)
	}
	letter.Letterhead, letter.Link = s.Letterhead, s.OrderLink(o.ID)
	return letter.Render(e)
}

func receiptLetter(o Order) email.Letter {
	letter := email.Letter{
		Subject: "Your receipt for order #" + o.Number,
		Heading: "Thank you for your order",
		Intro:   fmt.Sprintf("This is your receipt for order #%s, placed on %s.", o.Number, o.CreatedAt.Format("2 January 2006")),
		Notes:   []email.Note{deliveryNote(o.ShippingAddress)},
	}
	for _, line := range o.Items {
		letter.Items = append(letter.Items, o.itemRow(line.SKU, line.Quantity, o.Currency.Format(line.Quantity*line.UnitPrice)))
	}
	sum := func(label string, amount int64) {
		letter.Sums = append(letter.Sums, email.Row{Label: label, Amount: o.Currency.Format(amount)})
	}
	sum("Subtotal", o.Subtotal)
	if o.Discount > 0 {
		sum("Discount ("+string(o.CouponCode)+")", -o.Discount)
	}
	sum("Shipping", o.Shipping)
	switch {
	case o.Tax > 0 && o.PricesIncludeTax:
		sum("Tax, included above", o.Tax)
	case o.Tax > 0:
		sum("Tax", o.Tax)
	}
	sum("Total paid", o.Total)
	return letter
}

func shippedLetter(o Order) email.Letter {
	parcel := o.Shipments[0]
	letter := email.Letter{
		Subject: "Order #" + o.Number + " is on its way",
		Heading: "Your order is on its way",
		Intro:   fmt.Sprintf("%s, we have sent order #%s.", o.ShippingAddress.Name, o.Number),
		Notes:   []email.Note{deliveryNote(o.ShippingAddress)},
	}
	for _, item := range parcel.Items {
		letter.Items = append(letter.Items, o.itemRow(item.SKU, item.Quantity, ""))
	}
	if cmp.Or(parcel.Carrier, parcel.TrackingNumber) != "" {
		letter.Notes = append(letter.Notes,
			email.Note{Title: "Tracking", Lines: []string{string(parcel.Carrier), string(parcel.TrackingNumber)}})
	}
	return letter
}

func refundLetter(o Order, r payment.Refund) email.Letter {
	amount, where := o.Currency.Format(r.Amount), "It goes back the way you paid. A card can take some days to show it."
	if r.Destination == payment.ToWallet {
		where = "It is in your wallet as store credit."
	}
	letter := email.Letter{
		Subject: "Your refund for order #" + o.Number,
		Heading: "We have refunded " + amount,
		Intro:   fmt.Sprintf("This refund is for order #%s. %s", o.Number, where),
		Sums:    []email.Row{{Label: "Refunded", Amount: amount}},
	}
	for _, item := range r.Items {
		letter.Items = append(letter.Items, o.itemRow(item.SKU, item.Quantity, o.Currency.Format(item.Amount)))
	}
	return letter
}

func (o Order) itemRow(sku string, quantity int64, amount string) email.Row {
	name := sku
	if i := slices.IndexFunc(o.Items, func(line order.Line) bool { return line.SKU == sku }); i >= 0 {
		name = o.Items[i].Name
	}
	return email.Row{Label: fmt.Sprintf("%d × %s", quantity, name), Amount: amount}
}

func deliveryNote(a address.Address) email.Note {
	return email.Note{Title: "Delivery to", Lines: []string{
		a.Name, a.Line1, a.Line2, a.City + " " + a.Region + " " + a.PostalCode, address.CountryName(a.Country),
	}}
}
