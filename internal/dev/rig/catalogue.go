package rig

import (
	"context"
	"fmt"
	"net/http"
)

// FirstSKU is the number in the first product's SKU. Counting from here, all have three digits.
const FirstSKU = 100

// SKU names product i.
func SKU(i int) string { return fmt.Sprint("item-", FirstSKU+i) }

// Cart is a cart that is ready to order, with tax and shipping to pay.
func Cart(email string, items ...Object) Object {
	return Object{
		"items": items, "email": email, "shipping_method": "standard",
		"shipping_address": Object{
			"name": "Test Shopper", "line1": "1 Main Street", "city": "Albany", "region": "NY", "postal_code": "12207", "country": "US",
		},
	}
}

// Stock gives an empty shop a shipping method, a tax rate, and a tracked product for each count in units.
func Stock(ctx context.Context, shop *Process, units []int64) error {
	puts := map[string]Object{
		"shipping-methods/standard": {"name": "Standard", "price": 499},
		"tax-rates/US-NY":           {"rate_percent": "8.875"},
	}
	for i, stock := range units {
		puts["products/"+SKU(i)] = Object{"name": fmt.Sprint("Item ", i), "price": 999 + 37*(i%100), "stock": stock}
	}
	return Put(ctx, shop, puts)
}

// Put sends each body to its admin route.
func Put(ctx context.Context, shop *Process, bodies map[string]Object) error {
	for route, body := range bodies {
		err := Call(ctx, Request{Method: http.MethodPut, URL: shop.URL() + "/v1/admin/" + route, Token: AdminKey, Body: body}, nil)
		if err != nil {
			return err
		}
	}
	return nil
}
