// Money, dates and countries, written for people. The pages are in English, as are
// the prices that the server renders, so these follow the page and not the browser.

const language = document.documentElement.lang;
// The server says where the decimal point goes: browsers disagree with ISO 4217 on some currencies.
const digits = Number(document.body.dataset.digits);
const amounts = new Intl.NumberFormat(language, {
  style: "currency",
  currency: document.body.dataset.currency,
  minimumFractionDigits: digits,
  maximumFractionDigits: digits,
});
const moments = new Intl.DateTimeFormat(language, { dateStyle: "medium", timeStyle: "short" });
const countries = new Intl.DisplayNames(language, { type: "region" });

/** @param {number} minorUnits */
export const money = (minorUnits) => amounts.format(minorUnits / 10 ** digits);

/** @param {string} rfc3339 */
export const moment = (rfc3339) => moments.format(new Date(rfc3339));

/** @param {string} code */
export const countryName = (code) => countries.of(code) ?? code;

/**
 * @param {number} count
 * @param {string} noun
 */
export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
