package sheet

var plainFormat = format{
	name: "plain",
	titles: map[column][]string{
		colSKU:         {"sku"},
		colName:        {"name", "product name", "title"},
		colPrice:       {"price", "unit price"},
		colStock:       {"stock", "quantity", "qty"},
		colDescription: {"description"},
		colImage:       {"image_url", "image"},
		colActive:      {"active"},
	},
	// Stock too: were it optional, a misspelt title would let everything oversell.
	required: []column{colSKU, colName, colPrice, colStock},
	start:    func(r *reader) rows { return plainRows{r} },
}

// plainRows reads a product from each row, with its text as it stands.
type plainRows struct{ *reader }

func (p plainRows) add(row row) {
	p.drafts = append(p.drafts, &draft{
		Product: Product{
			Row:         row.number,
			SKU:         row.sku(),
			Name:        row.get(colName),
			Description: row.given(row.get(colDescription), colDescription),
			ImageURL:    row.given(row.get(colImage), colImage),
			Active:      p.yes(row, colActive),
		},
		price:       row.get(colPrice),
		priceColumn: colPrice,
		stock:       row.get(colStock),
	})
}

func (plainRows) finish() {}
