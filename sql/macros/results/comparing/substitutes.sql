{# Pairs that meet far less than chance would have it. docs/guides/comparing.md explains the method. #}


{# One row per coded item that the baskets have, as band_rates takes them. #}
{% macro supported_items(d, profile, coding) %}
SELECT
    items.code, items.segment_id, counts.basket_count,
    {{ d.real('counts.basket_count') }} / segments.baskets AS support
FROM (SELECT code, CAST(sum(baskets) AS BIGINT) AS basket_count FROM {{ profile }} GROUP BY code) AS counts
JOIN {{ d.lookup(coding.items) }} AS items ON items.code = counts.code
JOIN {{ d.lookup(coding.segments.table) }} AS segments ON segments.segment_id = items.segment_id
{% endmacro %}


{# One row per coded item with a category in `labels`. `item` names the column that joins them. #}
{% macro item_categories(d, items, labels, item) %}
SELECT items.code, labels.category
FROM {{ items }} AS items
JOIN {{ d.lookup(labels) }} AS labels ON labels.item = items.{{ item }}
WHERE labels.category IS NOT NULL
{% endmacro %}


{# One row per item that may be expected in `least` baskets with another of its `family`.

   By the Cauchy-Schwarz inequality, no pair is expected in more baskets than the product of its items'
   `reach`. The `tier` is a rounded logarithm of the reach, on which such pairs can be joined.
   Two items of one `attribute` of a wide table can never meet. #}
{% macro item_reaches(d, rates, items, categories, is_wide, least) %}
WITH reaches AS (
    SELECT
        reaches.code, reach,
        CAST(dense_rank() OVER (ORDER BY segment_id{{ ', category' if categories else '' }}) AS INTEGER) AS family,
        {{ d.element('(' ~ d.split('stored_item', "'='") ~ ')', 1) if is_wide else 'reaches.code' }} AS attribute
    FROM (SELECT code, sqrt({{ sqlmine.steady_sum('baskets * rate * rate') }}) AS reach FROM {{ rates }} GROUP BY code) AS reaches
    JOIN {{ d.lookup(items) }} AS items ON items.code = reaches.code
    {% if categories %}
    JOIN ({{ categories }}) AS categories ON categories.code = reaches.code
    {% endif %}
)
SELECT code, reach, family, attribute, CAST(floor(4 * ln(reach)) AS INTEGER) AS tier
FROM (SELECT *, max(reach) OVER (PARTITION BY family) AS furthest FROM reaches) AS reaches
WHERE reach * furthest >= {{ least }}
{% endmacro %}


{# One row per pair of a family that may be expected in `least` baskets, with the `most` that it can be.
   Each item is joined only to the tiers that reach far enough, so other pairs are never formed. #}
{% macro reachable_pairs(d, reaches, least) %}
{% set lowest = 'CAST(floor(4 * ln(' ~ least ~ ' / reach)) AS INTEGER) - 1' %}
SELECT
    least(one.code, other.code) AS first_code, greatest(one.code, other.code) AS other_code,
    one.reach * other.reach AS most
FROM ({{ d.explode_series(lowest, 'tier', 'other_tier', reaches ~ ' AS reaches', 'reaches.*') }}) AS one
JOIN {{ d.lookup(reaches) }} AS other ON other.family = one.family AND other.tier = one.other_tier
WHERE (other.tier < one.tier OR other.code < one.code)
  AND one.reach * other.reach >= {{ least }} AND one.attribute <> other.attribute
{% endmacro %}


{# One row per basket that holds two or more items of `reaches`, with only those. #}
{% macro reachable_baskets(d, baskets, reaches) %}
{% set weight = 'weight, ' if baskets.weighted else '' %}
SELECT {{ d.with_rowid() }} {{ weight }}codes
FROM (
    SELECT {{ weight }}{{ d.collect_codes('code') }} AS codes
    FROM ({{ d.explode('codes', 'code', baskets.table, weight ~ 'rowid AS basket_id') }}) AS lines
    WHERE code IN (SELECT code FROM {{ d.lookup(reaches) }})
    GROUP BY {{ weight }}basket_id
    HAVING count(*) > 1
) AS narrowed
{% endmacro %}


{# One row per reachable pair whose `basket_count` may be far below what is expected. #}
{% macro rare_pairs(d, pairs, counts, method) %}
SELECT pairs.first_code, pairs.other_code AS last_code, CAST(coalesce(basket_count, 0) AS BIGINT) AS basket_count
FROM {{ pairs }} AS pairs
LEFT JOIN {{ d.lookup(counts) }} AS counts ON counts.first_code = pairs.first_code AND counts.last_code = pairs.other_code
WHERE coalesce(basket_count, 0) <= {{ method.most_of_expected }} * most
{% endmacro %}


{# One row per rare pair that is far below its `expected_count`.

   Two unrelated kits each make their own baskets large, and among large baskets they would look like
   rivals. So a pair is tested against a `cautious_count`, which is no more than the sizes of all
   baskets give for any two items as common. #}
{% macro short_pairs(d, pairs, rates, items, profile, items_compete, method) %}
WITH expectations AS (
    SELECT first_code, last_code, basket_count, {{ sqlmine.expected_together(items_compete) }} AS expected_count
    FROM {{ pairs }} AS pairs
    JOIN {{ d.lookup(rates) }} AS a ON a.code = pairs.first_code
    JOIN {{ d.lookup(rates) }} AS b ON b.code = pairs.last_code AND b.band = a.band
    GROUP BY first_code, last_code, basket_count
),
usual AS (
    SELECT
        segment_id,
        greatest({{ sqlmine.steady_sum('portion * size * (size - 1)') }} / nullif(power({{ sqlmine.steady_sum('portion * size') }}, 2), 0), 1) AS lift
    FROM ({{ sqlmine.size_bands(d, profile) }}) AS bands
    GROUP BY segment_id
)
SELECT expectations.*, least(expected_count, usual.lift * a.basket_count * b.support) AS cautious_count
FROM expectations
JOIN {{ d.lookup(items) }} AS a ON a.code = first_code
JOIN {{ d.lookup(items) }} AS b ON b.code = last_code
JOIN usual ON usual.segment_id = a.segment_id
WHERE expected_count >= {{ method.least_expected }} AND expectations.basket_count <= {{ method.most_of_expected }} * expected_count
{% endmacro %}


{# One row per customer and coded item of theirs, with the `baskets` that hold it. The code 0 stands
   for all their baskets that hold any. #}
{% macro customer_items(d, baskets, segmented) %}
WITH numbered AS (
    SELECT {{ sqlmine.customer_number() }} AS customer_id, {{ d.append('codes', 0) }} AS codes, weight
    FROM (
        SELECT rowid, customer, codes, {{ 'segment_id' if segmented else '0' }} AS segment_id, {{ sqlmine.basket_weight(baskets) }} AS weight
        FROM {{ baskets.table }}
    ) AS baskets
)
SELECT CAST(customer_id AS INTEGER) AS customer_id, code, {{ d.real('sum(weight)') }} AS baskets
FROM ({{ d.explode('codes', 'code', 'numbered', 'customer_id, weight') }}) AS lines
GROUP BY customer_id, code
{% endmacro %}


{# One row per row of customer_items but the totals, with all the customer's `trips`. #}
{% macro customer_shares(held) %}
SELECT held.*, totals.baskets AS trips
FROM {{ held }} AS held
JOIN (SELECT * FROM {{ held }} WHERE code = 0) AS totals ON totals.customer_id = held.customer_id
WHERE held.code > 0
{% endmacro %}


{# One row per coded item, with its `baskets` and the `trips` of its segment.
     taste     the variance of a customer's rate of buying it, as a multiple of the overall rate squared
     lumpiness the sum of the squares of the customers' shares of all trips #}
{% macro item_tastes(d, shares, items) %}
WITH described AS (
    SELECT shares.*, items.segment_id FROM {{ shares }} AS shares JOIN {{ d.lookup(items) }} AS items ON items.code = shares.code
),
segments AS (
    SELECT segment_id, sum(trips) AS trips, sum(trips * trips) / power(sum(trips), 2) AS lumpiness
    FROM (SELECT DISTINCT segment_id, customer_id, trips FROM described) AS customers
    GROUP BY segment_id
),
counted AS (
    SELECT
        segment_id, code, sum(baskets) AS baskets,
        {{ sqlmine.steady_sum('baskets * (baskets - 1) / greatest(trips - 1, 1)') }} AS repeats
    FROM described
    GROUP BY segment_id, code
)
SELECT code, baskets, trips, lumpiness, greatest(repeats * trips / (baskets * baskets) - 1, 0) AS taste
FROM counted
JOIN segments ON segments.segment_id = counted.segment_id
{% endmacro %}


{# How unlikely a count of `observed` or less is where `expected` are: the chance is at most
   exp(-evidence), by Chernoff's bound. The count is a Poisson one, whose mean may itself vary by
   `spread`, a variance relative to its square. #}
{% macro shortfall_evidence(observed, expected, spread=none) -%}
CASE WHEN {{ observed }} < {{ expected }} THEN
    CASE WHEN {{ observed }} > 0 THEN {{ observed }} * ln({{ observed }} / {{ expected }}) ELSE 0 END + {% if spread %}CASE
        WHEN {{ spread }} > 0.000001
        THEN ({{ observed }} + 1 / {{ spread }}) * ln((1 + {{ expected }} * {{ spread }}) / (1 + {{ observed }} * {{ spread }}))
        ELSE {{ expected }} - {{ observed }}
    END{% else %}{{ expected }} - {{ observed }}{% endif %}

ELSE 0 END
{%- endmacro %}


{# One row per short pair that is a discovery among that many `tests`, with its `evidence`.
   By chance alone, the `tastes` for two items may fall on different customers. #}
{% macro clear_shortfalls(d, pairs, tastes, tests, method) %}
{% set weighed %}
SELECT weighed.*, {{ sqlmine.small_exp('-evidence') }} AS p_value
FROM (
    SELECT
        pairs.*,
        {{ sqlmine.shortfall_evidence('basket_count', 'cautious_count', '(a.lumpiness * a.taste * b.taste)' if tastes else none) }} AS evidence
    FROM {{ pairs }} AS pairs
    {% if tastes %}
    JOIN {{ d.lookup(tastes) }} AS a ON a.code = pairs.first_code
    JOIN {{ d.lookup(tastes) }} AS b ON b.code = pairs.last_code
    {% endif %}
) AS weighed
{% endset %}
SELECT * FROM ({{ sqlmine.with_q_values(weighed, tests) }}) AS tested WHERE q_value <= {{ method.error_rate }}
{% endmacro %}


{# One row per item of some pair and `block` of a bitmap, with a bit for each customer who bought it. #}
{% macro buyer_masks(d, shares, pairs) %}
SELECT code, block, {{ d.bitmap_or() }}
FROM (
    SELECT code, {{ d.shift_right('customer_id', 9) }} AS block, {{ d.bitmap_with_bit(d.bit_and('customer_id', 511)) }}
    FROM {{ shares }}
    WHERE code IN (SELECT first_code FROM {{ d.lookup(pairs) }} UNION SELECT last_code FROM {{ d.lookup(pairs) }})
) AS marks
GROUP BY code, block
{% endmacro %}


{# One row per row of customer_shares for the first item of some pair: at most `most` of each item's
   buyers, evenly spaced. #}
{% macro some_buyers(d, shares, pairs, most) %}
SELECT code, customer_id, baskets, trips
FROM (
    SELECT
        *, row_number() OVER (PARTITION BY code ORDER BY customer_id) - 1 AS place,
        {{ d.quotient('count(*) OVER (PARTITION BY code) - 1', most) }} + 1 AS step
    FROM {{ shares }}
    WHERE code IN (SELECT first_code FROM {{ d.lookup(pairs) }})
) AS buyers
WHERE {{ d.remainder('place', 'step') }} = 0
{% endmacro %}


{# One row per clear shortfall, with the `shared_customers` who bought both items. The `overlap` is the
   rate at which `buyers` of the first item buy the other, as a multiple of everyone's rate. #}
{% macro shared_shortfalls(d, pairs, masks, buyers, shares, tastes) %}
WITH shared AS (
    SELECT first_code, last_code, sum({{ d.bitmap_count('a', 'b') }}) AS customers
    FROM {{ masks }} AS a
    JOIN {{ d.lookup(pairs) }} AS pairs ON pairs.first_code = a.code
    LEFT JOIN {{ d.lookup(masks) }} AS b ON b.code = pairs.last_code AND b.block = a.block
    GROUP BY first_code, last_code
),
rates AS (
    SELECT first_code, last_code, {{ sqlmine.steady_sum('a.baskets * coalesce(b.baskets, 0) / a.trips') }} / sum(a.baskets) AS rate
    FROM {{ buyers }} AS a
    JOIN {{ d.lookup(pairs) }} AS pairs ON pairs.first_code = a.code
    LEFT JOIN {{ d.lookup(shares) }} AS b ON b.code = pairs.last_code AND b.customer_id = a.customer_id
    GROUP BY first_code, last_code
)
SELECT pairs.*, CAST(coalesce(shared.customers, 0) AS BIGINT) AS shared_customers, rates.rate * b.trips / b.baskets AS overlap
FROM {{ pairs }} AS pairs
JOIN shared ON shared.first_code = pairs.first_code AND shared.last_code = pairs.last_code
JOIN rates ON rates.first_code = pairs.first_code AND rates.last_code = pairs.last_code
JOIN {{ d.lookup(tastes) }} AS b ON b.code = pairs.last_code
{% endmacro %}


{# One row per clear shortfall, with its items as the result has them, and a `score` to rank by: the
   evidence times the share of the expected baskets that is missing. With customers, the same of what
   their own trips lead one to expect comes first. #}
{% macro substitute_pairs(d, pairs, coding, has_customer, method) %}
{% set own = '(expected_count * overlap)' %}
{% set same %}overlap >= {{ method.same_customers }} AND basket_count <= {{ method.most_of_expected }} * {{ own }}{% endset %}
SELECT
    {{ 'segments.segment,' if coding.segments.segmented else '' }}
    least(a.stored_item, b.stored_item) AS item,
    greatest(a.stored_item, b.stored_item) AS other_item,
    {% if has_customer %}
    {{ same }} AS same_customers,
    CASE WHEN {{ same }} THEN {{ sqlmine.shortfall_evidence('basket_count', own) }} * (1 - basket_count / {{ own }}) ELSE 0 END AS own_score,
    {% endif %}
    evidence * (1 - basket_count / expected_count) AS score,
    pairs.*
FROM {{ pairs }} AS pairs
JOIN {{ d.lookup(coding.items) }} AS a ON a.code = pairs.first_code
JOIN {{ d.lookup(coding.items) }} AS b ON b.code = pairs.last_code
JOIN {{ d.lookup(coding.segments.table) }} AS segments ON segments.segment_id = a.segment_id
{% endmacro %}


{% macro best_substitutes_first(segmented, has_customer) -%}
{{ 'floor(own_score * 1000000) DESC, ' if has_customer else '' }}floor(score * 1000000) DESC, {{ 'segment ASC NULLS LAST, ' if segmented else '' }}item, other_item
{%- endmacro %}
