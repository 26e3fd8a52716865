// A client for the public API, as a guest whose token lives in this browser.

const TOKEN = "oncecart.token";
// Longer than the server waits for the payment provider, so only a lost reply runs into it.
const REPLY_TIMEOUT_MS = 30_000;
// About half a minute in all: enough to ride out a restart or a change of network.
const RETRY_PAUSES_MS = [250, 500, 1000, 2000, 4000, 5000, 5000, 5000, 5000];

/** A request that did not succeed. Status 0 means that no reply came. */
export class Problem extends Error {
  /**
   * @param {number} status
   * @param {{code?: string, detail?: string, errors?: {field: string, message: string}[]}} body
   */
  constructor(status, body) {
    super(body.detail ?? "We could not reach the shop. Check your connection and try again.");
    this.status = status;
    this.code = body.code ?? "";
    this.errors = body.errors ?? [];
  }

  /** Whether the request may have taken effect, or may yet, so that only asking again tells. */
  get inDoubt() {
    if (this.code === "provider_misconfigured") return false;
    return this.status === 0 || this.status >= 500 || ["request_in_progress", "rate_limited"].includes(this.code);
  }
}

/**
 * @typedef {object} Options
 * @property {object} [body]
 * @property {string} [key] the Idempotency-Key
 * @property {Record<string, string>} [headers] sent in place of the guest's token
 */

/**
 * Sends a request once.
 * @param {string} method
 * @param {string} path
 * @param {Options} [options]
 * @returns {Promise<{status: number, headers: Headers, body: any}>}
 */
export async function send(method, path, options = {}) {
  const token = options.headers ? null : localStorage.getItem(TOKEN);
  const headers = new Headers(options.headers);
  if (token) headers.set("Authorization", `Bearer ${token}`);
  if (options.key) headers.set("Idempotency-Key", options.key);
  if (options.body) headers.set("Content-Type", "application/json");

  let response;
  let body;
  try {
    const signal = AbortSignal.timeout(REPLY_TIMEOUT_MS);
    response = await fetch(path, { method, headers, body: JSON.stringify(options.body), cache: "no-store", signal });
    body = JSON.parse((await response.text()) || "{}");
  } catch {
    throw new Problem(0, {}); // also half a reply, or a proxy's error page
  }
  if (response.status === 401 && token === localStorage.getItem(TOKEN)) localStorage.removeItem(TOKEN);
  if (!response.ok) throw new Problem(response.status, body);
  return { status: response.status, headers: response.headers, body };
}

/**
 * Sends a request, unchanged, until its result is known, and returns the reply's body.
 * It is for requests that are safe to repeat: those with a key, and those that need none.
 * @param {string} method
 * @param {string} path
 * @param {Options} [options]
 * @returns {Promise<any>}
 */
export async function request(method, path, options = {}) {
  for (const pause of RETRY_PAUSES_MS) {
    try {
      return (await send(method, path, options)).body;
    } catch (error) {
      if (!(error instanceof Problem && error.inDoubt)) throw error;
    }
    // The jitter keeps every waiting shopper from coming back in the same instant.
    await new Promise((wake) => setTimeout(wake, pause * (0.75 + Math.random() / 2)));
  }
  return (await send(method, path, options)).body;
}

/**
 * Reads something of the guest's own, or null if there is no such guest or no such thing.
 * @param {string} path
 * @returns {Promise<any>}
 */
export async function readOwn(path) {
  if (!localStorage.getItem(TOKEN)) return null;
  try {
    return await request("GET", path);
  } catch (error) {
    if (refused(error, "unauthorized", "not_found")) return null;
    throw error;
  }
}

/** Makes this browser a guest, unless it is one. Looking around needs no guest. */
export async function becomeGuest() {
  if (localStorage.getItem(TOKEN)) return;
  const guest = await request("POST", "/v1/customers");
  // Another tab may have been quicker, and already have a cart under its token.
  if (!localStorage.getItem(TOKEN)) localStorage.setItem(TOKEN, guest.access_token);
}

/**
 * @param {unknown} error
 * @param {...string} codes
 */
export function refused(error, ...codes) {
  return error instanceof Problem && codes.includes(error.code);
}

/** A random UUID. Browsers withhold crypto.randomUUID from plain HTTP, except on localhost. */
export function newId() {
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  bytes[6] = (bytes[6] & 0x0f) | 0x40; // version 4
  bytes[8] = (bytes[8] & 0x3f) | 0x80; // the RFC 9562 variant
  const hex = Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
  return hex.replace(/(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
}
