// Medusa on its defaults: one process, with its events, workflows and locks in memory.
const { defineConfig } = require("@medusajs/framework/utils");

const { DATABASE_URL, SECRET } = process.env;

module.exports = defineConfig({
  projectConfig: {
    http: { cookieSecret: SECRET, jwtSecret: SECRET },
    databaseUrl: DATABASE_URL,
    databaseDriverOptions: { connection: { ssl: false } },
  },
  admin: { disable: true },
});
