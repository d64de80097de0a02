{# One row per row of a segmented result table, with its `place` in its segment by `order`. #}
{% macro placed_in_segments(table, order) %}
(
    SELECT *, row_number() OVER (PARTITION BY segment ORDER BY {{ order }}) AS place
    FROM {{ table }} AS unplaced
)
{% endmacro %}
