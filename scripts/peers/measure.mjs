// Starts the peer in this folder, and has 16 guests at a time buy from it and from Oncecart, in turns.
import { execFile, spawn } from "node:child_process";
import { randomInt, randomUUID } from "node:crypto";
import { once } from "node:events";
import { openSync, readFileSync } from "node:fs";
import { createServer } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import pg from "pg";
import * as peer from "./peer.mjs";

const CLIENTS = 16;
const ROUNDS = 5;
const WARM_UP_SECONDS = 60; // Node.js compiles its hot code as it goes
const RUN_SECONDS = 20;
const START_SECONDS = 120;

const bin = process.argv[2];
process.chdir(import.meta.dirname);
const port = await freePort();
const log = openSync("peer.log", "w");
const env = {
  ...process.env,
  NODE_ENV: "production",
  LOG_LEVEL: "warn",
  PORT: String(port),
  DATABASE_URL: process.env.TEST_DATABASE_URL,
  SECRET: randomUUID(),
};
const database = new pg.Client(env.DATABASE_URL);

/** @returns {Promise<number>} */
async function freePort() {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address();
  probe.close();
  return port;
}

/** @param {string[]} args */
function node(args) {
  return spawn(process.execPath, args, { env, stdio: ["ignore", log, log] });
}

/** @type {(path: string, body: object, headers?: Record<string, string>) => Promise<any>} */
async function post(path, body, headers) {
  const reply = await fetch(`http://127.0.0.1:${port}${path}`, {
    method: "POST",
    headers: { "Content-Type": "application/json", ...headers },
    body: JSON.stringify(body),
    signal: AbortSignal.timeout(60_000),
  });
  if (!reply.ok) throw new Error(`${path}: ${reply.status} ${await reply.text()}`);
  return reply.json();
}

async function untilHealthy() {
  for (let second = 0; second < START_SECONDS; second++) {
    if ((await fetch(`http://127.0.0.1:${port}/health`).catch(() => null))?.ok) return;
    await sleep(1000);
  }
  throw new Error(`the peer did not start: see ${process.cwd()}/peer.log`);
}

/** @returns {Promise<number>} */
async function paidOrders() {
  return Number((await database.query(peer.countPaidOrders)).rows[0].count);
}

/**
 * The clock runs until the last purchase has ended, and the count is the database's.
 * @param {{products: string[]}} shop
 * @param {number} seconds
 */
async function run(shop, seconds) {
  const before = await paidOrders();
  const start = performance.now();
  const latencies = [];
  let errors = 0;
  const client = async () => {
    while (performance.now() < start + seconds * 1000) {
      const first = randomInt(shop.products.length);
      const second = (first + randomInt(1, shop.products.length)) % shop.products.length;
      const began = performance.now();
      try {
        await peer.buy(post, shop, [shop.products[first], shop.products[second]], `${randomUUID()}@example.com`);
        latencies.push(performance.now() - began);
      } catch (error) {
        if (errors++ === 0) console.error(error.message);
      }
    }
  };
  await Promise.all(Array.from({ length: CLIENTS }, client));
  const elapsed = (performance.now() - start) / 1000;
  latencies.sort((a, b) => a - b);
  const percentile = (share) => Math.round(latencies[Math.ceil(share * latencies.length) - 1]);
  return { rate: ((await paidOrders()) - before) / elapsed, p50: percentile(0.5), p99: percentile(0.99), errors };
}

/** @returns {Promise<number>} Oncecart's purchases a second, while the peer is idle */
async function runOncecart() {
  const flags = ["--only=spread", "--rounds=1", `--clients=${CLIENTS}`, `--duration=${RUN_SECONDS}s`];
  const { stdout } = await promisify(execFile)(`${bin}/loadtest`, ["bench", `--binary=${bin}/oncecart`, ...flags]);
  return Number(stdout.match(/purchases_per_s=(\d+)/)[1]);
}

/** @type {(figures: number[]) => string} */
const median = (figures) => figures.toSorted((a, b) => a - b)[Math.floor(figures.length / 2)].toFixed(1);

for (const step of peer.setUp) {
  const [code] = await once(node(step), "exit");
  if (code !== 0) throw new Error(`${step.join(" ")} failed: see ${process.cwd()}/peer.log`);
}
await database.connect();
await database.query("ANALYZE");
const server = node(peer.serve(port));
try {
  await untilHealthy();
  const shop = JSON.parse(readFileSync("shop.json", "utf8"));
  await run(shop, WARM_UP_SECONDS);
  const [rates, ourRates, ratios] = [[], [], []];
  for (let i = 1; i <= ROUNDS; i++) {
    const { rate, p50, p99, errors } = await run(shop, RUN_SECONDS);
    console.log(`round ${i}: the peer ${rate.toFixed(1)} a second, p50 ${p50} ms, p99 ${p99} ms, ${errors} errors`);
    const ours = await runOncecart();
    console.log(`         Oncecart ${ours} a second, ${(ours / rate).toFixed(1)} times as many`);
    rates.push(rate);
    ourRates.push(ours);
    ratios.push(ours / rate);
  }
  console.log(`peer_per_s=${median(rates)} oncecart_per_s=${median(ourRates)} times=${median(ratios)}`);
} finally {
  server.kill("SIGKILL");
  await database.end();
}
