{# One row per item that occurs: (code, basket_count). #}
{% macro count_items(d, baskets) %}
SELECT code, {{ sqlmine.basket_count(baskets) }} AS basket_count
FROM ({{ d.explode('codes', 'code', sqlmine.spread_baskets(d, baskets), sqlmine.basket_weight(baskets) ~ ' AS weight') }}) AS lines
GROUP BY code
{% endmacro %}


{# One row per pair of items in a basket: `first_code`, the higher `last_code`, and any `weight`.

   Each basket is joined to itself, so only pairs that occur are ever formed. One of several
   `batches` takes the pairs of some of the first items, which keeps the table of counts small.
   `longest` leaves out longer baskets. `only` is a SELECT of the codes that may come first, and
   `carried` is a further column, worked out once for each first item. Batches that run side by side
   need not `spread` their baskets over the cores. Codes are `narrow` for count_in_array. #}
{% macro basket_pairs(d, baskets, batch, batches, longest=none, only=none, carried=0, spread=true, narrow=false) %}
{% set weight = ', weight' if baskets.weighted else '' %}
{% set rows = sqlmine.spread_baskets(d, baskets) if spread else baskets.table %}
{% set rows = '(SELECT ' ~ d.narrow_codes('codes') ~ ' AS codes' ~ weight ~ ' FROM ' ~ rows ~ ') AS baskets' if narrow else rows %}
WITH firsts AS (
    {{ d.explode('codes', 'first_code', rows, 'codes' ~ weight) }}
    {% if longest %}
    WHERE {{ d.length('codes') }} <= {{ longest }}
    {% endif %}
),
batch AS (
    SELECT
        {{ d.below('first_code', baskets.stride, true) ~ ' AS ' if narrow else '' }}first_code,
        {{ d.codes_above('codes', 'first_code') }} AS codes{{ weight }},
        {{ carried }} AS carried
    FROM firsts
    {% if only %}
    JOIN ({{ only }}) AS chosen ON chosen.code = firsts.first_code
    {% endif %}
    {% if batches > 1 %}
    WHERE {{ d.remainder('first_code', batches) }} = {{ batch }}
    {% endif %}
    {{ d.cluster_by('first_code', baskets.stride, baskets.size) }}
)
SELECT * FROM ({{ d.explode('codes', 'last_code', 'batch', 'first_code, carried' ~ weight) }}) AS pairs
WHERE {{ d.is_above('last_code', 'first_code') }}
{% endmacro %}


{# One row per pair that `pairs`, a SELECT like basket_pairs, has in at least `floor` baskets:
   (first_code, last_code, basket_count). #}
{% macro count_pairs(d, baskets, pairs, floor) %}
WITH counts AS (
    SELECT
        {{ sqlmine.pair_id(baskets, 'first_code', 'last_code') }} AS pair_id,
        {{ sqlmine.basket_count(baskets) }} AS basket_count
    FROM ({{ pairs }}) AS pairs
    GROUP BY {{ d.cluster_key('first_code', baskets.stride, baskets.size) }}1
    HAVING {{ sqlmine.basket_count(baskets) }} >= {{ floor }}
)
SELECT
    CAST({{ d.quotient('pair_id', baskets.stride) }} AS INTEGER) AS first_code,
    CAST({{ d.remainder('pair_id', baskets.stride) }} AS INTEGER) AS last_code,
    basket_count
FROM counts
{% endmacro %}


{# The same, where the engine counts in an array and the `pairs` are `narrow`. #}
{% macro count_in_array(d, baskets, pairs, floor) %}
SELECT CAST(first_code AS INTEGER) AS first_code, CAST(last_code AS INTEGER) AS last_code, basket_count
FROM (
    SELECT first_code, {{ d.below('last_code', baskets.stride, true) }} AS last_code, {{ sqlmine.basket_count(baskets) }} AS basket_count
    FROM ({{ pairs }}) AS pairs
    GROUP BY 1, 2
) AS counts
WHERE basket_count >= {{ floor }}
{% endmacro %}


{# The same for one of several `statements`, each of which runs `parts` batches side by side. #}
{% macro pair_counts(d, baskets, floor, statement, statements, parts, longest=none, firsts=none, in_array=false) %}
{% set only = firsts and sqlmine.stacked([d.lookup(firsts) ~ ' AS firsts'], 'first_code AS code, lowest') %}
{% for batch in range(statement * parts, (statement + 1) * parts) %}
{% set pairs = sqlmine.basket_pairs(d, baskets, batch, statements * parts, longest, only, 'lowest' if firsts else 0, narrow=in_array) %}
{% set count = sqlmine.count_in_array if in_array else sqlmine.count_pairs %}
({{ count(d, baskets, pairs ~ (' AND last_code >= carried' if firsts else ''), floor) | trim }})
{{ 'UNION ALL' if not loop.last else '' }}
{% endfor %}
{% endmacro %}


{# One row per pair of `counts` that reaches `floor` once the baskets longer than `longest` are
   added to its count. #}
{% macro add_long_baskets(d, counts, baskets, longest, floor) %}
WITH counts AS {{ d.once() }} ({{ counts }}),
lines AS {{ d.once() }} (
    {{ d.explode('codes', 'code', baskets.table, 'rowid AS basket_id, ' ~ sqlmine.basket_weight(baskets) ~ ' AS weight') }}
    WHERE {{ d.length('codes') }} > {{ longest }}
),
with_first AS {{ d.once() }} (
    SELECT counts.first_code, counts.last_code, lines.basket_id
    FROM counts
    JOIN lines ON lines.code = counts.first_code
),
additions AS (
    SELECT first_code, last_code, basket_count FROM counts
    UNION ALL
    SELECT first_code, last_code, lines.weight
    FROM with_first
    JOIN lines ON lines.code = with_first.last_code AND lines.basket_id = with_first.basket_id
)
SELECT first_code, last_code, CAST(sum(basket_count) AS BIGINT) AS basket_count
FROM additions
GROUP BY first_code, last_code
HAVING sum(basket_count) >= {{ floor }}
{% endmacro %}


{# One row per anchor: its code. #}
{% macro anchor_codes(d, items) %}SELECT code FROM {{ d.lookup(items) }} WHERE is_anchor{% endmacro %}


{# One row per anchor, as in first_items: it comes first, with any partner. #}
{% macro anchors_first(items) %}SELECT code AS first_code, 0 AS lowest FROM {{ items }} WHERE is_anchor{% endmacro %}
