openapi: 3.0.3
info:
  title: Oncecart API
  version: '1'
  license: { name: MIT }
  description: |
    One checkout is one order, one charge and one shipment, whatever is clicked twice or retried.
    A purchase takes four calls: `POST /v1/customers`, `/v1/carts`, `/v1/orders` and `/v1/orders/{id}/payments`.

    ## Conventions

    - Send a shopper's access token, or under `/v1/admin` the admin key, as `Authorization: Bearer …`.
      What belongs to another customer is 404.
    - Money is a whole number of the currency's minor unit: 1250 is $12.50. Times are RFC 3339, in UTC.
    - Text is trimmed. SKUs, codes and UUIDs match in any letter case. A body may have 1 MiB.
    - A list comes in pages. Pass its `next_cursor` as `cursor` until that is null.
    - **Expect new fields, statuses and error codes.** In a request, though, an unknown field is refused.

    ## Retrying safely

    A POST that creates something or moves money needs an `Idempotency-Key`. Make one up for each thing that you mean
    to do, ideally a random UUID, and send it with every try. Keys are your own, and last 48 hours by default.
    PUT, DELETE and changes of status can be repeated without one.

    | You send the key again, and | You get |
    |---|---|
    | the first try succeeded | Its status and body. A payment or a refund comes as it stands now |
    | the first try is still running | The same, after a wait. Past 5 seconds, 409 `request_in_progress` |
    | the first try got a 4xx | A fresh run, as a refusal keeps nothing |
    | the first try got a 5xx or no answer | The first result if it was saved, and otherwise a fresh run |
    | the method, path or body differs | 422 `idempotency_key_reused`. The order and spacing of JSON do not count |

    So after a timeout or a 5xx, always retry with the **same** key. A duplicate that brings a new key is still caught
    for orders, payments and credits. `Duplicate-Guard` names the layer that caught it, and `Idempotent-Replayed: true`
    says that the answer is the original.

    ## Errors

    An error is an RFC 9457 [problem](#schema-Problem). Match on its `code`, and show its `detail` to people.
    Each route lists its own codes. These can come from any:

    | Status | Codes |
    |---|---|
    | 400 | `malformed_request`, `idempotency_key_required`, `idempotency_key_invalid` |
    | 401 | `unauthorized` |
    | 404, 405 | `not_found`, `method_not_allowed` |
    | 413, 415 | `body_too_large`, `unsupported_media_type` |
    | 422 | `validation_failed`, with each wrong field in `errors` |
    | 429 | `rate_limited`. Wait for `Retry-After` |
    | 500, 503 | `internal_error`, `unavailable`. The result is unknown: retry with the same key |
servers:
  - url: /
security:
  - accessToken: []
tags:
  - { name: Customers }
  - { name: Catalogue }
  - { name: Carts, description: 'Edits take turns, so concurrent ones all take effect. Send `If-Match` to refuse one made on old facts.' }
  - { name: Orders }
  - { name: Payments }
  - { name: Wallet }
  - { name: Admin customers }
  - { name: Admin catalogue }
  - { name: Admin orders }
  - { name: Admin operations }
  - { name: Service }

# What many responses share. OpenAPI has no component for these, so they are YAML anchors.
x-shared:
  problem: &problem
    application/problem+json: { schema: { $ref: '#/components/schemas/Problem' } }
  duplicate: &duplicate
    Duplicate-Guard: { $ref: '#/components/headers/Duplicate-Guard' }
    Idempotent-Replayed: { $ref: '#/components/headers/Idempotent-Replayed' }

paths:
  /v1/customers:
    post:
      operationId: createGuest
      tags: [Customers]
      summary: Start as a guest
      description: >-
        Each call makes a new customer. A shop with its own accounts issues tokens through the admin API instead.
      security: []
      responses:
        '201': { $ref: '#/components/responses/Session' }
        default: { $ref: '#/components/responses/Problem' }

  /v1/submit-tokens:
    post:
      operationId: createSubmitToken
      tags: [Customers]
      summary: Get a one-use token
      description: >-
        Send it as `Submit-Token` in place of an `Idempotency-Key`, on any one route. It is good for its owner, for 30 minutes,
        until a request with it succeeds. After that, or from anyone else, it is 409 `token_spent`. The admin key gets one too.
      security:
        - accessToken: []
        - adminKey: []
      responses:
        '201':
          description: The token.
          content: { application/json: { schema: { $ref: '#/components/schemas/SubmitToken' } } }
        default: { $ref: '#/components/responses/Problem' }

  /v1/products:
    get:
      operationId: listProducts
      tags: [Catalogue]
      summary: List the products on sale
      security: []
      parameters:
        - $ref: '#/components/parameters/ProductSearch'
        - $ref: '#/components/parameters/Limit'
        - $ref: '#/components/parameters/Cursor'
      responses:
        '200': { $ref: '#/components/responses/Products' }
        default: { $ref: '#/components/responses/Problem' }

  /v1/products/{sku}:
    get:
      operationId: getProduct
      tags: [Catalogue]
      summary: Read a product on sale
      security: []
      parameters:
        - $ref: '#/components/parameters/Sku'
      responses:
        '200':
          description: The product.
          content: { application/json: { schema: { $ref: '#/components/schemas/Product' } } }
        default: { $ref: '#/components/responses/Problem' }

  /v1/shipping-methods:
    get:
      operationId: listShippingMethods
      tags: [Catalogue]
      summary: List the shipping methods, cheapest first
      security: []
      parameters:
        - $ref: '#/components/parameters/Limit'
        - $ref: '#/components/parameters/Cursor'
      responses:
        '200': { $ref: '#/components/responses/ShippingMethods' }
        default: { $ref: '#/components/responses/Problem' }

  /v1/carts:
    post:
      operationId: createCart
      tags: [Carts]
      summary: Create a cart
      description: Send everything at once, or start empty and edit.
      parameters:
        - $ref: '#/components/parameters/IdempotencyKey'
        - $ref: '#/components/parameters/SubmitToken'
      requestBody:
        content:
          application/json:
            schema: { $ref: '#/components/schemas/NewCart' }
            example:
              items: [{ sku: MUG-1, quantity: 2 }]
              email: ada@example.com
              shipping_address: { name: Ada Park, line1: 1 Main St, city: Albany, region: NY, postal_code: '12207', country: US }
              shipping_method: standard
      responses:
        '201': { $ref: '#/components/responses/Cart' }
        '409': { description: '`coupon_unavailable`, `request_in_progress`, `token_spent`', content: *problem }
        '422': { description: '`validation_failed`, `idempotency_key_reused`', content: *problem }
        default: { $ref: '#/components/responses/Problem' }

  /v1/carts/{id}:
    get:
      operationId: getCart
      tags: [Carts]
      summary: Read a cart
      description: It is priced afresh on each read. Once checked out, it shows its order's amounts.
      parameters:
        - $ref: '#/components/parameters/Id'
      responses:
        '200': { $ref: '#/components/responses/Cart' }
        default: { $ref: '#/components/responses/Problem' }

  /v1/carts/{id}/items/{sku}:
    put:
      operationId: setCartItem
      tags: [Carts]
      summary: Set how many of a product
      parameters:
        - $ref: '#/components/parameters/Id'
        - $ref: '#/components/parameters/Sku'
        - $ref: '#/components/parameters/IfMatch'
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: '#/components/schemas/Quantity' }
            example: { quantity: 3 }
      responses:
        '200': { $ref: '#/components/responses/Cart' }
        '409': { description: '`cart_checked_out`', content: *problem }
        '412': { description: '`version_conflict`', content: *problem }
        '422': { description: '`validation_failed`', content: *problem }
        default: { $ref: '#/components/responses/Problem' }
    delete:
      operationId: removeCartItem
      tags: [Carts]
      summary: Take a product out
      parameters:
        - $ref: '#/components/parameters/Id'
        - $ref: '#/components/parameters/Sku'
        - $ref: '#/components/parameters/IfMatch'
      responses:
        '204': { $ref: '#/components/responses/GoneFromCart' }
        '409': { description: '`cart_checked_out`', content: *problem }
        '412': { description: '`version_conflict`', content: *problem }
        default: { $ref: '#/components/responses/Problem' }

  /v1/carts/{id}/delivery:
    put:
      operationId: setDelivery
      tags: [Carts]
      summary: Set the e-mail, address and shipping method
      parameters:
        - $ref: '#/components/parameters/Id'
        - $ref: '#/components/parameters/IfMatch'
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: '#/components/schemas/Delivery' }
      responses:
        '200': { $ref: '#/components/responses/Cart' }
        '409': { description: '`cart_checked_out`', content: *problem }
        '412': { description: '`version_conflict`', content: *problem }
        '422': { description: '`validation_failed`', content: *problem }
        default: { $ref: '#/components/responses/Problem' }

  /v1/carts/{id}/coupon:
    put:
      operationId: setCoupon
      tags: [Carts]
      summary: Apply a coupon
      description: A use is taken only when the order is placed.
      parameters:
        - $ref: '#/components/parameters/Id'
        - $ref: '#/components/parameters/IfMatch'
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: '#/components/schemas/CouponChoice' }
            example: { code: WELCOME10 }
      responses:
        '200': { $ref: '#/components/responses/Cart' }
        '409': { description: '`cart_checked_out`, `coupon_unavailable`', content: *problem }
        '412': { description: '`version_conflict`', content: *problem }
        '422': { description: '`validation_failed`', content: *problem }
        default: { $ref: '#/components/responses/Problem' }
    delete:
      operationId: removeCoupon
      tags: [Carts]
      summary: Take the coupon off
      parameters:
        - $ref: '#/components/parameters/Id'
        - $ref: '#/components/parameters/IfMatch'
      responses:
        '204': { $ref: '#/components/responses/GoneFromCart' }
        '409': { description: '`cart_checked_out`', content: *problem }
        '412': { description: '`version_conflict`', content: *problem }
        default: { $ref: '#/components/responses/Problem' }

  /v1/orders:
    post:
      operationId: placeOrder
      tags: [Orders]
      summary: Place an order
      description: >-
        Freezes the cart, takes the coupon and holds the stock until `expires_at`. A cart becomes one order: any later try
        gets that order back, whatever its key, even if prices or stock have changed. A total of 0 is `PAID` at once.
      parameters:
        - $ref: '#/components/parameters/IdempotencyKey'
        - $ref: '#/components/parameters/SubmitToken'
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: '#/components/schemas/NewOrder' }
            example: { cart_id: 0199b1c2-7a10-7c3e-9d41-5f2a6b8c0d11, expected_total: 3000 }
      responses:
        '201': { $ref: '#/components/responses/Order' }
        '409': { description: '`out_of_stock`, `total_changed`, `cart_changed`, `coupon_unavailable`, `checkout_id_taken`, `request_in_progress`, `token_spent`', content: *problem }
        '422': { description: '`validation_failed`, `cart_incomplete`, `checkout_id_reused`, `reference_reused`, `idempotency_key_reused`', content: *problem }
        default: { $ref: '#/components/responses/Problem' }
    get:
      operationId: listOwnOrders
      tags: [Orders]
      summary: List your orders, newest first
      parameters:
        - $ref: '#/components/parameters/Limit'
        - $ref: '#/components/parameters/Cursor'
      responses:
        '200': { $ref: '#/components/responses/Orders' }
        default: { $ref: '#/components/responses/Problem' }

  /v1/orders/{id}:
    get:
      operationId: getOwnOrder
      tags: [Orders]
      summary: Read an order
      description: The `key` from the link in a receipt opens that one order, in place of a token.
      security: [{ accessToken: [] }, { orderKey: [] }]
      parameters:
        - $ref: '#/components/parameters/Id'
      responses:
        '200': { $ref: '#/components/responses/Order' }
        default: { $ref: '#/components/responses/Problem' }

  /v1/orders/{id}/cancel:
    post:
      operationId: cancelOwnOrder
      tags: [Orders]
      summary: Cancel an unpaid order
      description: Stops an open payment first, then gives back the stock and the coupon. A repeat is 200 too.
      parameters:
        - $ref: '#/components/parameters/Id'
      responses:
        '200': { $ref: '#/components/responses/Order' }
        '409': { description: '`payment_in_progress`, `invalid_transition`', content: *problem }
        default: { $ref: '#/components/responses/Problem' }

  /v1/orders/{id}/messages:
    post:
      operationId: addMessage
      tags: [Orders]
      summary: Write to the shop about an order
      description: >-
        Needs no key: the same message within 5 seconds is refused, however it is encoded. An order takes 100 messages.
      parameters:
        - $ref: '#/components/parameters/Id'
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: '#/components/schemas/NewMessage' }
            example: { text: Please leave it with a neighbour. }
          application/x-www-form-urlencoded: { schema: { $ref: '#/components/schemas/NewMessage' } }
          multipart/form-data: { schema: { $ref: '#/components/schemas/NewMessage' } }
      responses:
        '201':
          description: The message.
          content: { application/json: { schema: { $ref: '#/components/schemas/Message' } } }
        '429': { description: '`repeat_submit`, `rate_limited`', content: *problem }
        default: { $ref: '#/components/responses/Problem' }
    get:
      operationId: listMessages
      tags: [Orders]
      summary: List your messages about an order, newest first
      parameters:
        - $ref: '#/components/parameters/Id'
        - $ref: '#/components/parameters/Limit'
        - $ref: '#/components/parameters/Cursor'
      responses:
        '200':
          description: A page of messages.
          content:
            application/json:
              schema:
                type: object
                required: [data, next_cursor]
                properties:
                  data: { type: array, items: { $ref: '#/components/schemas/Message' } }
                  next_cursor: { $ref: '#/components/schemas/NextCursor' }
        default: { $ref: '#/components/responses/Problem' }

  /v1/orders/{id}/receipt:
    post:
      operationId: resendReceipt
      tags: [Orders]
      summary: Mail the receipt again
      description: To the address on the order, at most once a minute. An unpaid or cancelled order has none.
      parameters:
        - $ref: '#/components/parameters/Id'
      responses:
        '202': { $ref: '#/components/responses/Queued' }
        '409': { description: '`invalid_transition`', content: *problem }
        '429': { description: '`repeat_submit`, `rate_limited`', content: *problem }
        default: { $ref: '#/components/responses/Problem' }

  /v1/orders/{id}/payments:
    post:
      operationId: pay
      tags: [Payments]
      summary: Pay an order
      description: >-
        Waits up to `PAYMENT_WAIT` for the outcome. A decline is a 201 with `FAILED`: try again with a new key. On `PENDING`,
        send the shopper to `redirect_url` if there is one, and otherwise poll. An order with a successful payment, or an open
        one of the same method, returns that payment. An order allows 10 card attempts.
      parameters:
        - $ref: '#/components/parameters/Id'
        - $ref: '#/components/parameters/IdempotencyKey'
        - $ref: '#/components/parameters/SubmitToken'
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: '#/components/schemas/NewPayment' }
            example: { method: card, payment_method: pm_card_visa }
      responses:
        '201': { $ref: '#/components/responses/Payment' }
        '409': { description: '`payment_in_progress`, `invalid_transition`, `insufficient_funds`, `too_many_attempts`, `request_in_progress`, `token_spent`', content: *problem }
        '422': { description: '`validation_failed`, `amount_too_small`, `idempotency_key_reused`', content: *problem }
        '503': { description: '`provider_misconfigured`, `unavailable`', content: *problem }
        default: { $ref: '#/components/responses/Problem' }

  /v1/payments/{id}:
    get:
      operationId: getPayment
      tags: [Payments]
      summary: Read a payment
      parameters:
        - $ref: '#/components/parameters/Id'
      responses:
        '200': { $ref: '#/components/responses/Payment' }
        default: { $ref: '#/components/responses/Problem' }

  /v1/payments/{id}/cancel:
    post:
      operationId: cancelPayment
      tags: [Payments]
      summary: Cancel an open payment
      description: >-
        It becomes `FAILED`, with the code `canceled`, once the provider has confirmed that it cannot succeed.
      parameters:
        - $ref: '#/components/parameters/Id'
      responses:
        '200': { $ref: '#/components/responses/Payment' }
        '409': { description: '`payment_in_progress`, `invalid_transition`', content: *problem }
        default: { $ref: '#/components/responses/Problem' }

  /v1/wallet:
    get:
      operationId: getWallet
      tags: [Wallet]
      summary: Read your store credit
      responses:
        '200':
          description: The balance.
          content: { application/json: { schema: { $ref: '#/components/schemas/Wallet' } } }
        default: { $ref: '#/components/responses/Problem' }

  /v1/wallet/entries:
    get:
      operationId: listWalletEntries
      tags: [Wallet]
      summary: List what came in and went out, newest first
      parameters:
        - $ref: '#/components/parameters/Limit'
        - $ref: '#/components/parameters/Cursor'
      responses:
        '200':
          description: A page of entries.
          content:
            application/json:
              schema:
                type: object
                required: [data, next_cursor]
                properties:
                  data: { type: array, items: { $ref: '#/components/schemas/WalletEntry' } }
                  next_cursor: { $ref: '#/components/schemas/NextCursor' }
        default: { $ref: '#/components/responses/Problem' }

  /v1/wallet/transfers:
    post:
      operationId: transfer
      tags: [Wallet]
      summary: Send credit to another customer
      description: Only where the shop has set `WALLET_TRANSFERS`.
      parameters:
        - $ref: '#/components/parameters/IdempotencyKey'
        - $ref: '#/components/parameters/SubmitToken'
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: '#/components/schemas/NewTransfer' }
      responses:
        '201': { $ref: '#/components/responses/Movement' }
        '403': { description: '`transfers_disabled`', content: *problem }
        '409': { description: '`insufficient_funds`, `request_in_progress`, `token_spent`', content: *problem }
        '422': { description: '`validation_failed`, `idempotency_key_reused`', content: *problem }
        default: { $ref: '#/components/responses/Problem' }

  /v1/admin/customer-tokens:
    post:
      operationId: signIn
      tags: [Admin customers]
      summary: Sign in a customer of your own accounts
      description: >-
        The same `external_id` is always the same customer. Call this from your server, and hand the token to the browser.
      security: [{ adminKey: [] }]
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: '#/components/schemas/SignIn' }
            example: { external_id: user-42 }
      responses:
        '201': { $ref: '#/components/responses/Session' }
        '422': { description: '`validation_failed`', content: *problem }
        default: { $ref: '#/components/responses/Problem' }

  /v1/admin/customers/{id}/tokens:
    delete:
      operationId: signOut
      tags: [Admin customers]
      summary: Sign a customer out everywhere
      security: [{ adminKey: [] }]
      parameters:
        - $ref: '#/components/parameters/Id'
      responses:
        '204': { $ref: '#/components/responses/Gone' }
        default: { $ref: '#/components/responses/Problem' }

  /v1/admin/customers/{id}/wallet-credits:
    post:
      operationId: creditWallet
      tags: [Admin customers]
      summary: Give store credit
      description: A customer is credited once per `reference`, for ever, whatever the key.
      security: [{ adminKey: [] }]
      parameters:
        - $ref: '#/components/parameters/Id'
        - $ref: '#/components/parameters/IdempotencyKey'
        - $ref: '#/components/parameters/SubmitToken'
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: '#/components/schemas/NewCredit' }
            example: { amount: 2000, reference: ticket-1187 }
      responses:
        '201': { $ref: '#/components/responses/Movement' }
        '409': { description: '`request_in_progress`, `token_spent`', content: *problem }
        '422': { description: '`validation_failed`, `reference_reused`, `idempotency_key_reused`', content: *problem }
        default: { $ref: '#/components/responses/Problem' }

  /v1/admin/products:
    get:
      operationId: listAllProducts
      tags: [Admin catalogue]
      summary: List all products, inactive ones too
      security: [{ adminKey: [] }]
      parameters:
        - $ref: '#/components/parameters/ProductSearch'
        - $ref: '#/components/parameters/Limit'
        - $ref: '#/components/parameters/Cursor'
      responses:
        '200': { $ref: '#/components/responses/Products' }
        default: { $ref: '#/components/responses/Problem' }

  /v1/admin/products/{sku}:
    get:
      operationId: getAnyProduct
      tags: [Admin catalogue]
      summary: Read a product
      security: [{ adminKey: [] }]
      parameters:
        - $ref: '#/components/parameters/Sku'
      responses:
        '200': { $ref: '#/components/responses/Product' }
        default: { $ref: '#/components/responses/Problem' }
    put:
      operationId: putProduct
      tags: [Admin catalogue]
      summary: Create or update a product
      description: With `If-Match` it replaces all the details, and without it creates. An update never sets stock.
      security: [{ adminKey: [] }]
      parameters:
        - $ref: '#/components/parameters/Sku'
        - $ref: '#/components/parameters/IfMatch'
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: '#/components/schemas/ProductDetails' }
            example: { name: Stoneware mug, price: 1250, stock: 40 }
      responses:
        '200': { $ref: '#/components/responses/Product' }
        '201': { $ref: '#/components/responses/Product' }
        '412': { description: '`version_conflict`', content: *problem }
        '422': { description: '`validation_failed`', content: *problem }
        '428': { description: '`if_match_required`', content: *problem }
        default: { $ref: '#/components/responses/Problem' }

  /v1/admin/products/{sku}/stock-adjustments:
    post:
      operationId: adjustStock
      tags: [Admin catalogue]
      summary: Add or remove stock
      security: [{ adminKey: [] }]
      parameters:
        - $ref: '#/components/parameters/Sku'
        - $ref: '#/components/parameters/IdempotencyKey'
        - $ref: '#/components/parameters/SubmitToken'
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: '#/components/schemas/StockChange' }
            example: { delta: -2, reason: Broken in storage }
      responses:
        '201':
          description: The adjustment.
          headers: *duplicate
          content: { application/json: { schema: { $ref: '#/components/schemas/StockAdjustment' } } }
        '409': { description: '`out_of_stock`, `request_in_progress`, `token_spent`', content: *problem }
        '422': { description: '`validation_failed`, `idempotency_key_reused`', content: *problem }
        default: { $ref: '#/components/responses/Problem' }

  /v1/admin/product-imports:
    post:
      operationId: importProducts
      tags: [Admin catalogue]
      summary: Load products from CSV
      description: >-
        Takes a plain file, or WooCommerce's or Shopify's export, of up to 50 MiB and 200,000 rows, and loads all of it or
        none. It never changes the stock of a known product, so a repeat is harmless and needs no key. A refusal names up to
        50 fields such as `row 7, price`.
      security: [{ adminKey: [] }]
      parameters:
        - $ref: '#/components/parameters/DryRun'
      requestBody:
        required: true
        content:
          text/csv:
            schema: { type: string }
            example: "sku,name,price,stock\nMUG-1,Stoneware mug,12.50,40\n"
          '*/*': {}
      responses:
        '200':
          description: "What changed, or would."
          content: { application/json: { schema: { $ref: '#/components/schemas/ImportReport' } } }
        '409': { description: '`job_running`', content: *problem }
        '412': { description: '`version_conflict`, if someone added one of its SKUs meanwhile', content: *problem }
        '413': { description: '`body_too_large`', content: *problem }
        '415': { description: '`unsupported_media_type`, for a form upload', content: *problem }
        '422': { description: '`validation_failed`', content: *problem }
        default: { $ref: '#/components/responses/Problem' }

  /v1/admin/shipping-methods:
    get:
      operationId: listAllShippingMethods
      tags: [Admin catalogue]
      summary: List all shipping methods
      security: [{ adminKey: [] }]
      parameters:
        - $ref: '#/components/parameters/Limit'
        - $ref: '#/components/parameters/Cursor'
      responses:
        '200': { $ref: '#/components/responses/ShippingMethods' }
        default: { $ref: '#/components/responses/Problem' }

  /v1/admin/shipping-methods/{code}:
    put:
      operationId: putShippingMethod
      tags: [Admin catalogue]
      summary: Create or replace a shipping method
      security: [{ adminKey: [] }]
      parameters:
        - $ref: '#/components/parameters/Code'
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: '#/components/schemas/ShippingTerms' }
            example: { name: Standard, price: 500, free_from: 5000, countries: [US, CA] }
      responses:
        '200':
          description: The method.
          content: { application/json: { schema: { $ref: '#/components/schemas/ShippingMethod' } } }
        '422': { description: '`validation_failed`', content: *problem }
        default: { $ref: '#/components/responses/Problem' }

  /v1/admin/tax-rates:
    get:
      operationId: listTaxRates
      tags: [Admin catalogue]
      summary: List the tax rates
      security: [{ adminKey: [] }]
      parameters:
        - $ref: '#/components/parameters/Limit'
        - $ref: '#/components/parameters/Cursor'
      responses:
        '200':
          description: A page of rates.
          content:
            application/json:
              schema:
                type: object
                required: [data, next_cursor]
                properties:
                  data: { type: array, items: { $ref: '#/components/schemas/TaxRate' } }
                  next_cursor: { $ref: '#/components/schemas/NextCursor' }
        default: { $ref: '#/components/responses/Problem' }

  /v1/admin/tax-rates/{zone}:
    put:
      operationId: putTaxRate
      tags: [Admin catalogue]
      summary: Set a zone's tax rate
      description: The narrowest zone that matches an address applies. With none there is no tax.
      security: [{ adminKey: [] }]
      parameters:
        - $ref: '#/components/parameters/Zone'
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: '#/components/schemas/TaxTerms' }
            example: { rate_percent: '8.875' }
      responses:
        '200':
          description: The rate.
          content: { application/json: { schema: { $ref: '#/components/schemas/TaxRate' } } }
        '422': { description: '`validation_failed`', content: *problem }
        default: { $ref: '#/components/responses/Problem' }
    delete:
      operationId: deleteTaxRate
      tags: [Admin catalogue]
      summary: Remove a zone's tax rate
      security: [{ adminKey: [] }]
      parameters:
        - $ref: '#/components/parameters/Zone'
      responses:
        '204': { $ref: '#/components/responses/Gone' }
        default: { $ref: '#/components/responses/Problem' }

  /v1/admin/coupons:
    get:
      operationId: listCoupons
      tags: [Admin catalogue]
      summary: List the coupons
      security: [{ adminKey: [] }]
      parameters:
        - $ref: '#/components/parameters/Limit'
        - $ref: '#/components/parameters/Cursor'
      responses:
        '200':
          description: A page of coupons.
          content:
            application/json:
              schema:
                type: object
                required: [data, next_cursor]
                properties:
                  data: { type: array, items: { $ref: '#/components/schemas/Coupon' } }
                  next_cursor: { $ref: '#/components/schemas/NextCursor' }
        default: { $ref: '#/components/responses/Problem' }

  /v1/admin/coupons/{code}:
    put:
      operationId: putCoupon
      tags: [Admin catalogue]
      summary: Create a coupon or replace its terms
      security: [{ adminKey: [] }]
      parameters:
        - $ref: '#/components/parameters/Code'
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: '#/components/schemas/CouponTerms' }
            example: { percent_off: 10, max_uses: 100 }
      responses:
        '200':
          description: The coupon.
          content: { application/json: { schema: { $ref: '#/components/schemas/Coupon' } } }
        '422': { description: '`validation_failed`', content: *problem }
        default: { $ref: '#/components/responses/Problem' }

  /v1/admin/orders:
    get:
      operationId: findOrders
      tags: [Admin orders]
      summary: Find orders, newest first
      security: [{ adminKey: [] }]
      parameters:
        - $ref: '#/components/parameters/OrderStatus'
        - $ref: '#/components/parameters/OrderSearch'
        - $ref: '#/components/parameters/Limit'
        - $ref: '#/components/parameters/Cursor'
      responses:
        '200': { $ref: '#/components/responses/Orders' }
        default: { $ref: '#/components/responses/Problem' }

  /v1/admin/orders/{id}:
    get:
      operationId: getOrder
      tags: [Admin orders]
      summary: Read any order
      security: [{ adminKey: [] }]
      parameters:
        - $ref: '#/components/parameters/Id'
      responses:
        '200': { $ref: '#/components/responses/Order' }
        default: { $ref: '#/components/responses/Problem' }

  /v1/admin/orders/{id}/timeline:
    get:
      operationId: getTimeline
      tags: [Admin orders]
      summary: List what happened to an order, oldest first
      security: [{ adminKey: [] }]
      parameters:
        - $ref: '#/components/parameters/Id'
      responses:
        '200':
          description: Every entry.
          content:
            application/json:
              schema:
                type: object
                required: [data, next_cursor]
                properties:
                  data: { type: array, items: { $ref: '#/components/schemas/TimelineEntry' } }
                  next_cursor: { $ref: '#/components/schemas/NextCursor' }
        default: { $ref: '#/components/responses/Problem' }

  /v1/admin/orders/{id}/ship:
    post:
      operationId: ship
      tags: [Admin orders]
      summary: Ship a paid order
      description: >-
        Sends the units that were not refunded. A repeat is 200 and changes nothing, not even the tracking number.
      security: [{ adminKey: [] }]
      parameters:
        - $ref: '#/components/parameters/Id'
      requestBody:
        content:
          application/json:
            schema: { $ref: '#/components/schemas/Tracking' }
            example: { carrier: UPS, tracking_number: 1Z999AA10123456784 }
      responses:
        '200': { $ref: '#/components/responses/Order' }
        '409': { description: '`invalid_transition`', content: *problem }
        '422': { description: '`validation_failed`', content: *problem }
        default: { $ref: '#/components/responses/Problem' }

  /v1/admin/orders/{id}/complete:
    post:
      operationId: complete
      tags: [Admin orders]
      summary: Close a shipped order
      security: [{ adminKey: [] }]
      parameters:
        - $ref: '#/components/parameters/Id'
      responses:
        '200': { $ref: '#/components/responses/Order' }
        '409': { description: '`invalid_transition`', content: *problem }
        default: { $ref: '#/components/responses/Problem' }

  /v1/admin/orders/{id}/cancel:
    post:
      operationId: cancelOrder
      tags: [Admin orders]
      summary: Cancel an order that has not shipped
      description: A paid order gets back what is left of its money, and its remaining units are restocked.
      security: [{ adminKey: [] }]
      parameters:
        - $ref: '#/components/parameters/Id'
      responses:
        '200': { $ref: '#/components/responses/Order' }
        '409': { description: '`invalid_transition`, `payment_in_progress`', content: *problem }
        default: { $ref: '#/components/responses/Problem' }

  /v1/admin/orders/{id}/refunds:
    post:
      operationId: refund
      tags: [Admin orders]
      summary: Refund an order, or part of it
      description: A pending refund counts against what is left, since it may yet succeed.
      security: [{ adminKey: [] }]
      parameters:
        - $ref: '#/components/parameters/Id'
        - $ref: '#/components/parameters/IdempotencyKey'
        - $ref: '#/components/parameters/SubmitToken'
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: '#/components/schemas/NewRefund' }
            example: { items: [{ sku: MUG-1, quantity: 1 }], restock: true }
      responses:
        '201':
          description: The refund as it stands now.
          headers: *duplicate
          content: { application/json: { schema: { $ref: '#/components/schemas/Refund' } } }
        '409': { description: '`refund_exceeds_payment`, `payment_disputed`, `request_in_progress`, `token_spent`', content: *problem }
        '422': { description: '`validation_failed`, `idempotency_key_reused`', content: *problem }
        '503': { description: '`provider_misconfigured`, `unavailable`', content: *problem }
        default: { $ref: '#/components/responses/Problem' }

  /v1/admin/emails:
    get:
      operationId: listEmails
      tags: [Admin operations]
      summary: List the mail to shoppers
      security: [{ adminKey: [] }]
      parameters:
        - $ref: '#/components/parameters/OfOrder'
        - $ref: '#/components/parameters/EmailStatus'
        - $ref: '#/components/parameters/Limit'
        - $ref: '#/components/parameters/Cursor'
      responses:
        '200':
          description: "A page of mail, newest first."
          content:
            application/json:
              schema:
                type: object
                required: [data, next_cursor]
                properties:
                  data: { type: array, items: { $ref: '#/components/schemas/Email' } }
                  next_cursor: { $ref: '#/components/schemas/NextCursor' }
        default: { $ref: '#/components/responses/Problem' }

  /v1/admin/emails/{id}/retry:
    post:
      operationId: retryEmail
      tags: [Admin operations]
      summary: Send a failed mail again
      description: A mail that has not failed stays as it is.
      security: [{ adminKey: [] }]
      parameters:
        - $ref: '#/components/parameters/Id'
      responses:
        '200':
          description: The mail.
          content: { application/json: { schema: { $ref: '#/components/schemas/Email' } } }
        default: { $ref: '#/components/responses/Problem' }

  /v1/admin/parked-messages:
    get:
      operationId: listParkedMessages
      tags: [Admin operations]
      summary: List the events that a consumer has given up on
      security: [{ adminKey: [] }]
      parameters:
        - $ref: '#/components/parameters/Limit'
        - $ref: '#/components/parameters/Cursor'
      responses:
        '200':
          description: "A page of messages, newest first."
          content:
            application/json:
              schema:
                type: object
                required: [data, next_cursor]
                properties:
                  data: { type: array, items: { $ref: '#/components/schemas/ParkedMessage' } }
                  next_cursor: { $ref: '#/components/schemas/NextCursor' }
        default: { $ref: '#/components/responses/Problem' }

  /v1/admin/parked-messages/{id}:
    delete:
      operationId: discardParkedMessage
      tags: [Admin operations]
      summary: Drop a parked message for good
      description: Its consumer never applies it, and goes on with the order's later events.
      security: [{ adminKey: [] }]
      parameters:
        - $ref: '#/components/parameters/Id'
      responses:
        '204': { $ref: '#/components/responses/Gone' }
        default: { $ref: '#/components/responses/Problem' }

  /v1/admin/parked-messages/{id}/retry:
    post:
      operationId: retryParkedMessage
      tags: [Admin operations]
      summary: Try a parked message again
      description: Once it succeeds, the order's later events follow.
      security: [{ adminKey: [] }]
      parameters:
        - $ref: '#/components/parameters/Id'
      responses:
        '202': { $ref: '#/components/responses/Queued' }
        default: { $ref: '#/components/responses/Problem' }

  /v1/admin/jobs:
    get:
      operationId: listJobs
      tags: [Admin operations]
      summary: See when each job last ran
      security: [{ adminKey: [] }]
      responses:
        '200':
          description: Every job.
          content:
            application/json:
              schema:
                type: object
                required: [data, next_cursor]
                properties:
                  data: { type: array, items: { $ref: '#/components/schemas/Job' } }
                  next_cursor: { $ref: '#/components/schemas/NextCursor' }
        default: { $ref: '#/components/responses/Problem' }

  /v1/admin/jobs/{name}/run:
    post:
      operationId: runJob
      tags: [Admin operations]
      summary: Run a job now
      security: [{ adminKey: [] }]
      parameters:
        - $ref: '#/components/parameters/Job'
      responses:
        '200':
          description: The job has finished.
          content: { application/json: { schema: { $ref: '#/components/schemas/Job' } } }
        '409': { description: '`job_running`', content: *problem }
        default: { $ref: '#/components/responses/Problem' }

  /v1/admin/reconciliations:
    get:
      operationId: listReconciliations
      tags: [Admin operations]
      summary: List the comparisons with the provider's report
      security: [{ adminKey: [] }]
      parameters:
        - $ref: '#/components/parameters/Limit'
        - $ref: '#/components/parameters/Cursor'
      responses:
        '200':
          description: "A page of runs, newest first."
          content:
            application/json:
              schema:
                type: object
                required: [data, next_cursor]
                properties:
                  data: { type: array, items: { $ref: '#/components/schemas/Reconciliation' } }
                  next_cursor: { $ref: '#/components/schemas/NextCursor' }
        default: { $ref: '#/components/responses/Problem' }

  /v1/admin/findings:
    get:
      operationId: listFindings
      tags: [Admin operations]
      summary: List where our books and the provider's differed
      security: [{ adminKey: [] }]
      parameters:
        - $ref: '#/components/parameters/OnlyOpen'
        - $ref: '#/components/parameters/Limit'
        - $ref: '#/components/parameters/Cursor'
      responses:
        '200':
          description: "A page of findings, newest first."
          content:
            application/json:
              schema:
                type: object
                required: [data, next_cursor]
                properties:
                  data: { type: array, items: { $ref: '#/components/schemas/Finding' } }
                  next_cursor: { $ref: '#/components/schemas/NextCursor' }
        default: { $ref: '#/components/responses/Problem' }

  /v1/admin/findings/{id}/resolve:
    post:
      operationId: resolveFinding
      tags: [Admin operations]
      summary: Mark a finding as dealt with
      security: [{ adminKey: [] }]
      parameters:
        - $ref: '#/components/parameters/Id'
      responses:
        '200':
          description: The finding.
          content: { application/json: { schema: { $ref: '#/components/schemas/Finding' } } }
        default: { $ref: '#/components/responses/Problem' }

  /v1/admin/audit:
    get:
      operationId: audit
      tags: [Admin operations]
      summary: Check the invariants of the whole database
      security: [{ adminKey: [] }]
      responses:
        '200':
          description: "The result, good or bad."
          content: { application/json: { schema: { $ref: '#/components/schemas/Audit' } } }
        default: { $ref: '#/components/responses/Problem' }

  /v1/webhooks/stripe:
    post:
      operationId: receiveStripeEvent
      tags: [Service]
      summary: Receive an event from Stripe
      description: The signature is the authorization. Events may come late, twice or out of order.
      security: []
      parameters:
        - $ref: '#/components/parameters/StripeSignature'
      requestBody:
        required: true
        content: { application/json: { schema: { type: object } } }
      responses:
        '200':
          description: The event has been dealt with.
          content:
            application/json: { schema: { type: object, required: [received], properties: { received: { type: boolean } } } }
        '400': { description: '`invalid_signature`', content: *problem }
        default: { $ref: '#/components/responses/Problem' }

  /healthz:
    get:
      operationId: health
      tags: [Service]
      summary: See that the process is alive
      security: []
      responses:
        '200':
          description: It is.
          content: { application/json: { schema: { $ref: '#/components/schemas/Health' } } }
        default: { $ref: '#/components/responses/Problem' }

  /readyz:
    get:
      operationId: ready
      tags: [Service]
      summary: See that it can take requests
      security: []
      responses:
        '200':
          description: The database answers.
          content: { application/json: { schema: { $ref: '#/components/schemas/Health' } } }
        '503': { description: '`unavailable`', content: *problem }
        default: { $ref: '#/components/responses/Problem' }

  /metrics:
    get:
      operationId: metrics
      tags: [Service]
      summary: Read the Prometheus metrics
      security: [{ adminKey: [] }]
      responses:
        '200':
          description: The metrics.
          content: { text/plain: { schema: { type: string } } }
        default: { $ref: '#/components/responses/Problem' }

  /openapi.yaml:
    get:
      operationId: openAPI
      tags: [Service]
      summary: Read this document
      security: []
      responses:
        '200':
          description: "The document, as YAML."
        default: { $ref: '#/components/responses/Problem' }

