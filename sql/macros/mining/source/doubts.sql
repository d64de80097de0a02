{# Signs that a file is misread. These run in DuckDB alone, which reads files for every engine. #}


{# One row for each of the first rows, with the columns as text that is never NULL. #}
{% macro first_records(rows, columns) %}
SELECT {% for column in columns %}coalesce(CAST({{ column }} AS TEXT), ''), {% endfor %} FROM {{ rows }} LIMIT 200
{% endmacro %}


{# One row: for each of the `keys`, and then each of the `columns`, whether it is filled only on the first row of
   a basket. A column must be so in `enough` baskets of several rows, or in all. #}
{% macro filled_once(rows, keys, columns, tests_keys, enough) %}
WITH marked AS (
    SELECT
        CASE WHEN {{ keys | join(' IS NOT NULL AND ') }} IS NOT NULL THEN hash({{ keys | join(', ') }}) END AS sqlmine_key,
        coalesce(sqlmine_key = lag(sqlmine_key) OVER (), sqlmine_key IS NULL) AS sqlmine_follows,
        [{% for column in columns %}coalesce(CAST({{ column }} AS TEXT) <> '', FALSE), {% endfor %}]
    FROM {{ rows }}
),
paired AS (
    SELECT *, follows AND NOT lag(follows) OVER () AS is_second, lag(filled) OVER () AS above
    FROM marked AS marked (key, follows, filled)
)
SELECT
    {% for _ in keys %}
    {{ tests_keys }} AND count(key) BETWEEN 1 AND count(*) - 1 AND (count(DISTINCT key) = count(key)
        OR (2 * count(*) > 3 * count(key) AND 10 * count(key) FILTER (follows) < count(key))),
    {% endfor %}
    {% for _ in columns %}
    bool_or(is_second) AND NOT bool_or(follows AND filled[{{ loop.index }}])
        AND count(*) FILTER (is_second AND above[{{ loop.index }}]) >= least(count_if(is_second), {{ enough }}),
    {% endfor %}
FROM paired
{% endmacro %}


{# One row: whether the columns are a matrix that is more than 0 and 1. Each holds flags or whole
   numbers, and nearly each has some that mark an absent item: a few items may be in every basket. #}
{% macro is_matrix(rows, columns, kinds) %}
WITH texts AS (
    SELECT {% for column in columns %}lower(CAST({{ column }} AS TEXT)) AS {{ column }}, {% endfor %}

    FROM {{ rows }}
),
cells AS (
    SELECT *, TRY_CAST(cell AS DOUBLE) AS number
    FROM ({{ sqlmine.distinct_cells('texts', columns) }})
    WHERE cell NOT IN ('', 'nan')
),
judged AS (
    SELECT
        sum(holders) = (SELECT count(*) FROM {{ rows }})
            AND NOT coalesce(bool_or(number = 0 OR cell IN ({{ sqlmine.absent_words() }})), FALSE) AS is_full,
        bool_and(cell IN ('t', 'true', 'y', 'yes', '1', 'x', {{ sqlmine.absent_words() }})) AS is_flag,
        bool_and(coalesce(number = floor(number), FALSE)) AS is_whole,
        {{ kinds }}[name + 1] <> 'text' AND bool_and(coalesce(number IN (0, 1), cell IN ('true', 'false'))) AS is_plain
    FROM cells
    GROUP BY name
)
SELECT bool_and(is_flag OR is_whole) AND NOT bool_and(is_full) AND NOT bool_and(is_plain)
    AND 10 * count_if(is_full AND NOT is_flag) <= {{ columns | length }}
FROM judged
{% endmacro %}


{# One row: a value of a column that has lost digits, if there is one. It is a float so large that its neighbours
   are lost, or among the `first` rows a text such as 1.23457E+18, as a spreadsheet saves a long number. #}
{% macro rounded_number(rows, name, column, first) %}
{% set bits = {'DOUBLE': 53, 'FLOAT': 24}.get(column.value_type) %}
{% if bits %}
FROM (SELECT {{ 'unnest' if column.kind == 'array' else '' }}({{ name }}) AS number FROM {{ rows }})
WHERE isfinite(number) AND abs(number) >= {{ 2 ** bits }}
{% else %}
FROM (SELECT CAST({{ name }} AS TEXT) AS number FROM {{ rows }} LIMIT {{ first }})
WHERE regexp_full_match(number, '\d[.,]\d{1,5}E\+\d\d')
{% endif %}
LIMIT 1
{% endmacro %}
