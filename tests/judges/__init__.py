"""The judges: Scratch's own software, as tests and benchmarks reach it.

| Fixture     | Module      | What it is                                          |
|-------------|-------------|-----------------------------------------------------|
| `vm`        | `official`  | the official VM under Node, and the two parsers     |
| `editor`    | `editor`    | the real editor in headless Chromium                |
| `turbowarp` | `turbowarp` | the compiling player, with the API of `vm`          |
| `browser`   | `browser`   | that Chromium, for any other page                   |

`accessibility.serious_violations(page)` runs axe-core on any page.

The npm packages are installed on first use, outside the checkout: see `install`.
"""