components:
  securitySchemes:
    accessToken: { type: http, scheme: bearer, description: A customer's token. }
    orderKey: { type: apiKey, in: header, name: Order-Key, description: The key from an order's link. }
    adminKey: { type: http, scheme: bearer, description: The value of ADMIN_API_KEY. }

  parameters:
    Id: { name: id, in: path, required: true, schema: { type: string, format: uuid } }
    Sku: { name: sku, in: path, required: true, schema: { type: string } }
    Code: { name: code, in: path, required: true, schema: { type: string }, description: 'Up to 64 characters, without `/`.' }
    Zone: { name: zone, in: path, required: true, schema: { type: string }, description: A country such as `DE` or a region such as `US-NY`. }
    Job:
      name: name
      in: path
      required: true
      schema: { type: string, x-extensible-enum: [recover-payments, expire-orders, reconcile, prune] }
    IdempotencyKey:
      name: Idempotency-Key
      in: header
      schema: { type: string }
      description: Required, unless there is a `Submit-Token`. Up to 100 characters, bare or in quotes.
    SubmitToken:
      name: Submit-Token
      in: header
      schema: { type: string }
      description: A one-use token in place of the key. A second use is refused rather than replayed. With both, the token counts.
    IfMatch: { name: If-Match, in: header, schema: { type: string }, description: 'The `ETag` that you last saw, such as `"3"`.' }
    StripeSignature: { name: Stripe-Signature, in: header, required: true, schema: { type: string } }
    Limit: { name: limit, in: query, schema: { type: integer, minimum: 1, maximum: 100, default: 50 } }
    Cursor: { name: cursor, in: query, allowEmptyValue: true, schema: { type: string }, description: The `next_cursor` of the page before. }
    ProductSearch:
      name: q
      in: query
      allowEmptyValue: true
      schema: { type: string }
      description: Words that must each occur in the SKU, name or description.
    OrderSearch:
      name: q
      in: query
      allowEmptyValue: true
      schema: { type: string }
      description: An order's number or one of its ids, or part of its reference, e-mail address or name.
    OrderStatus: { name: status, in: query, allowEmptyValue: true, schema: { type: string }, description: One of an order's statuses. }
    OfOrder: { name: order_id, in: query, allowEmptyValue: true, schema: { type: string }, description: An order's id. }
    EmailStatus: { name: status, in: query, allowEmptyValue: true, schema: { type: string }, description: One of a mail's statuses. }
    OnlyOpen: { name: open, in: query, schema: { type: boolean }, description: Only those that still need a person. }
    DryRun: { name: dry_run, in: query, schema: { type: boolean, default: false }, description: Report without changing anything. }

  headers:
    ETag: { schema: { type: string }, description: 'The version in quotes, for `If-Match`.' }
    Retry-After: { schema: { type: integer }, description: Seconds to wait before the next try. }
    Idempotent-Replayed: { schema: { type: string, enum: ['true'] }, description: This request made nothing new. }
    Duplicate-Guard:
      description: The layer that recognised this request as a duplicate.
      schema:
        type: string
        x-extensible-enum:
          [idempotency-key, checkout-id, cart-state, business-key, payment-record, state-machine, submit-token, repeat-window]

  responses:
    Problem:
      description: One of the [errors](#top) that any route can give.
      headers:
        Retry-After: { $ref: '#/components/headers/Retry-After' }
        Duplicate-Guard: { $ref: '#/components/headers/Duplicate-Guard' }
      content: *problem
    Gone:
      description: It is gone, or was never there.
    Queued:
      description: A worker will do it shortly.
      content: { application/json: { schema: { type: object, required: [status], properties: { status: { type: string, enum: [queued] } } } } }
    GoneFromCart:
      description: It is gone, or was never there.
      headers:
        ETag: { $ref: '#/components/headers/ETag' }
    Session:
      description: A token, which is shown only this once.
      content: { application/json: { schema: { $ref: '#/components/schemas/Session' } } }
    Product:
      description: The product.
      headers:
        ETag: { $ref: '#/components/headers/ETag' }
      content: { application/json: { schema: { $ref: '#/components/schemas/Product' } } }
    Products:
      description: A page of products, oldest first.
      content:
        application/json:
          schema:
            type: object
            required: [data, next_cursor]
            properties:
              data: { type: array, items: { $ref: '#/components/schemas/Product' } }
              next_cursor: { $ref: '#/components/schemas/NextCursor' }
    ShippingMethods:
      description: A page of methods.
      content:
        application/json:
          schema:
            type: object
            required: [data, next_cursor]
            properties:
              data: { type: array, items: { $ref: '#/components/schemas/ShippingMethod' } }
              next_cursor: { $ref: '#/components/schemas/NextCursor' }
    Cart:
      description: The cart.
      headers:
        ETag: { $ref: '#/components/headers/ETag' }
        Duplicate-Guard: { $ref: '#/components/headers/Duplicate-Guard' }
        Idempotent-Replayed: { $ref: '#/components/headers/Idempotent-Replayed' }
      content: { application/json: { schema: { $ref: '#/components/schemas/Cart' } } }
    Order:
      description: The order.
      headers: *duplicate
      content: { application/json: { schema: { $ref: '#/components/schemas/Order' } } }
    Orders:
      description: A page of orders.
      content:
        application/json:
          schema:
            type: object
            required: [data, next_cursor]
            properties:
              data: { type: array, items: { $ref: '#/components/schemas/Order' } }
              next_cursor: { $ref: '#/components/schemas/NextCursor' }
    Payment:
      description: The payment as it stands now.
      headers: *duplicate
      content: { application/json: { schema: { $ref: '#/components/schemas/Payment' } } }
    Movement:
      description: The movement of money.
      headers: *duplicate
      content: { application/json: { schema: { $ref: '#/components/schemas/WalletMovement' } } }

  schemas:
    # Answers. These may gain fields, and an x-extensible-enum may gain values.
    Problem:
      type: object
      required: [type, title, status, code, detail]
      properties:
        type: { type: string }
        title: { type: string }
        status: { type: integer, format: int64 }
        code: { type: string, description: 'Stable, for programs.' }
        detail: { type: string, description: For people. }
        errors: { type: array, items: { $ref: '#/components/schemas/FieldError' } }
        items: { type: array, items: { $ref: '#/components/schemas/Shortage' }, description: With `out_of_stock`. }
        total: { type: integer, format: int64, description: 'With `total_changed`, the new total.' }
        refundable: { type: integer, format: int64, description: 'With `refund_exceeds_payment`, what is left.' }
        order_id: { type: string, format: uuid, description: With `cart_checked_out`. }
        order_status: { type: string, description: With `invalid_transition`. }
        payment_id: { type: string, format: uuid, description: With `payment_in_progress`. }
      example:
        type: about:blank
        title: Conflict
        status: 409
        code: out_of_stock
        detail: 'There is not enough in stock: 1 left of MUG-1.'
        items: [{ sku: MUG-1, available: 1 }]
    FieldError:
      type: object
      required: [field, message]
      properties:
        field: { type: string, description: A path such as `shipping_address.postal_code`. }
        message: { type: string }
    Shortage:
      type: object
      required: [sku, available]
      properties:
        sku: { type: string }
        available: { type: integer, format: int64 }
    NextCursor: { type: string, nullable: true, description: Null on the last page. }
    Session:
      type: object
      required: [id, access_token, expires_at]
      properties:
        id: { type: string, format: uuid, description: The customer. }
        access_token: { type: string }
        expires_at: { type: string, format: date-time }
    Product:
      type: object
      required: [id, sku, name, description, image_url, price, currency, available, active, version]
      properties:
        id: { type: string, format: uuid }
        sku: { type: string }
        name: { type: string }
        description: { type: string }
        image_url: { type: string }
        price: { type: integer, format: int64 }
        currency: { type: string }
        available: { type: integer, format: int64, nullable: true, description: Null where stock is not tracked. }
        active: { type: boolean }
        version: { type: integer, format: int64, description: Counts edits. A sale does not change it. }
    ShippingMethod:
      type: object
      required: [code, name, price, free_from, countries, active]
      properties:
        code: { type: string }
        name: { type: string }
        price: { type: integer, format: int64 }
        free_from: { type: integer, format: int64, nullable: true, description: 'Free from this subtotal, after the discount.' }
        countries: { type: array, items: { type: string }, description: Empty means everywhere. }
        active: { type: boolean }
    TaxRate:
      type: object
      required: [zone, rate_percent]
      properties:
        zone: { type: string }
        rate_percent: { type: string }
    Coupon:
      type: object
      required: [code, percent_off, amount_off, max_uses, once_per_customer, expires_at, uses]
      properties:
        code: { type: string }
        percent_off: { type: integer, format: int64, nullable: true }
        amount_off: { type: integer, format: int64, nullable: true }
        max_uses: { type: integer, format: int64, nullable: true }
        once_per_customer: { type: boolean }
        expires_at: { type: string, format: date-time, nullable: true }
        uses: { type: integer, format: int64, description: 'Orders that hold it, unpaid ones included.' }
    StockAdjustment:
      type: object
      required: [id, product_id, delta, reason, created_at, sku, available]
      properties:
        id: { type: string, format: uuid }
        product_id: { type: string, format: uuid }
        delta: { type: integer, format: int64 }
        reason: { type: string }
        created_at: { type: string, format: date-time }
        sku: { type: string }
        available: { type: integer, format: int64, description: The stock that it left. }
    Address:
      type: object
      required: [name, line1, city, country]
      properties:
        name: { type: string }
        line1: { type: string }
        line2: { type: string }
        city: { type: string }
        region: { type: string }
        postal_code: { type: string }
        country: { type: string }
        phone: { type: string }
    Amounts:
      description: Rounded half up, once a line. The parts always add up to the total.
      type: object
      required: [currency, prices_include_tax, subtotal, discount, shipping, shipping_tax, tax, total]
      properties:
        currency: { type: string }
        prices_include_tax: { type: boolean }
        subtotal: { type: integer, format: int64 }
        discount: { type: integer, format: int64 }
        shipping: { type: integer, format: int64 }
        shipping_tax: { type: integer, format: int64 }
        tax: { type: integer, format: int64, description: The lines' tax plus `shipping_tax`. }
        total:
          type: integer
          format: int64
          description: '`subtotal - discount + shipping`, plus `tax` unless prices include it.'
    Line:
      type: object
      required:
        [product_id, sku, name, quantity, unit_price, discount, tax_rate_percent, tax, total, refunded_quantity,
         refunded_amount]
      properties:
        product_id: { type: string, format: uuid }
        sku: { type: string }
        name: { type: string }
        quantity: { type: integer, format: int64 }
        unit_price: { type: integer, format: int64 }
        discount: { type: integer, format: int64, description: This line's share of the coupon. }
        tax_rate_percent: { type: string }
        tax: { type: integer, format: int64 }
        total: { type: integer, format: int64 }
        refunded_quantity: { type: integer, format: int64, description: 'Claimed by refunds of items, pending ones included.' }
        refunded_amount: { type: integer, format: int64 }
    CartLine:
      allOf:
        - $ref: '#/components/schemas/Line'
        - type: object
          required: [image_url, active, available]
          properties:
            image_url: { type: string }
            active: { type: boolean, description: 'If false, the line must go before the cart can be ordered.' }
            available: { type: integer, format: int64, nullable: true }
    Cart:
      allOf:
        - $ref: '#/components/schemas/Amounts'
        - type: object
          required: [id, status, order_id, version, items, email, shipping_address, shipping_method, coupon_code]
          properties:
            id: { type: string, format: uuid }
            status: { type: string, x-extensible-enum: [ACTIVE, CHECKED_OUT] }
            order_id: { type: string, format: uuid, nullable: true }
            version: { type: integer, format: int64 }
            items: { type: array, items: { $ref: '#/components/schemas/CartLine' } }
            email: { type: string, nullable: true }
            shipping_address: { allOf: [{ $ref: '#/components/schemas/Address' }], nullable: true }
            shipping_method: { type: string, nullable: true }
            coupon_code: { type: string, nullable: true }
    Order:
      description: The lines, delivery and amounts of a cart, frozen.
      allOf:
        - $ref: '#/components/schemas/Amounts'
        - type: object
          required:
            [id, number, checkout_id, reference, customer_id, cart_id, status, items, email, shipping_address, shipping_method,
             coupon_code, refunded, refundable, expires_at, created_at, payments, refunds, shipments]
          properties:
            id: { type: string, format: uuid }
            number: { type: string, description: For people to quote. }
            checkout_id: { type: string, format: uuid }
            reference: { type: string, nullable: true }
            customer_id: { type: string, format: uuid }
            cart_id: { type: string, format: uuid }
            status: { type: string, x-extensible-enum: [PENDING_PAYMENT, PAID, SHIPPED, COMPLETED, CANCELLED] }
            items: { type: array, items: { $ref: '#/components/schemas/Line' } }
            email: { type: string }
            shipping_address: { $ref: '#/components/schemas/Address' }
            shipping_method: { type: string }
            coupon_code: { type: string, nullable: true }
            refunded: { type: integer, format: int64, description: The refunds that have succeeded. }
            refundable: { type: integer, format: int64, description: 'What was paid, less the refunds that succeeded or still may.' }
            expires_at: { type: string, format: date-time, description: 'When it is cancelled, if still unpaid.' }
            created_at: { type: string, format: date-time }
            payments: { type: array, items: { $ref: '#/components/schemas/Payment' } }
            refunds: { type: array, items: { $ref: '#/components/schemas/Refund' } }
            shipments: { type: array, items: { $ref: '#/components/schemas/Shipment' } }
    Payment:
      type: object
      required:
        [id, order_id, attempt, method, amount, currency, status, provider_id, failure_code, redirect_url, dispute,
         created_at]
      properties:
        id: { type: string, format: uuid }
        order_id: { type: string, format: uuid }
        attempt: { type: integer, format: int64 }
        method: { type: string, x-extensible-enum: [card, hosted, wallet] }
        amount: { type: integer, format: int64 }
        currency: { type: string }
        status:
          type: string
          x-extensible-enum: [INITIATED, PENDING, SUCCEEDED, FAILED]
          description: '`PENDING` is unknown, or waiting for the shopper. Only `FAILED` is sure not to charge.'
        provider_id: { type: string, nullable: true }
        failure_code: { type: string, nullable: true }
        redirect_url: { type: string, nullable: true, description: Where the shopper must go to finish. }
        dispute: { type: string, nullable: true, x-extensible-enum: [open, won, lost] }
        created_at: { type: string, format: date-time }
    Refund:
      type: object
      required: [id, order_id, amount, currency, to, status, origin, items, provider_id, failure_code, created_at]
      properties:
        id: { type: string, format: uuid }
        order_id: { type: string, format: uuid }
        amount: { type: integer, format: int64 }
        currency: { type: string }
        to: { type: string, x-extensible-enum: [original, wallet] }
        status: { type: string, x-extensible-enum: [PENDING, SUCCEEDED, FAILED] }
        origin: { type: string, x-extensible-enum: [shop, provider], description: Where it was started. }
        items: { type: array, items: { $ref: '#/components/schemas/RefundedItem' } }
        provider_id: { type: string, nullable: true }
        failure_code: { type: string, nullable: true }
        created_at: { type: string, format: date-time }
    RefundedItem:
      type: object
      required: [product_id, sku, quantity, amount]
      properties:
        product_id: { type: string, format: uuid }
        sku: { type: string }
        quantity: { type: integer, format: int64 }
        amount: { type: integer, format: int64 }
    Shipment:
      type: object
      required: [id, order_id, status, items, carrier, tracking_number, created_at, shipped_at]
      properties:
        id: { type: string, format: uuid }
        order_id: { type: string, format: uuid }
        status: { type: string, x-extensible-enum: [OPEN, SHIPPED, WITHDRAWN] }
        items: { type: array, items: { $ref: '#/components/schemas/ShippedItem' }, description: Empty until it is sent. }
        carrier: { type: string, nullable: true }
        tracking_number: { type: string, nullable: true }
        created_at: { type: string, format: date-time }
        shipped_at: { type: string, format: date-time, nullable: true }
    ShippedItem:
      type: object
      required: [sku, quantity]
      properties:
        sku: { type: string }
        quantity: { type: integer, format: int64 }
    SubmitToken:
      type: object
      required: [token, expires_at]
      properties:
        token: { type: string }
        expires_at: { type: string, format: date-time }
    NewMessage:
      type: object
      required: [text]
      additionalProperties: false
      properties:
        text: { type: string, description: 'Plain text, up to 2,000 characters.' }
    Message:
      type: object
      required: [id, order_id, text, created_at]
      properties:
        id: { type: string, format: uuid }
        order_id: { type: string, format: uuid }
        text: { type: string }
        created_at: { type: string, format: date-time }
    TimelineEntry:
      type: object
      required: [at, kind, status, text, cause]
      properties:
        at: { type: string, format: date-time }
        kind: { type: string, x-extensible-enum: [transition, payment, refund, webhook, dispute, message] }
        status: { type: string, nullable: true, description: The status that a transition led to. }
        text: { type: string }
        cause: { type: string, description: What set it off. }
    Wallet:
      type: object
      required: [balance, currency]
      properties:
        balance: { type: integer, format: int64 }
        currency: { type: string }
    WalletMovement:
      type: object
      required: [id, kind, customer_id, reference, amount, created_at]
      properties:
        id: { type: string, format: uuid }
        kind: { type: string, x-extensible-enum: [credit, payment, refund, transfer] }
        customer_id: { type: string, format: uuid }
        reference: { type: string, nullable: true }
        amount: { type: integer, format: int64 }
        created_at: { type: string, format: date-time }
    WalletEntry:
      type: object
      required: [id, movement_id, kind, reference, amount, created_at]
      properties:
        id: { type: string, format: uuid }
        movement_id: { type: string, format: uuid }
        kind: { type: string, x-extensible-enum: [credit, payment, refund, transfer] }
        reference: { type: string, nullable: true }
        amount: { type: integer, format: int64, description: Negative for money that left. }
        created_at: { type: string, format: date-time }
    Job:
      type: object
      required: [name, running, started_at, succeeded_at]
      properties:
        name: { type: string }
        running: { type: boolean }
        started_at: { type: string, format: date-time, nullable: true }
        succeeded_at: { type: string, format: date-time, nullable: true }
    Email:
      type: object
      required: [id, order_id, kind, refund_id, resend, to, status, tries, error, created_at, sent_at]
      properties:
        id: { type: string, format: uuid, description: Also the first part of its `Message-ID`. }
        order_id: { type: string, format: uuid }
        kind: { type: string, x-extensible-enum: [receipt, shipped, refund] }
        refund_id: { type: string, format: uuid, nullable: true }
        resend: { type: boolean, description: A further copy that the shopper asked for. }
        to: { type: string }
        status: { type: string, x-extensible-enum: [PENDING, SENT, FAILED], description: It stays `PENDING` without `SMTP_URL`. }
        tries: { type: integer }
        error: { type: string, nullable: true, description: Why the last try failed. }
        created_at: { type: string, format: date-time }
        sent_at: { type: string, format: date-time, nullable: true }
    ParkedMessage:
      type: object
      required: [id, consumer, message_id, subject, body, tries, error, waiting, held_at]
      properties:
        id: { type: string, format: uuid }
        consumer: { type: string }
        message_id: { type: string, format: uuid, description: The event's id. For bytes that are no event it is made from them. }
        subject: { type: string, format: uuid, description: The order's id. For bytes that are no event it is `message_id`. }
        body: { type: string, description: The message itself. }
        tries: { type: integer }
        error: { type: string }
        waiting: { type: integer, description: How many of the order's later events are queued behind it. }
        held_at: { type: string, format: date-time }
    Reconciliation:
      type: object
      required: [id, since, until, movements, error, started_at, finished_at, findings]
      properties:
        id: { type: string, format: uuid }
        since: { type: string, format: date-time }
        until: { type: string, format: date-time }
        movements: { type: integer, format: int64, description: Rows of the provider's report that were read. }
        error: { type: string, nullable: true }
        started_at: { type: string, format: date-time }
        finished_at: { type: string, format: date-time, nullable: true }
        findings:
          type: array
          items: { $ref: '#/components/schemas/Finding' }
          description: The first 100 that were new in this run.
    Finding:
      type: object
      required: [id, kind, subject, order_id, detail, reconciliation_id, created_at, resolved_at]
      properties:
        id: { type: string, format: uuid }
        kind:
          type: string
          x-extensible-enum: [missed_charge, surplus_charge, stray_charge, amount_mismatch, missing_charge, missing_refund, unknown_outcome, outside_refund, refund_failed, dispute]
        subject: { type: string, description: Our id or the provider's for what it is about. }
        order_id: { type: string, format: uuid }
        detail: { type: string }
        reconciliation_id: { type: string, format: uuid, nullable: true }
        created_at: { type: string, format: date-time }
        resolved_at: { type: string, format: date-time, nullable: true, description: Null while it needs a person. }
    Audit:
      type: object
      required: [ok, violations]
      properties:
        ok: { type: boolean }
        violations: { type: array, items: { $ref: '#/components/schemas/Violation' } }
    Violation:
      type: object
      required: [rule, subject, detail]
      properties:
        rule: { type: string }
        subject: { type: string }
        detail: { type: string }
    Health:
      type: object
      required: [status]
      properties:
        status: { type: string, x-extensible-enum: [ok] }
    ImportReport:
      type: object
      required: [dry_run, format, created, updated, unchanged, skipped, stock_kept, changes, skipped_rows, notes]
      properties:
        dry_run: { type: boolean }
        format: { type: string, x-extensible-enum: [plain, woocommerce, shopify] }
        created: { type: integer, format: int64 }
        updated: { type: integer, format: int64 }
        unchanged: { type: integer, format: int64 }
        skipped: { type: integer, format: int64 }
        stock_kept:
          type: integer
          format: int64
          description: 'Known products whose stock differs from the file''s, and was left alone.'
        changes: { type: array, items: { $ref: '#/components/schemas/ImportChange' }, description: The first 100. }
        skipped_rows: { type: array, items: { $ref: '#/components/schemas/ImportRemark' } }
        notes: { type: array, items: { $ref: '#/components/schemas/ImportRemark' }, description: What was adapted on the way in. }
    ImportChange:
      type: object
      required: [row, sku, action, fields]
      properties:
        row: { type: integer, format: int64 }
        sku: { type: string }
        action: { type: string, x-extensible-enum: [create, update] }
        fields: { type: array, items: { $ref: '#/components/schemas/FieldChange' } }
    FieldChange:
      description: A value before and after, written for people.
      type: object
      required: [field, from, to]
      properties:
        field: { type: string }
        from: { type: string }
        to: { type: string }
    ImportRemark:
      type: object
      required: [reason, count, examples]
      properties:
        reason: { type: string }
        count: { type: integer, format: int64, description: 'Rows, or 0 if it is about the whole file.' }
        examples: { type: array, items: { $ref: '#/components/schemas/ImportRow' }, description: The first 20. }
    ImportRow:
      type: object
      required: [row, name]
      properties:
        row: { type: integer, format: int64 }
        name: { type: string, description: 'Its SKU, or failing that its name.' }

    # Requests. An optional field may also be null.
    NewCart:
      type: object
      additionalProperties: false
      properties:
        items: { type: array, items: { $ref: '#/components/schemas/Item' }, nullable: true, maxItems: 200 }
        email: { type: string, nullable: true, maxLength: 254 }
        shipping_address: { allOf: [{ $ref: '#/components/schemas/NewAddress' }], nullable: true }
        shipping_method: { type: string, nullable: true, maxLength: 64 }
        coupon_code: { type: string, nullable: true, maxLength: 64 }
    Item:
      type: object
      additionalProperties: false
      required: [sku, quantity]
      properties:
        sku: { type: string, maxLength: 64 }
        quantity: { type: integer, format: int64, minimum: 1, maximum: 10000 }
    Quantity:
      type: object
      additionalProperties: false
      required: [quantity]
      properties:
        quantity: { type: integer, format: int64, minimum: 1, maximum: 10000 }
    NewAddress:
      type: object
      additionalProperties: false
      required: [name, line1, city, country]
      properties:
        name: { type: string, maxLength: 200 }
        line1: { type: string, maxLength: 200 }
        line2: { type: string, nullable: true, maxLength: 200 }
        city: { type: string, maxLength: 200 }
        region: { type: string, nullable: true, maxLength: 100, description: 'For tax, the code of the region, such as `NY`.' }
        postal_code:
          type: string
          nullable: true
          maxLength: 20
          description: Required where every address of the country has one.
        country: { type: string, description: The two-letter ISO 3166 code. }
        phone: { type: string, nullable: true, maxLength: 40 }
    Delivery:
      type: object
      additionalProperties: false
      required: [email, shipping_address, shipping_method]
      properties:
        email: { type: string, maxLength: 254 }
        shipping_address: { $ref: '#/components/schemas/NewAddress' }
        shipping_method: { type: string, maxLength: 64 }
    CouponChoice:
      type: object
      additionalProperties: false
      required: [code]
      properties:
        code: { type: string, maxLength: 64 }
    NewOrder:
      type: object
      additionalProperties: false
      required: [cart_id]
      properties:
        cart_id: { type: string, format: uuid }
        expected_total:
          type: integer
          format: int64
          nullable: true
          description: The total that the shopper saw. Any other is refused with `total_changed`.
        checkout_id:
          type: string
          format: uuid
          nullable: true
          description: A random UUID that you keep for this cart. By default it comes from the key.
        reference: { type: string, nullable: true, maxLength: 100, description: 'Your own name for the order, unique per customer.' }
    NewPayment:
      type: object
      additionalProperties: false
      required: [method]
      properties:
        method: { type: string, description: '`card`, `hosted` for the provider''s own page, or `wallet`.' }
        payment_method: { type: string, nullable: true, description: 'For `card`, the provider''s id for it. Never a card number.' }
        return_url:
          type: string
          nullable: true
          maxLength: 2000
          description: On `PUBLIC_URL` or one of `CORS_ORIGINS`. By default the order's page.
    NewTransfer:
      type: object
      additionalProperties: false
      required: [to_customer_id, amount]
      properties:
        to_customer_id: { type: string, format: uuid }
        amount: { type: integer, format: int64, minimum: 1, maximum: 99999999 }
    SignIn:
      type: object
      additionalProperties: false
      required: [external_id]
      properties:
        external_id: { type: string, maxLength: 200 }
    NewCredit:
      type: object
      additionalProperties: false
      required: [amount, reference]
      properties:
        amount: { type: integer, format: int64, minimum: 1, maximum: 99999999 }
        reference: { type: string, maxLength: 100, description: 'Names the reason, such as a ticket.' }
    ProductDetails:
      type: object
      additionalProperties: false
      required: [name, price]
      properties:
        name: { type: string, maxLength: 200 }
        price: { type: integer, format: int64, minimum: 0, maximum: 99999999 }
        description: { type: string, nullable: true, maxLength: 5000 }
        image_url:
          type: string
          nullable: true
          maxLength: 2000
          description: 'An http or https URL, or a path that starts with one slash.'
        active: { type: boolean, nullable: true, default: true }
        stock:
          type: integer
          format: int64
          nullable: true
          minimum: 0
          maximum: 1000000000
          description: 'For a new product. Without it, stock is not tracked.'
    StockChange:
      type: object
      additionalProperties: false
      properties:
        delta:
          type: integer
          format: int64
          nullable: true
          minimum: -1000000000
          maximum: 1000000000
          description: 'Not 0, unless tracking starts.'
        reason: { type: string, nullable: true, maxLength: 200 }
        start_tracking: { type: boolean, nullable: true, description: Must be true for a product whose stock is not tracked yet. }
    ShippingTerms:
      type: object
      additionalProperties: false
      required: [name, price]
      properties:
        name: { type: string, maxLength: 200 }
        price: { type: integer, format: int64, minimum: 0, maximum: 99999999 }
        free_from: { type: integer, format: int64, nullable: true, minimum: 0, maximum: 99999999 }
        countries: { type: array, items: { type: string }, nullable: true, description: Two-letter codes. None means everywhere. }
        active: { type: boolean, nullable: true, default: true }
    TaxTerms:
      type: object
      additionalProperties: false
      required: [rate_percent]
      properties:
        rate_percent: { type: string, description: 'From 0 to 100, with up to four decimals.' }
    CouponTerms:
      description: Give either `percent_off` or `amount_off`.
      type: object
      additionalProperties: false
      properties:
        percent_off: { type: integer, format: int64, nullable: true, minimum: 1, maximum: 100 }
        amount_off: { type: integer, format: int64, nullable: true, minimum: 1, maximum: 99999999 }
        max_uses: { type: integer, format: int64, nullable: true, minimum: 1, maximum: 1000000000 }
        once_per_customer:
          type: boolean
          nullable: true
          description: 'Binds only customers who sign in, since a guest can start afresh.'
        expires_at: { type: string, format: date-time, nullable: true }
    Tracking:
      type: object
      additionalProperties: false
      properties:
        carrier: { type: string, nullable: true, maxLength: 100 }
        tracking_number: { type: string, nullable: true, maxLength: 100 }
    NewRefund:
      description: Give exactly one of `amount`, `items` and `full`.
      type: object
      additionalProperties: false
      properties:
        amount: { type: integer, format: int64, nullable: true, minimum: 1, maximum: 99999999 }
        items: { type: array, items: { $ref: '#/components/schemas/Item' }, nullable: true, maxItems: 200 }
        full: { type: boolean, nullable: true, description: All that is left. }
        restock: { type: boolean, nullable: true, description: Put the units back in stock. Not with `amount`. }
        to: { type: string, nullable: true, description: '`original`, the default, or `wallet`.' }
