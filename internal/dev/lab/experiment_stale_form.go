package lab

import "fmt"

var staleForm = experiment{
	name: "stale-form", topic: "Races", title: "A lost update from a stale form",
	scene: "Two merchants open the mug's form. One raises the price and saves. " +
		"The other changes only the name, but that form still holds the old price.",
	lesson: "No lock can last while a person thinks. So the form carries the version that it was filled from, " +
		"and the UPDATE names it. A stale form changes no row, and its merchant is told to look again.",
	story: saveTwoForms, naive: naiveRoutes{saveProduct: naiveSave}, check: bothEditsKept,
	guard:  "UPDATE products",
	tables: []string{"products"},
	quotes: []string{"shop/catalog/product.go Update"},
}

func saveTwoForms(s *stage) {
	s.narrate("Both merchants open the form")
	repriced, renamed := openForm(s), openForm(s)
	repriced.price, renamed.name = 2900, "Blue mug"

	s.actor("Merchant 1").send(saveProduct, request{form: repriced})
	second := s.actor("Merchant 2").send(saveProduct, request{form: renamed})
	if second.wasRefused() {
		s.narrate("Merchant 2 reloads the form, and types the name again")
		renamed = openForm(s)
		renamed.name = "Blue mug"
		second.send(saveProduct, request{form: renamed})
	}
}

func openForm(s *stage) (form productForm) {
	must(s.db.QueryRow(s.ctx, `SELECT name, price, version FROM products`).Scan(&form.name, &form.price, &form.version))
	return form
}

func bothEditsKept(s *stage) (held bool, summary string) {
	mug := openForm(s)
	return mug.name == "Blue mug" && mug.price == 2900,
		fmt.Sprintf("The price was raised to $29.00, and %q sells for %s.", mug.name, dollars(mug.price))
}

// One statement, so there is nothing to race.
func naiveSave(r request) string {
	r.exec(`UPDATE products SET name = $1, price = $2 WHERE sku = 'mug'`, r.form.name, r.form.price)
	return "200 OK"
}
