package testkit

import (
	"net/http"

	"github.com/stretchr/testify/require"

	"github.com/oncecart/oncecart/internal/platform/database"
	"github.com/oncecart/oncecart/internal/shop/catalog"
)

// AddProduct adds a tracked product.
func (s *Shop) AddProduct(sku string, price, stock int64) {
	s.T.Helper()
	s.Admin.Put("/v1/admin/products/"+sku, JSON{"name": "A " + sku, "price": price, "stock": stock}).Require(http.StatusCreated)
}

// SetPrice changes a product's price.
func (s *Shop) SetPrice(sku string, price int64) {
	s.T.Helper()
	path := "/v1/admin/products/" + sku
	current := s.Admin.Get(path).Require(http.StatusOK)
	s.Admin.Put(path, JSON{"name": "A " + sku, "price": price}, "If-Match", current.Header.Get("ETag")).Require(http.StatusOK)
}

// Available returns how many of a tracked product are left.
func (s *Shop) Available(sku string) int {
	s.T.Helper()
	product := Decode[catalog.Product](s.Admin.Get("/v1/admin/products/"+sku), http.StatusOK)
	require.NotNil(s.T, product.Available)
	return int(*product.Available)
}

// RunJob runs a job to its end.
func (s *Shop) RunJob(name string) {
	s.T.Helper()
	s.Admin.Do(http.MethodPost, "/v1/admin/jobs/"+name+"/run", nil).Require(http.StatusOK)
}

// Exec runs a statement behind the shop's back, to age a row or to damage it.
func (s *Shop) Exec(sql string, args ...any) {
	s.T.Helper()
	require.NoError(s.T, s.DB.InTx(s.T.Context(), func(tx database.Tx) error { return tx.Exec(sql, args...).Error }))
}

// Count counts rows, as in Count("orders WHERE status = $1", "PAID").
func (s *Shop) Count(from string, args ...any) int {
	s.T.Helper()
	count, err := database.One[int](s.DB.Read(s.T.Context()), "SELECT count(*) FROM "+from, args...)
	require.NoError(s.T, err)
	return count
}
