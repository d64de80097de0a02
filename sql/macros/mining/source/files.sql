{# The rows of a file. These run in DuckDB alone, which reads files for every engine. #}


{# One row per row, in which each column of `values` has the value of its SQL. #}
{% macro with_values(rows, values) %}
SELECT * REPLACE ({% for name, value in values.items() %}{{ value }} AS {{ name }}, {% endfor %}) FROM {{ rows }}
{% endmacro %}


{# One row: a Parquet file that has the column neither in it nor in its path, if there is one. #}
{% macro parquet_file_without(files, column) %}
SELECT file_name FROM parquet_schema({{ files }})
GROUP BY file_name
HAVING NOT bool_or(lower(name) = lower({{ column }})) AND NOT contains(file_name, {{ column }} || '=')
LIMIT 1
{% endmacro %}


{# The value of a folder such as store=7 in the path of a row's file. `name` is a pattern. #}
{% macro folder_value(name, type) -%}
TRY_CAST(nullif(
    url_decode(regexp_extract(sqlmine_file, '.*[/\\]' || {{ name }} || '=([^/\\]*)[/\\]', 1)),
    '__HIVE_DEFAULT_PARTITION__'
) AS {{ type }})
{%- endmacro %}


{# One row per row, in which an empty cell of `columns` has the value above it.
   Except for the `keys` of a basket, that is only within the basket. #}
{% macro filled_down(rows, columns, keys) %}
WITH numbered AS (SELECT row_number() OVER () AS sqlmine_place, * FROM {{ rows }}),
keyed AS (SELECT * {{ sqlmine.values_above(columns | select('in', keys), []) }} FROM numbered)
SELECT * EXCLUDE (sqlmine_place) {{ sqlmine.values_above(columns | reject('in', keys), keys) }}
FROM keyed
ORDER BY sqlmine_place
{% endmacro %}


{# Follows a *: replaces an empty cell of `columns` with the last filled one among the rows `within`. #}
{% macro values_above(columns, within) %}
{% for column in columns %}
{{ 'REPLACE (' if loop.first else ',' }}
    last_value(CASE WHEN CAST({{ column }} AS TEXT) <> '' THEN {{ column }} END IGNORE NULLS)
        OVER ({{ 'PARTITION BY ' ~ within | join(', ') if within else '' }} ORDER BY sqlmine_place) AS {{ column }}
{{ ')' if loop.last else '' }}
{% endfor %}
{% endmacro %}


{# A regular expression for a text in single or double quotes, to go inside a literal. #}
{% macro quoted_pattern() %}''(?:[^''\\]|\\.)*''|"(?:[^"\\]|\\.)*"{% endmacro %}


{# What stands between the brackets of a list as Python, JSON, Postgres or R write it. #}
{% macro list_inside(cell) -%}
regexp_replace({{ cell }}, '(?s)^\s*(?:(?:frozenset|set|array|list)\([\[{](.*)[\]}]\)|(?:c|frozenset|set)?\((.*)\)|\[(.*)\]|\{(.*)\})\s*$', '\1\2\3\4')
{%- endmacro %}


{# One row: whether every text of a column is a flat list, in brackets or of quoted texts. #}
{% macro holds_lists(rows, column) %}
SELECT bool_and(
    (inside <> cell AND NOT regexp_matches(bare, '[\[\]{}]|^[^(]*\)'))
    OR regexp_full_match(cell, '(({{ sqlmine.quoted_pattern() }}),? *)+')
)
FROM (
    SELECT
        cell,
        {{ sqlmine.list_inside('cell') }} AS inside,
        regexp_replace(inside, '{{ sqlmine.quoted_pattern() }}', '', 'g') AS bare
    FROM (SELECT {{ column }} AS cell FROM {{ rows }})
)
WHERE cell <> '' AND lower(cell) NOT IN ({{ sqlmine.missing_words() }}, 'none')
{% endmacro %}


{# The elements of such a list, as an array of texts. `separator` is a character class's inside. #}
{% macro list_elements(cell, separator) %}
{% set piece = '[^,\\s' ~ separator ~ '][^,' ~ separator ~ ']*' %}
list_transform(
    regexp_extract_all({{ sqlmine.list_inside(cell) }}, '{{ sqlmine.quoted_pattern() }}|{{ piece }}'),
    lambda part: nullif(trim(CASE
        WHEN part LIKE '"%"' AND json_valid(part) THEN json_extract_string(part, '$')
        WHEN part LIKE '"%"' OR part LIKE '''%''' THEN regexp_replace(part[2:-2], '\\([\\''"])', '\1', 'g')
        WHEN lower(trim(part)) NOT IN ({{ sqlmine.missing_words() }}, 'none') THEN part
    END), '')
)
{% endmacro %}
