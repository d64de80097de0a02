{# The plain SELECTs that every stage needs. #}

{# One row per row of a relation. #}
{% macro all_rows(table) %}SELECT * FROM {{ table }}{% endmacro %}

{# One row per row of a relation, with those `columns`. Without an `order`, they keep the relation's. #}
{% macro ordered_rows(table, columns=['*'], order=none, limit=none) %}
SELECT {{ columns | join(', ') }} FROM {{ table }}{{ ' ORDER BY ' ~ order if order else '' }}{{ '' if limit is none else ' LIMIT ' ~ limit }}
{% endmacro %}

{# No row, but the columns of a relation. #}
{% macro no_rows(table) %}SELECT * FROM {{ table }} WHERE FALSE{% endmacro %}

{# One row per distinct value of those columns, in order. #}
{% macro distinct_values(relation, columns) %}
SELECT DISTINCT {{ columns }} FROM {{ relation }} AS relation ORDER BY {{ columns }}
{% endmacro %}

{# One row per row of any of the SELECTs. #}
{% macro union_all(selects) %}({{ selects | join(')\nUNION ALL\n(') }}){% endmacro %}

{# One row per row of any of the tables, or per distinct row, with those columns. #}
{% macro stacked(tables, columns, distinct=false) -%}
{% for table in tables %}
SELECT {{ columns }} FROM {{ table }}{{ '' if loop.last else ' UNION' if distinct else ' UNION ALL' }}
{% endfor %}
{%- endmacro %}

{# One row per row of `relation`. `columns` maps names to expressions. #}
{% macro select_columns(relation, columns, alias='relation') %}
SELECT
    {% for name, expression in columns.items() %}
    {{ expression }}{{ ' AS ' ~ name if expression != name else '' }}{{ ',' if not loop.last else '' }}
    {% endfor %}
FROM {{ relation }} AS {{ alias }}
{% endmacro %}

{# True where the relations `left` and `right` agree in those columns. #}
{% macro same_columns(left, right, columns) -%}
{% for column in columns %}{{ left }}.{{ column }} = {{ right }}.{{ column }}{{ ' AND ' if not loop.last else '' }}{% endfor %}
{%- endmacro %}

{# One row per value of `keys`, with each of `counts` added up. #}
{% macro summed(relation, keys, counts) %}
SELECT {{ (keys + ['']) | join(', ') }}
    {% for count in counts %}
    CAST(sum({{ count }}) AS BIGINT) AS {{ count }}{{ ',' if not loop.last else '' }}
    {% endfor %}
FROM {{ relation }} AS parts
{% if keys %}
GROUP BY {{ keys | join(', ') }}
{% endif %}
{% endmacro %}

{# One row per row of a relation, with its `place` by `order` among those of equal `column`. #}
{% macro placed_within(table, column, order) %}
(SELECT *, row_number() OVER (PARTITION BY {{ column }} ORDER BY {{ order }}) AS place FROM {{ table }} AS unplaced)
{% endmacro %}

{# One row per element of each of the arrays `sides` of a relation: those `columns`, the name of its
   `side`, and the element as `item`. #}
{% macro side_items(d, relation, sides, columns) %}
{% for side in sides %}
{{ d.explode(side, 'item', relation ~ ' AS sided', columns ~ ', ' ~ d.text("'" ~ side ~ "'") ~ ' AS side') }}
{{- '' if loop.last else ' UNION ALL' }}
{% endfor %}
{% endmacro %}
