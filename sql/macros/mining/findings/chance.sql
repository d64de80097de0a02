{# What chance would give, and how far a count is beyond it. docs/guides/findings.md explains the method,
   and Method in sqlmine/mining/findings/method.py the argument `method`. #}


{# A sum that is the same in any order, on any engine: its terms are whole multiples of 2^-30.
   Otherwise rounding would break ties differently from run to run. #}
{% macro steady_sum(term) -%}
(sum(round(({{ term }}) * {{ 2 ** 30 }})) / {{ 2 ** 30 }})
{%- endmacro %}


{# One row per frequent item. `item` is as users know it. `place` numbers those, and breaks ties
   the same way whatever the codes. `kinds` is the number of frequent items in its segment, and
   `consequents` of those that a consequent may hold. #}
{% macro placed_items(d, itemsets, items, segments, item, order) %}
SELECT
    items.code, itemsets.itemset_key, items.segment_id, itemsets.basket_count, {{ item }} AS item,
    is_anchor, {{ d.real('itemsets.basket_count') }} / segments.baskets AS support, segments.baskets AS all_baskets,
    CAST(dense_rank() OVER (ORDER BY items.segment_id, {{ order }}) AS INTEGER) AS place,
    {{ d.real('count(*) OVER (PARTITION BY items.segment_id)') }} AS kinds,
    {{ d.real('count(CASE WHEN in_consequent THEN 1 END) OVER (PARTITION BY items.segment_id)') }} AS consequents
FROM {{ itemsets }} AS itemsets
JOIN {{ d.lookup(items) }} AS items ON items.code = itemsets.first_code
JOIN {{ d.lookup(segments) }} AS segments ON segments.segment_id = items.segment_id
WHERE itemsets.size = 1
{% endmacro %}


{# One row per band: its `baskets`, their `portion` of the segment's, and their mean `size`. #}
{% macro size_bands(d, profile) %}
SELECT
    segment_id, band, {{ d.real('baskets') }} AS baskets, {{ d.real('lines') }} / baskets AS size,
    baskets / {{ d.real('sum(baskets) OVER (PARTITION BY segment_id)') }} AS portion,
    {{ d.real('sum(lines) OVER (PARTITION BY segment_id) - lines') }} AS other_lines
FROM {{ profile }}
WHERE code = 0
{% endmacro %}


{# One row per frequent item and band that has it: the `rate` at which the band's baskets hold the
   item, and its `ratio` to that of all baskets.

   A large kit makes its own baskets large, and would then look like chance among them. So a rate is
   `credible` up to one half, or up to three times the odds that the item's share of the lines in
   other bands gives in baskets of that size. Where it is far higher, that is its `kit_rate`,
   which serves between such items only. #}
{% macro band_rates(d, profile, items) %}
WITH bands AS ({{ sqlmine.size_bands(d, profile) }}),
seen AS {{ d.once() }} (
    SELECT
        items.code, items.segment_id, bands.band, bands.baskets, bands.size, items.support,
        counts.baskets / bands.baskets AS rate,
        (items.basket_count - counts.baskets + 1) / (bands.other_lines + 1) AS share,
        items.support <= 0.5 AND bands.baskets >= 5 AND bands.size > 0 AS may_be_kit
    FROM {{ profile }} AS counts
    JOIN {{ d.lookup(items) }} AS items ON items.code = counts.code
    JOIN bands ON bands.segment_id = items.segment_id AND bands.band = counts.band
),
{# `unfilled` is the fraction of all lines whose items a basket of the band does not hold yet. #}
room AS (
    SELECT segment_id, band, greatest(1 - {{ sqlmine.steady_sum('share * rate') }}, 0) AS unfilled
    FROM seen
    GROUP BY segment_id, band
)
SELECT
    code, band, baskets, size, rate, rate / support AS ratio,
    CASE WHEN may_be_kit AND credible < 0.8 * rate THEN credible END AS kit_rate
FROM (
    SELECT seen.*, greatest(0.5, 3 * size * share / nullif(3 * size * share + unfilled, 0)) AS credible
    FROM seen
    JOIN room ON room.segment_id = seen.segment_id AND room.band = seen.band
) AS rates
{% endmacro %}


{# The places left in a basket of `size` that holds `taken` given items, as a share of those that
   other items have in any basket of the band, where the given ones take `usually`. #}
{% macro room_left(size, taken, usually) -%}
CASE WHEN {{ size }} > {{ taken }} THEN ({{ size }} - {{ taken }}) / ({{ size }} - {{ usually }}) ELSE 0 END
{%- endmacro %}


{# The aggregate that gives the baskets expected to hold two items, from their band_rates `a` and `b`. #}
{% macro expected_together(items_compete, in_time=false) -%}
{% set room = sqlmine.room_left('a.size', 1, 'greatest(a.rate, b.rate)') if items_compete else '1' %}
{% set both = 'coalesce(a.kit_rate * b.kit_rate, a.rate * b.rate)' %}
{# In temporal rules even one following item makes its basket larger, as a kit does. #}
{% set both = '(coalesce(a.kit_rate, a.rate) * coalesce(b.kit_rate, b.rate))' if in_time else both %}
{{ sqlmine.steady_sum('a.baskets * ' ~ both ~ ' * ' ~ room) }}
{%- endmacro %}


{# How unlikely it is that `expected` of `trials` baskets turn out to be `observed` or more: the chance
   is at most exp(-evidence), by Chernoff's bound. #}
{% macro evidence(observed, expected, trials) -%}
CASE WHEN {{ observed }} > {{ expected }} THEN
    {{ observed }} * ln({{ observed }} / ({{ expected }})) + CASE WHEN {{ trials }} > {{ observed }} THEN
        ({{ trials }} - {{ observed }}) * ln(({{ trials }} - {{ observed }}) / ({{ trials }} - {{ expected }}))
    ELSE 0 END
ELSE 0 END
{%- endmacro %}


{# The same for a row of `shared_itemsets` whose antecedent is in `antecedent_count` baskets. #}
{% macro shared_evidence(expected, antecedent_count='antecedent_count') -%}
{% set trials = '(' ~ antecedent_count ~ ' - set_aside)' %}
({{ sqlmine.evidence('shared_count', expected ~ ' * (' ~ trials ~ ' / ' ~ antecedent_count ~ ')', trials) }}) / repeats
{%- endmacro %}


{# One row per itemset of `size` items that is not one customer's habit.

   Its `shared_count` takes the baskets of its keenest customer as one, and the others are
   `set_aside`. `repeats` is how many baskets count as one piece of evidence: how many of them a
   basket's customer has, beyond what an even spread over all customers would give.
   `customers` is a table of itemset_totals. #}
{% macro shared_itemsets(d, itemsets, customers, size, method) %}
SELECT
    itemsets.itemset_key, itemsets.segment_id, codes, first_code, last_code, basket_count,
    {% if customers %}
    {{ d.real('basket_count - most_by_one + 1') }} AS shared_count,
    {{ d.real('most_by_one - 1') }} AS set_aside,
    greatest(
        (squares - {{ d.real('most_by_one') }} * most_by_one + 1) / (basket_count - most_by_one + 1)
            - {{ d.real('basket_count - most_by_one') }} / {{ method.customers }},
        1
    ) AS repeats
    {% else %}
    {{ d.real('basket_count') }} AS shared_count,
    {{ d.real(0) }} AS set_aside,
    1 AS repeats
    {% endif %}
FROM {{ itemsets }} AS itemsets
{% if customers %}
JOIN {{ d.lookup(customers) }} AS customers ON customers.itemset_key = itemsets.itemset_key AND 2 * most_by_one <= basket_count
{% endif %}
WHERE size = {{ size }}
{% endmacro %}


{# One row per frequent pair that is in more baskets than `expected`, with the `evidence` of it.
   A pair with a lift of 1 or less is none: whatever their sizes, baskets do not bring it together. #}
{% macro pairs_above_chance(d, itemsets, customers, items, rates, method) %}
WITH pairs AS ({{ sqlmine.shared_itemsets(d, itemsets, customers, 2, method) }}),
expectations AS (
    SELECT
        pairs.itemset_key,
        {{ sqlmine.expected_together(method.items_compete, method.in_time) }} AS expected
    FROM {{ d.spread(d, itemsets, ['itemset_key', 'first_code', 'last_code', 'size'], itemsets.rows | default(0)) }} AS pairs
    JOIN {{ d.lookup(rates) }} AS a ON a.code = pairs.first_code
    JOIN {{ d.lookup(rates) }} AS b ON b.code = pairs.last_code AND b.band = a.band
    WHERE pairs.size = 2
    GROUP BY pairs.itemset_key
),
weighed AS (
    {% set independent = d.real('a.basket_count') ~ ' * b.basket_count / a.all_baskets' %}
    SELECT
        pairs.*, least(a.basket_count, b.basket_count) AS rarer_count,
        {{ 'greatest(expected, ' ~ independent ~ ')' if method.in_time else 'expected' }} AS expected
    FROM pairs
    JOIN expectations ON expectations.itemset_key = pairs.itemset_key
    JOIN {{ d.lookup(items) }} AS a ON a.code = pairs.first_code
    JOIN {{ d.lookup(items) }} AS b ON b.code = pairs.last_code
    WHERE expected > 0 AND shared_count > expected AND pairs.basket_count > {{ independent }}
      AND a.place <> b.place AND (a.is_anchor OR b.is_anchor)
)
SELECT
    itemset_key, first_code, last_code, basket_count, shared_count, expected,
    {{ sqlmine.shared_evidence('expected', 'rarer_count') | indent }} AS evidence
FROM weighed
{% endmacro %}
