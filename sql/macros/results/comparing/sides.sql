{# The two sides of `compare`. A line's `side` is 1 for a, 2 for b, and 3 if it meets both conditions. #}


{% macro side_of_line(a, b) -%}
CASE WHEN {{ a }} THEN 1 ELSE 0 END + CASE WHEN {{ b }} THEN 2 ELSE 0 END
{%- endmacro %}


{# One row per basket: its key, `side` and `weight`, and whether the run's --where would keep it.
   The side is 3 if its lines are not all on one. #}
{% macro sided_baskets(d, lines, segments, has_customer) %}
{% set columns = (lines.key_columns + ['segment_id'] + (['customer'] if has_customer else [])) | join(', ') %}
SELECT
    {{ d.with_rowid() }} {{ columns }},
    CASE WHEN min(side) = max(side) THEN max(side) ELSE 3 END AS side,
    CAST({{ 'max(weight)' if lines.weighted else '1' }} AS BIGINT) AS weight,
    bool_or(is_mined) AS is_mined
FROM ({{ sqlmine.basket_lines(d, lines, segments) }}) AS lines
GROUP BY {{ columns }}
{% endmacro %}


{# One row per side: its baskets, and those of them that the run's --where would keep. #}
{% macro side_totals(baskets) %}
SELECT side, sum(weight), sum(CASE WHEN is_mined THEN weight ELSE 0 END) FROM {{ baskets }} GROUP BY side
{% endmacro %}


{# One row: the key of a basket that is on both sides. #}
{% macro shared_basket(lines, baskets) %}
{% set keys = lines.key_columns | join(', ') %}
SELECT {{ keys }} FROM {{ baskets }} WHERE side = 3 ORDER BY {{ keys }} LIMIT 1
{% endmacro %}


{# One row per segment, with its baskets on each side. #}
{% macro segment_sides(baskets) %}
SELECT
    segment_id,
    CAST(sum(CASE WHEN side = 1 THEN weight ELSE 0 END) AS BIGINT) AS a_baskets,
    CAST(sum(CASE WHEN side = 2 THEN weight ELSE 0 END) AS BIGINT) AS b_baskets
FROM {{ baskets }}
GROUP BY segment_id
{% endmacro %}


{# One row per rule of rule_parts. On the side a, its antecedent is in `a_x` baskets, its consequent
   in `a_y`, and both in `a_xy`. #}
{% macro counts_by_side(d, parts, a_counts, b_counts) %}
SELECT
    {% for side in 'ab' %}
    {% for name in ['x', 'y', 'xy'] %}
    max(CASE WHEN part = {{ loop.index0 }} THEN {{ side }}.basket_count END) AS {{ side }}_{{ name }},
    {% endfor %}
    {% endfor %}
    rule_id
FROM {{ parts }} AS parts
JOIN {{ d.lookup(a_counts) }} AS a ON a.codes = parts.codes
JOIN {{ d.lookup(b_counts) }} AS b ON b.codes = parts.codes
GROUP BY rule_id
{% endmacro %}
