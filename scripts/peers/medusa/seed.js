// Fills a new Medusa database with the benchmark's shop.
const { writeFileSync } = require("node:fs");
const workflows = require("@medusajs/medusa/core-flows");

/** @param {import("@medusajs/framework/types").ExecArgs} args */
exports.default = async function seed({ container }) {
  const service = (name) => container.resolve(name);
  const perform = async (workflow, input) => (await workflow(container).run({ input })).result;
  const link = (definition) => service("link").create(definition);

  const { id: channel } = await service("sales_channel").createSalesChannels({ name: "Web" });
  const { id: warehouse } = await service("stock_location").createStockLocations({ name: "Warehouse" });
  const apiKey = await service("api_key").createApiKeys({ title: "Web", type: "publishable", created_by: "seed" });
  await perform(workflows.linkSalesChannelsToApiKeyWorkflow, { id: apiKey.id, add: [channel] });
  await perform(workflows.linkSalesChannelsToStockLocationWorkflow, { id: warehouse, add: [channel] });

  const us = {
    name: "United States",
    countries: ["us"],
    currency_code: "usd",
    payment_providers: ["pp_system_default"],
  };
  const [region] = await perform(workflows.createRegionsWorkflow, { regions: [us] });
  const salesTax = { code: "sales", name: "Sales tax", rate: 10 };
  await service("tax").createTaxRegions({ provider_id: "tp_system", country_code: "us", default_tax_rate: salesTax });

  const { id: shipping_profile_id } = await service("fulfillment").createShippingProfiles({
    type: "default",
    name: "All",
  });
  const zone = { name: "United States", geo_zones: [{ country_code: "us", type: "country" }] };
  const delivery = await service("fulfillment").createFulfillmentSets({
    type: "shipping",
    name: "Post",
    service_zones: [zone],
  });
  const stock_location = { stock_location_id: warehouse };
  await link({ stock_location, fulfillment: { fulfillment_set_id: delivery.id } });
  await link({ stock_location, fulfillment: { fulfillment_provider_id: "manual_manual" } });
  const [shipping] = await perform(workflows.createShippingOptionsWorkflow, [
    {
      name: "Standard",
      type: { code: "standard", label: "Standard" },
      provider_id: "manual_manual",
      shipping_profile_id,
      service_zone_id: delivery.service_zones[0].id,
      price_type: "flat",
      prices: [{ amount: 5, currency_code: "usd" }],
    },
  ]);

  const product = (sku) => ({
    title: sku,
    status: "published",
    sales_channels: [{ id: channel }],
    shipping_profile_id,
    options: [{ title: "Size", values: ["One"] }],
    variants: [
      {
        sku,
        title: sku,
        options: { Size: "One" },
        manage_inventory: true,
        prices: [{ amount: 25, currency_code: "usd" }],
      },
    ],
  });
  const created = await perform(workflows.createProductsWorkflow, {
    products: Array.from({ length: 100 }, (_, i) => product(`sku-${i}`)),
  });
  for (const { id } of await service("inventory").listInventoryItems({}, { take: created.length })) {
    await service("inventory").createInventoryLevels({
      inventory_item_id: id,
      location_id: warehouse,
      stocked_quantity: 1_000_000,
    });
  }

  const products = created.map(({ variants }) => variants[0].id);
  writeFileSync(
    "shop.json",
    JSON.stringify({ products, shipping: shipping.id, region: region.id, apiKey: apiKey.token }),
  );
};
