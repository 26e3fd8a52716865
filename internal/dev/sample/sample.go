// Package sample fills an empty database with a small shop to try things on.
package sample

import (
	"context"

	"github.com/oncecart/oncecart/internal/platform/database"
	"github.com/oncecart/oncecart/internal/platform/money"
	"github.com/oncecart/oncecart/internal/shop/catalog"
	"github.com/oncecart/oncecart/internal/shop/coupon"
	"github.com/oncecart/oncecart/internal/shop/inventory"
)

// Amounts are minor units of whatever the currency is: 2400 is as fair a price in yen as in cents.
var (
	shippingMethods = []catalog.ShippingMethod{
		{Code: "standard", Name: "Standard, 3 to 5 days", Price: 500, FreeFrom: new(int64(7500)), Countries: []string{"US", "CA"}},
		{Code: "express", Name: "Express, next day", Price: 1500, Countries: []string{"US"}},
		{Code: "worldwide", Name: "Worldwide courier", Price: 1900},
	}
	taxRates = []catalog.TaxRate{
		{Zone: "US-NY", RatePercent: "8.875"},
		{Zone: "US-CA", RatePercent: "7.25"},
		{Zone: "CA-ON", RatePercent: "13"},
		{Zone: "DE", RatePercent: "19"},
		{Zone: "GB", RatePercent: "20"},
	}
	coupons = []coupon.Coupon{
		{Code: "WELCOME10", Terms: coupon.Terms{PercentOff: new(int64(10))}},
		{Code: "FIVEOFF", Terms: coupon.Terms{AmountOff: new(int64(500)), OncePerCustomer: true}},
		{Code: "ONLYONE", Terms: coupon.Terms{PercentOff: new(int64(50)), MaxUses: new(int64(1))}},
	}
)

// Seed adds the sample shop, all of it or nothing. It leaves alone a database that
// has any product, shipping method, tax rate or coupon, so it never undoes an edit.
func Seed(ctx context.Context, db *database.DB, currency money.Currency) error {
	return db.InTx(ctx, func(tx database.Tx) error {
		if err := catalog.UseCurrency(tx, currency); err != nil {
			return err
		}
		// A second seeder waits here, and its next statement sees what the first added.
		if err := tx.Exec(`SELECT FROM shop FOR NO KEY UPDATE`).Error; err != nil {
			return err
		}
		inUse, err := database.One[bool](tx.DB, `
			SELECT EXISTS (SELECT FROM products) OR EXISTS (SELECT FROM shipping_methods)
				OR EXISTS (SELECT FROM tax_rates) OR EXISTS (SELECT FROM coupons)`)
		if err != nil || inUse {
			return err
		}
		return addShop(tx)
	})
}

func addShop(tx database.Tx) error {
	for _, p := range products {
		if err := addProduct(tx, p); err != nil {
			return err
		}
	}
	for _, method := range shippingMethods {
		method.Active = true
		if _, err := catalog.PutShippingMethod(tx, method); err != nil {
			return err
		}
	}
	for _, rate := range taxRates {
		if _, err := catalog.PutTaxRate(tx, rate); err != nil {
			return err
		}
	}
	for _, c := range coupons {
		if _, err := coupon.Put(tx, c.Code, c.Terms); err != nil {
			return err
		}
	}
	return nil
}

func addProduct(tx database.Tx, p product) error {
	id := database.NewID()
	_, err := catalog.Create(tx, id, p.sku, catalog.Details{
		Name:        p.name,
		Description: p.description,
		ImageURL:    "/static/samples/" + p.sku + ".svg",
		Price:       p.price,
		Active:      true,
	})
	if err != nil || p.stock == untracked {
		return err
	}
	if err := inventory.Track(tx, id); err != nil {
		return err
	}
	_, err = inventory.Adjust(tx, id, p.stock, "Sample stock")
	return err
}
