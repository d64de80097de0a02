{# Counting the pairs of many items in an array. `fold` is Fold in sqlmine/mining/search/plans.py.

   Each first item has a row of slots. A common partner has a slot of its own, so its count is exact.
   Rare partners share slots, and are counted again only where their slot reaches the threshold. #}


{# The slot of a rare partner: the low bits of its code. #}
{% macro shared_slot(d, fold) %}{{ d.bit_and('last_code', fold.shared - 1) }}{% endmacro %}


{# One row per slot in at least `floor` baskets, for one batch: (first_code, slot, basket_count). #}
{% macro count_slots(d, baskets, fold, floor, batch, longest=none) %}
{% set row = d.quotient('first_code', fold.batches) if fold.batches > 1 else 'first_code' %}
{% set slot %}
CASE WHEN last_code >= {{ fold.first_common }} THEN last_code - {{ fold.offset }} ELSE {{ sqlmine.shared_slot(d, fold) }} END
{%- endset %}
WITH counts AS (
    SELECT {{ d.below('carried + ' ~ slot, fold.slots) }} AS place, {{ sqlmine.basket_count(baskets) }} AS basket_count
    FROM ({{ sqlmine.basket_pairs(d, baskets, batch, fold.batches, longest, carried=row ~ ' * ' ~ fold.width, spread=fold.parts == 1) }}) AS pairs
    GROUP BY 1
    HAVING {{ sqlmine.basket_count(baskets) }} >= {{ floor }}
)
SELECT
    CAST({{ d.quotient('place', fold.width) }} * {{ fold.batches }} + {{ batch }} AS INTEGER) AS first_code,
    CAST({{ d.remainder('place', fold.width) }} AS INTEGER) AS slot,
    basket_count
FROM counts
{% endmacro %}


{# One row: the pairs in all shared `slots`, which are to be counted again. #}
{% macro pairs_in_doubt(slots, fold) %}
SELECT coalesce(sum(basket_count), 0) FROM {{ slots }} WHERE slot < {{ fold.shared }}
{% endmacro %}


{# One row per pair in at least `floor` baskets, for one batch: (first_code, last_code, basket_count).
   The shared `slots` of an item are marked in the bits of one number, several slots to a bit. #}
{% macro unfolded_pairs(d, baskets, fold, slots, floor, batch, batches, longest=none) %}
{% set bits = 63 %}
{% set doubts %}
SELECT first_code AS code, bit_or({{ d.shift_left('CAST(1 AS BIGINT)', '(' ~ d.remainder('slot', bits) ~ ')') }}) AS doubts
FROM {{ d.lookup(slots) }} AS slots
WHERE slot < {{ fold.shared }}
GROUP BY first_code
{% endset %}
{% set pairs %}
{{ sqlmine.basket_pairs(d, baskets, batch, batches, longest, doubts, 'doubts') }}
  AND last_code < {{ fold.first_common }}
  AND {{ d.bit_and(d.shift_right('carried', '(' ~ d.remainder(sqlmine.shared_slot(d, fold), bits) ~ ')'), 1) }} = 1
{% endset %}
({{ sqlmine.count_pairs(d, baskets, pairs, floor) }})
UNION ALL
SELECT first_code, slot + {{ fold.offset }}, basket_count
FROM {{ slots }}
WHERE slot >= {{ fold.shared }} AND {{ d.remainder('first_code', batches) }} = {{ batch }}
{% endmacro %}
