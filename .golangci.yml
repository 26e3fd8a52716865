version: "2"

run:
  allow-serial-runners: true # A second run waits for the first.

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/oncecart/oncecart]

linters:
  default: standard # errcheck, govet, ineffassign, staticcheck, unused
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - exhaustive
    - forbidigo
    - gocognit
    - gocritic
    - gosec
    - intrange
    - makezero
    - misspell
    - modernize
    - nilnesserr
    - noctx
    - nolintlint
    - revive
    - rowserrcheck
    - sqlclosecheck
    - testifylint
    - unconvert
    - usestdlibvars
    - wastedassign

  exclusions:
    presets: [std-error-handling] # Close, Flush and printing
    rules:
      # Tests and development tools talk to servers and files of their own.
      - path: _test\.go$
        linters: [bodyclose, gosec, noctx]
      - path: ^(internal/dev|cmd/loadtest)/
        linters: [gosec]
      - path: ^internal/dev/needs/
        linters: [forbidigo]

  settings:
    exhaustive:
      default-signifies-exhaustive: true
    forbidigo:
      analyze-types: true
      forbid:
        - pattern: ^testing\.(T|B|F|TB)\.Skip(f|Now)?$
          msg: use needs.Skip, which fails under CI
        - pattern: ^gorm\.DB\.(Save|AutoMigrate)$
          msg: Save writes past a version guard, and the schema comes from migrations alone
        - pattern: ^gin\.Context\.(Must)?Bind.*$
          msg: it writes a 400 of its own instead of a problem
    gocognit:
      min-complexity: 25
    gosec:
      excludes:
        - G104 # errcheck reports unchecked errors.
        - G304 # Commands open the files that their user names.
        - G404 # Jitter needs no cryptographic randomness.
    misspell:
      mode: restricted # comments only
    nolintlint:
      require-explanation: true
      require-specific: true
    revive:
      rules:
        - name: context-keys-type
        - name: early-return
        - name: error-naming
        - name: error-return
        - name: indent-error-flow
        - name: package-comments
        - name: receiver-naming
        - name: superfluous-else
        - name: unreachable-code
        - name: var-declaration
    testifylint:
      disable: [float-compare, require-error]

    # Imports point down: app, server, adapter, checkout, shop, once, platform.
    depguard:
      rules:
        server:
          files: ["**/internal/server/**", "!$test"]
          deny:
            - { pkg: github.com/oncecart/oncecart/internal/app, desc: imports point down }
        adapter:
          files: ["**/internal/adapter/**", "!$test"]
          deny:
            - { pkg: github.com/oncecart/oncecart/internal/app, desc: imports point down }
            - { pkg: github.com/oncecart/oncecart/internal/server, desc: imports point down }
        checkout:
          files: ["**/internal/checkout/**", "!$test"]
          deny:
            - { pkg: github.com/oncecart/oncecart/internal/app, desc: imports point down }
            - { pkg: github.com/oncecart/oncecart/internal/server, desc: imports point down }
            - { pkg: github.com/oncecart/oncecart/internal/adapter, desc: imports point down }
        shop:
          files: ["**/internal/shop/**", "!$test"]
          list-mode: lax
          allow: [github.com/oncecart/oncecart/internal/shop/pricing] # arithmetic, not a noun with tables
          deny:
            - { pkg: github.com/oncecart/oncecart/internal/app, desc: imports point down }
            - { pkg: github.com/oncecart/oncecart/internal/server, desc: imports point down }
            - { pkg: github.com/oncecart/oncecart/internal/adapter, desc: imports point down }
            - { pkg: github.com/oncecart/oncecart/internal/checkout, desc: imports point down }
            - { pkg: github.com/oncecart/oncecart/internal/shop, desc: what spans two nouns belongs in checkout }
        pricing:
          files: ["**/internal/shop/pricing/**", "!$test"]
          deny:
            - { pkg: github.com/oncecart/oncecart/internal/platform/database, desc: pricing is pure }
            - { pkg: gorm.io, desc: pricing is pure }
        once:
          files: ["**/internal/once/**", "!$test"]
          deny:
            - { pkg: github.com/oncecart/oncecart/internal/app, desc: imports point down }
            - { pkg: github.com/oncecart/oncecart/internal/server, desc: imports point down }
            - { pkg: github.com/oncecart/oncecart/internal/adapter, desc: imports point down }
            - { pkg: github.com/oncecart/oncecart/internal/checkout, desc: imports point down }
            - { pkg: github.com/oncecart/oncecart/internal/shop, desc: imports point down }
        platform:
          files: ["**/internal/platform/**", "!$test"]
          deny:
            - { pkg: github.com/oncecart/oncecart/internal/app, desc: imports point down }
            - { pkg: github.com/oncecart/oncecart/internal/server, desc: imports point down }
            - { pkg: github.com/oncecart/oncecart/internal/adapter, desc: imports point down }
            - { pkg: github.com/oncecart/oncecart/internal/checkout, desc: imports point down }
            - { pkg: github.com/oncecart/oncecart/internal/shop, desc: imports point down }
            - { pkg: github.com/oncecart/oncecart/internal/once, desc: imports point down }
        dev:
          files: ["**/internal/**", "!**/internal/dev/**", "!$test"]
          deny:
            - { pkg: github.com/oncecart/oncecart/internal/dev, desc: only commands and tests use development code }
        gin:
          files: ["$all", "!**/internal/server/**"]
          deny:
            - { pkg: github.com/gin-gonic/gin, desc: Gin stays in internal/server }
