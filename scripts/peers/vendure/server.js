// Vendure on its defaults, with no plugin. With "seed" it fills a new database, and exits.
const { writeFileSync } = require("node:fs");
const vendure = require("@vendure/core");

const { PORT, DATABASE_URL, SECRET } = process.env;
const seeding = process.argv[2] === "seed";

/** @param {import("@nestjs/common").INestApplication} app */
async function seed(app) {
  const settleAtOnce = {
    code: vendure.dummyPaymentHandler.code,
    arguments: [{ name: "automaticSettle", value: "true" }],
  };
  await app.get(vendure.Populator).populateInitialData({
    defaultLanguage: vendure.LanguageCode.en,
    defaultZone: "Americas",
    countries: [{ name: "United States", code: "US", zone: "Americas" }],
    taxRates: [{ name: "Sales tax", percentage: 10 }],
    shippingMethods: [{ name: "Standard", price: 500 }],
    paymentMethods: [{ name: "test", handler: settleAtOnce }],
    collections: [],
  });

  const tables = app.get(vendure.TransactionalConnection).rawConnection;
  const [user] = await tables.getRepository(vendure.User).find({ relations: ["roles", "roles.channels"] });
  const admin = await app.get(vendure.RequestContextService).create({ apiType: "admin", user });
  const products = [];
  while (products.length < 100) {
    const sku = `sku-${products.length}`;
    const translations = [{ languageCode: vendure.LanguageCode.en, name: sku, slug: sku, description: sku }];
    const { id: productId } = await app.get(vendure.ProductService).create(admin, { translations });
    const variant = { productId, sku, translations, price: 2500, trackInventory: "TRUE", stockOnHand: 1_000_000 };
    const created = await app.get(vendure.ProductVariantService).create(admin, [variant]);
    products.push(`${created[0].id}`);
  }
  const shipping = await tables.getRepository(vendure.ShippingMethod).findOneByOrFail({});
  writeFileSync("shop.json", JSON.stringify({ products, shipping: `${shipping.id}` }));
  process.exit();
}

vendure
  .bootstrap({
    apiOptions: { hostname: "127.0.0.1", port: Number(PORT) },
    authOptions: {
      cookieOptions: { secret: SECRET },
      superadminCredentials: { identifier: "admin", password: SECRET },
    },
    dbConnectionOptions: { type: "postgres", url: DATABASE_URL, synchronize: seeding },
    paymentOptions: { paymentMethodHandlers: [vendure.dummyPaymentHandler] },
    logger: new vendure.DefaultLogger({ level: vendure.LogLevel.Warn }),
  })
  .then((app) => seeding && seed(app));
