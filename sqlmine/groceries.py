"""The bundled example: a year of invented orders at a small chain of grocers."""

import io
import random
from datetime import date, timedelta
from typing import Any

from sqlmine import api
from sqlmine.engines import Database, Output, Relation
from sqlmine.errors import InputError
from sqlmine.result import Result

TABLE = "grocery_orders"
_MARK = "sqlmine: example data"
_STORES = ("Harbour", "Hillside", "Market Square", "Riverside", "Station")

# Product: department, price, and the chance that any order has it.
_PRODUCTS = {
    "whole milk": ("dairy", 1.25, 0.28),
    "butter": ("dairy", 2.40, 0.09),
    "eggs": ("dairy", 2.90, 0.16),
    "yogurt": ("dairy", 0.95, 0.12),
    "parmesan": ("dairy", 3.80, 0.01),
    "mozzarella": ("dairy", 1.60, 0.02),
    "cheddar": ("dairy", 3.10, 0.06),
    "bread": ("bakery", 1.80, 0.24),
    "croissants": ("bakery", 2.20, 0.04),
    "burger buns": ("bakery", 1.50, 0.005),
    "bananas": ("produce", 1.10, 0.22),
    "apples": ("produce", 2.00, 0.13),
    "tomatoes": ("produce", 1.90, 0.09),
    "basil": ("produce", 0.90, 0.005),
    "avocados": ("produce", 2.30, 0.03),
    "limes": ("produce", 0.80, 0.01),
    "onions": ("produce", 0.95, 0.10),
    "carrots": ("produce", 0.70, 0.08),
    "leeks": ("produce", 1.30, 0.01),
    "potatoes": ("produce", 1.70, 0.09),
    "minced beef": ("meat and fish", 4.50, 0.04),
    "chicken": ("meat and fish", 5.20, 0.08),
    "bacon": ("meat and fish", 2.80, 0.03),
    "salmon": ("meat and fish", 6.40, 0.02),
    "spaghetti": ("pantry", 1.10, 0.03),
    "tomato sauce": ("pantry", 1.70, 0.02),
    "rice": ("pantry", 1.60, 0.05),
    "flour": ("pantry", 1.00, 0.02),
    "sugar": ("pantry", 1.10, 0.03),
    "baking powder": ("pantry", 1.20, 0.002),
    "tortilla chips": ("pantry", 1.90, 0.02),
    "salsa": ("pantry", 1.80, 0.004),
    "ketchup": ("pantry", 2.10, 0.02),
    "cereal": ("pantry", 2.70, 0.05),
    "chocolate": ("pantry", 1.50, 0.11),
    "coffee": ("drinks", 4.20, 0.09),
    "orange juice": ("drinks", 2.10, 0.07),
    "beer": ("drinks", 5.50, 0.07),
    "white wine": ("drinks", 7.90, 0.03),
    "charcoal": ("household", 6.00, 0.001),
    "nappies": ("household", 8.50, 0.005),
    "baby wipes": ("household", 1.40, 0.004),
}
_ALL_YEAR = range(1, 13)
# What an order may be for: its chance, its months, its stores, and what it tends to need.
_ERRANDS = (
    (0.08, _ALL_YEAR, _STORES, ("spaghetti", "tomato sauce", "parmesan", "minced beef")),
    (0.05, _ALL_YEAR, _STORES, ("flour", "sugar", "butter", "eggs", "baking powder")),
    (0.04, _ALL_YEAR, _STORES, ("tortilla chips", "salsa", "avocados", "limes")),
    (0.08, _ALL_YEAR, _STORES, ("cereal", "whole milk", "bananas")),
    (0.04, _ALL_YEAR, _STORES, ("nappies", "baby wipes")),
    (0.08, range(5, 10), _STORES, ("tomatoes", "mozzarella", "basil")),
    (0.12, range(6, 9), _STORES, ("charcoal", "burger buns", "minced beef", "ketchup", "beer")),
    (0.10, (1, 2, 11, 12), _STORES, ("leeks", "potatoes", "carrots")),
    (0.15, _ALL_YEAR, ("Harbour",), ("salmon", "white wine")),
    (0.20, _ALL_YEAR, ("Station",), ("croissants", "coffee", "orange juice")),
)


def order_lines(orders: int = 5000, seed: int = 1) -> str:
    """The example table, as CSV."""
    dice = random.Random(seed)
    lines = ["order_id,ordered_on,store,customer_id,product,department,quantity,price"]
    for order_id in range(1, orders + 1):
        day = date(2026, 1, 1) + timedelta((order_id - 1) * 365 // orders)
        store, customer_id = dice.choice(_STORES), dice.randint(1, orders // 10 + 1)
        products = {name for name, (*_, chance) in _PRODUCTS.items() if dice.random() < chance}
        for chance, months, stores, needs in _ERRANDS:
            if day.month in months and store in stores and dice.random() < chance:
                products.update(name for name in needs if dice.random() < 0.75)
        for name in sorted(products or {"whole milk"}):
            department, price, _ = _PRODUCTS[name]
            quantity = dice.choice((1, 1, 1, 2, 3))
            lines.append(
                f"{order_id},{day},{store},{customer_id},{name},{department},{quantity},{price}"
            )
    return "\n".join(lines)


def example(db: Any = None) -> Result:
    """Stores the example as the table grocery_orders, and mines it into the result "grocery"."""
    import pyarrow.csv

    database = Database(db)
    # This connection stays open, so that a database file is opened once.
    with database.connect("create") as engine:
        with engine.transaction():
            schema = engine.work_schema = engine.catalog.default_schema()
            engine.catalog.check_can_create(schema)
            earlier = engine.catalog.find(schema, TABLE)
            if earlier and earlier.comment != _MARK:
                raise InputError(f'You have a table "{TABLE}" already. Use another --db.')
            if not earlier:
                # Arrow would import pandas to convert Python values, which takes longer than a run.
                orders = pyarrow.csv.read_csv(io.BytesIO(order_lines().encode()))
                lines = engine.transfer.load("example", orders.to_reader())
                relation = Relation(schema, TABLE, comment=_MARK)
                engine.publisher.create(Output(relation, engine.sql.all_rows(lines)))
        return api.mine(
            database, TABLE, basket="order_id", item="product", min_support=0.01, name="grocery"
        )
