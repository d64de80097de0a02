{# --value and --control-for need to know which baskets hold each itemset, not only how many. #}


{# One row per basket: its key, its weight and the number of its stratum. #}
{% macro numbered_baskets(d, lines, segments, strata) %}
SELECT
    {{ d.with_rowid() }}
    baskets.*,
    {{ 'dense_rank() OVER (ORDER BY segment_id, ' ~ strata | join(', ') ~ ')' if strata else 'segment_id' }} AS stratum_id
FROM (
    SELECT DISTINCT
        {{ (lines.key_columns + strata) | join(', ') }},
        segment_id,
        CAST({{ 'weight' if lines.weighted else '1' }} AS BIGINT) AS weight
    FROM ({{ sqlmine.basket_lines(d, lines, segments) }}) AS lines
) AS baskets
{% endmacro %}


{# One row per basket and coded item in it, with the value of all its lines. #}
{% macro basket_members(d, lines, segments, items, baskets, valued) %}
SELECT
    baskets.rowid AS basket_id,
    lines.code,
    max(baskets.stratum_id) AS stratum_id,
    max(baskets.weight) AS weight,
    {{ 'coalesce(sum(lines.value), 0)' if valued else '0' }} AS value
FROM ({{ sqlmine.coded_lines(d, lines, segments, items) }}) AS lines
JOIN {{ baskets }} AS baskets ON baskets.segment_id = lines.segment_id
    {% for column in lines.key_columns %}
    AND baskets.{{ column }} = lines.{{ column }}
    {% endfor %}
GROUP BY baskets.rowid, lines.code
{% endmacro %}


{# One row: the size of the largest itemset, and the baskets of all itemsets together. #}
{% macro occurrence_outlook(itemsets) %}
SELECT coalesce(max(size), 1), coalesce(sum(basket_count), 0) FROM {{ itemsets }}
{% endmacro %}


{# One row per frequent itemset of `size` items and basket that holds it, with the value of its
   own lines, in one of `batches` shares of the baskets. `shorter` is the same for one item fewer. #}
{% macro occurrences(members, itemsets, size, shorter, batch, batches) %}
SELECT
    itemsets.itemset_key, members.code AS last_code, members.basket_id, members.stratum_id, members.weight,
    {{ 'shorter.value + ' if shorter else '' }}members.value AS value
{% if shorter %}
FROM {{ shorter }} AS shorter
JOIN {{ members }} AS members ON members.basket_id = shorter.basket_id AND members.code > shorter.last_code
{% else %}
FROM {{ members }} AS members
{% endif %}
JOIN {{ itemsets }} AS itemsets ON itemsets.last_code = members.code
    {{- ' AND itemsets.prefix_key = shorter.itemset_key' if shorter else '' }}
WHERE itemsets.size = {{ size }} AND members.basket_id % {{ batches }} = {{ batch }}
{% if shorter %}
  AND shorter.itemset_key IN (SELECT prefix_key FROM {{ itemsets }} WHERE size = {{ size }})
{% endif %}
{% endmacro %}


{# One row per itemset and stratum of the occurrences: its baskets and its value. #}
{% macro occurrence_totals(occurrences) %}
SELECT itemset_key, stratum_id, sum(weight) AS basket_count, sum(weight * value) AS value
FROM {{ occurrences }}
GROUP BY itemset_key, stratum_id
{% endmacro %}


{# One row per itemset: its value. #}
{% macro itemset_values(d, totals) %}
SELECT itemset_key, {{ d.real('sum(value)') }} AS value FROM {{ totals }} GROUP BY itemset_key
{% endmacro %}


{% macro valued_rules(rules, values) %}
SELECT rules.*, amounts.value
FROM ({{ rules }}) AS rules
JOIN {{ values }} AS amounts ON amounts.itemset_key = rules.itemset_key
{% endmacro %}
