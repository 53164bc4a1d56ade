"""The routes, in the order that the spec lists them."""

from rollseal.api.routes import characters, exports, probes, receipts, rolls, rules, tables, tickets

BLUEPRINTS = tuple(
    module.routes
    for module in (rolls, characters, exports, rules, receipts, tickets, tables, probes)
)
