package sample

// product is one row of the sample catalogue. Its picture is named after its SKU.
type product struct {
	sku, name    string
	price, stock int64
	description  string
}

// untracked is the stock of what is made to order.
const untracked = -1

var products = []product{
	{"mug", "Stoneware mug", 2400, 500,
		"Dipped in a terracotta glaze, with a handle that takes three fingers. Holds 350 ml, and is safe in the dishwasher."},
	{"kettle", "Gooseneck kettle", 6800, 120,
		"A slow, exact pour for filter coffee. Matte steel with a beech handle, for gas and induction. Holds one litre."},
	{"coffee", "Sunrise coffee beans", 1650, untracked,
		"A medium roast that tastes of apricot and cocoa. 250 g of whole beans, roasted to order."},
	{"notebook", "Clothbound notebook", 1800, 400,
		"192 dotted pages that lie flat and take fountain pen ink. A5, with a ribbon, a band and a pencil."},
	{"lamp", "Dome desk lamp", 12900, 60,
		"An enamelled shade on a brass stem, with a pull chain. It casts a warm pool of light, and no glare."},
	{"tote", "Canvas tote", 3600, 250,
		"Heavy cotton canvas, a waxed base and riveted leather handles. Carries a laptop or the week's vegetables."},
	{"planter", "Zigzag planter", 3200, 150,
		"White ceramic with a painted band, 16 cm across. It has a drainage hole, and comes with a young rubber plant."},
	{"radio", "Walnut radio", 14900, 3,
		"FM and Bluetooth in a solid walnut case, with two brass dials and nothing else to learn. The last of its run."},
	{"candle", "Cedar candle", 2200, 300,
		"Cedar, fir and a little smoke, in an amber jar worth keeping. Soy wax, for about 45 hours."},
	{"beanie", "Merino beanie", 2900, 200,
		"A ribbed knit in mustard merino, with a deep cuff and a generous bobble. One size."},
	{"bottle", "Insulated bottle", 3400, 300,
		"Double-walled steel with a bamboo cap. Keeps 600 ml cold for a day, or hot until the afternoon."},
	{"clock", "Twin-bell alarm clock", 4200, 90,
		"Silent all night, and then not at all. Brass bells, a sweeping second hand and one AA battery."},
}
