// One click for an address, and one for a coupon.

import { writeDelivery } from "../../static/js/delivery.js";
import { byId } from "../../static/js/dom.js";

byId("sample-address").addEventListener("click", () => {
  writeDelivery({
    email: "shopper@example.com",
    shipping_address: {
      country: "US",
      name: "Sample Shopper",
      line1: "1 Example Street",
      city: "New York",
      region: "NY",
      postal_code: "10001",
    },
  });
  for (const field of byId("delivery").querySelectorAll("input"))
    field.dispatchEvent(new Event("input", { bubbles: true }));
});

for (const hint of document.querySelectorAll("[data-coupon]")) {
  hint.addEventListener("click", () => {
    byId("code", HTMLInputElement).value = hint.getAttribute("data-coupon") ?? "";
    byId("coupon", HTMLFormElement).requestSubmit();
  });
}
