package catalog

import "github.com/oncecart/oncecart/internal/platform/database"

// Many products in one statement, for an import. Rows travel as one JSON array.

// Match is the product that the SKU at some index of a list belongs to.
type Match struct {
	Index int
	Product
}

// FindAll returns the products that have one of the SKUs, and if asked keeps other
// edits out until tx ends. Carts and orders only point at a product, which this
// kind of lock allows, so they do not wait.
func FindAll(tx database.Tx, skus []string, lock bool) ([]Match, error) {
	find := `
		SELECT position - 1 AS index, products.*, (SELECT available FROM stock WHERE product_id = id)
		FROM unnest($1::text[]) WITH ORDINALITY AS wanted (sku, position)
		JOIN products ON lower(products.sku) = lower(wanted.sku)`
	if lock {
		find += ` FOR NO KEY UPDATE OF products`
	}
	return database.All[Match](tx.DB, find, skus)
}

// CreateAll adds the products whose SKUs are free, and counts them.
func CreateAll(tx database.Tx, products []Product) (created int64, err error) {
	return tx.Count(`
		INSERT INTO products (id, sku, name, description, image_url, price, active)
		SELECT id, sku, name, description, image_url, price, active
		FROM json_populate_recordset(NULL::products, $1) ON CONFLICT DO NOTHING`, products)
}

// UpdateAll replaces the details of products that FindAll has locked.
func UpdateAll(tx database.Tx, products []Product) error {
	return tx.Exec(`
		UPDATE products
		SET name = new.name, description = new.description, image_url = new.image_url,
			price = new.price, active = new.active, version = products.version + 1
		FROM json_populate_recordset(NULL::products, $1) AS new WHERE products.id = new.id`, products).Error
}
