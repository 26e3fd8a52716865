DROP TABLE tax_rates, shipping_methods, stock_adjustments, stock, products, shop;
