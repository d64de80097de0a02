{# --value and --control-for need more of a basket than its codes. They read a `members` object:
     baskets   see numbered_baskets
     table     see basket_members
     lines, weighted, planes   its rows, whether a weight is above 1, and the bits of the highest
   A `share` of the baskets is a range of their numbers. #}


{# One row per basket: its key, its weight and the number of its stratum. #}
{% macro numbered_baskets(d, lines, segments, strata) %}
WITH baskets AS (
    SELECT DISTINCT
        {{ (lines.key_columns + strata) | join(', ') }},
        segment_id,
        CAST({{ 'weight' if lines.weighted else '1' }} AS BIGINT) AS weight
    FROM ({{ sqlmine.basket_lines(d, lines, segments) }}) AS lines
)
SELECT {{ d.with_rowid() }} baskets.*
{% if strata %}
FROM (
    SELECT *, CAST(dense_rank() OVER (ORDER BY segment_id, {{ strata | join(', ') }}) AS INTEGER) AS stratum_id
    FROM baskets
) AS baskets
{{ d.store_by('stratum_id') }}
{% else %}
FROM baskets
{% endif %}
{% endmacro %}


{# One row: the first and the last number of a basket, and the heaviest one's weight. #}
{% macro basket_bounds(baskets) %}
SELECT coalesce(min(rowid), 0), coalesce(max(rowid), 0), coalesce(max(weight), 1) FROM {{ baskets }}
{% endmacro %}


{# One row per basket and coded item in it. Its `value` is that of all its lines, times the weight. #}
{% macro basket_members(d, lines, segments, items, baskets, valued, stratified) %}
SELECT
    {% if valued %}
    max(baskets.weight) * coalesce(sum(lines.value), 0) AS value,
    {% endif %}
    {% if stratified %}
    max(baskets.stratum_id) AS stratum_id,
    max(baskets.weight) AS weight,
    {% endif %}
    baskets.rowid AS basket_id,
    lines.code
FROM ({{ sqlmine.coded_lines(d, lines, segments, items) }}) AS lines
JOIN {{ baskets }} AS baskets ON {{ sqlmine.same_columns('baskets', 'lines', lines.key_columns + ['segment_id']) }}
GROUP BY baskets.rowid, lines.code
{{ d.store_by('basket_id') }}
{% endmacro %}


{# One row per member, in a share of the baskets, that is the `end` (first_code or last_code) of
   some itemset of `size` items. #}
{% macro members_at(members, share, itemsets, size, end) %}
SELECT * FROM {{ members.table }}
WHERE basket_id BETWEEN {{ share.first_rowid }} AND {{ share.last_rowid }}
  AND code IN (SELECT {{ end }} FROM {{ itemsets }} WHERE size = {{ size }})
{% endmacro %}


{# One row: the size of the largest itemset, and the baskets of all itemsets together. #}
{% macro occurrence_outlook(itemsets) %}
SELECT coalesce(max(size), 1), coalesce(sum(basket_count), 0) FROM {{ itemsets }}
{% endmacro %}
