{# Parsing text. These run in DuckDB alone, which reads files for every engine. #}


{# One row per record of a plain CSV file, as cell_0, cell_1, …, or without a `width` per line. If it
   `is_padded`, the cells that a short record lacks are NULL, and empty ones are not.
   No line is longer than `longest` bytes.
   A record that does not fit goes to the table `rejects`: an error would end the transaction. #}
{% macro text_scan(path, separator, width, is_padded, skipped, longest, rejects) %}
read_csv(
    {{ path }}, auto_detect = false, header = false, skip = {{ skipped }},
    compression = 'none', hive_partitioning = false, max_line_size = {{ 2 * longest }}, buffer_size = {{ 8 * longest }},
    delim = {{ separator if width else "''" }}, quote = '"', escape = '"', new_line = '\n',
    columns = { {%- for place in range(width or 1) %}cell_{{ place }}: 'TEXT', {% endfor -%} },
    {{ 'null_padding = true, parallel = false, nullstr = chr(0),' if width and is_padded else '' }}
    store_rejects = true, rejects_table = '{{ rejects }}', rejects_scan = '{{ rejects }}_scans'
)
{% endmacro %}


{# One row: the first rejected record that is not blank, if there is one: its number, its fault and its start. #}
{% macro rejected_row(rejects, separator) %}
SELECT
    line,
    CASE WHEN error_type LIKE '%COLUMNS' THEN 'width' WHEN error_type LIKE '%SIZE%' THEN 'length' ELSE 'quote' END,
    left(regexp_extract(csv_line, '\S.*'), 80)
FROM {{ rejects }}
WHERE NOT regexp_full_match(replace(csv_line, {{ separator }}, ''), '("")*[\s\pZ]*')
ORDER BY line, error_type <> 'UNQUOTED VALUE'
LIMIT 1
{% endmacro %}


{# A cell without outer spaces and with composed accents, or NULL if it is empty. #}
{% macro tidy_cell(cell) -%}
CASE
    WHEN {{ cell }} >= '!' AND strlen({{ cell }}) = length({{ cell }}) AND right({{ cell }}, 1) >= '!' THEN {{ cell }}
    ELSE nullif(regexp_replace(nfc_normalize({{ cell }}), '^[\s\v\pZ\x85]+|[\s\v\pZ\x85]+$', '', 'g'), '')
END
{%- endmacro %}


{# One row per row of a padded text_scan, with its `cells` in an array. #}
{% macro ragged_rows(d, scan, separator, width) %}
SELECT list_transform({{ d.without_nulls('written') }}, lambda cell: {{ sqlmine.tidy_cell('cell') }}) AS cells
FROM (SELECT {{ 'list_value(*COLUMNS(*))' if width else "string_split(coalesce(cell_0, ''), " ~ separator ~ ')' }} AS written FROM {{ scan }})
{% endmacro %}


{# One row per row of ragged_rows that is not blank. #}
{% macro filled_rows(rows) %}FROM ({{ rows }}) WHERE list_count(cells) > 0{% endmacro %}


{# In a column that was taken for one of integers, this stands for a cell that is none. #}
{% macro no_integer() %}{{ 1 - 2 ** 63 }}{% endmacro %}


{# One row per row of a table that is neither blank nor the `header` again. `places` maps the names
   of its columns to the places of their cells. Those of `integers` are converted.
   Tidying a whole row is slow, so the start of one cell clears most rows. #}
{% macro table_cells(scan, header, places, integers) %}
{% set row -%}
list_transform([{% for _ in header %}cell_{{ loop.index0 }}, {% endfor %}], lambda cell: {{ sqlmine.tidy_cell('cell') }})
{%- endset %}
SELECT
    {% for name, place in places.items() %}
    {% if name in integers %}
    CASE WHEN cell_{{ place }} IS NOT DISTINCT FROM CAST(integer_{{ place }} AS TEXT)
        THEN integer_{{ place }} ELSE {{ sqlmine.no_integer() }} END AS {{ name }},
    {% else %}
    cell_{{ place }} AS {{ name }},
    {% endif %}
    {% endfor %}
FROM (
    SELECT *{% for name in integers %}, TRY_CAST(cell_{{ places[name] }} AS BIGINT) AS integer_{{ places[name] }}{% endfor %}

    FROM {{ scan }}
)
WHERE CASE
    {% set at = places[integers[0]] if integers else 0 %}
    WHEN cell_{{ at }} >= '!' {{ "AND cell_" ~ at ~ " < ':'" if integers else '' }}
        AND NOT starts_with(cell_{{ at }}, coalesce({{ header[at] }}, ' ')) THEN TRUE
    ELSE list_count({{ row }}) > 0 AND {{ row }} IS DISTINCT FROM [{{ header | join(', ') }}]
END
{% endmacro %}


{# One row: a list that says for each of the `integers` of table_cells whether all its cells were integers. #}
{% macro integers_fit(table, integers) %}
SELECT [{% for name in integers %}(SELECT min({{ name }}) FROM {{ table }}) > {{ sqlmine.no_integer() }}, {% endfor %}]
{% endmacro %}


{# True if in nine of ten lines `cell` is the number of the other cells, and not by chance. #}
{% macro mostly_counts(cell) -%}
(10 * count_if({{ cell }} = filled - 1) > 9 * count(*)
    AND count(DISTINCT CASE WHEN {{ cell }} = filled - 1 THEN {{ cell }} END) > 2)
{%- endmacro %}


{# One row about the `cells` of a file with a basket a line, after the first `skipped`: whether all are
   integers, and 'key' if the first is surely a count or key, or 'start' or 'end' where one may be. #}
{% macro basket_cells(table, skipped) %}
{% set items = 'cells[' ~ (skipped + 1) ~ ':]' %}
WITH lines AS (
    SELECT
        CASE WHEN {{ sqlmine.is_plain_integer('cells[1]') }} THEN CAST(cells[1] AS BIGINT) END AS first,
        TRY_CAST(cells[-1] AS BIGINT) AS last,
        list_count({{ items }}) AS filled,
        len(list_filter({{ items }}, lambda cell: {{ sqlmine.is_plain_integer('cell') }})) AS integers
    FROM {{ table }}
)
SELECT
    sum(integers) = sum(filled) AS all_integers,
    CASE
        WHEN bool_and(first IS NOT DISTINCT FROM filled - 1) AND (count(DISTINCT first) > 2 OR NOT all_integers) THEN 'key'
        WHEN 2 * count_if(first IS NOT NULL AND integers = 1 AND filled > 1) > count(*) OR {{ sqlmine.mostly_counts('first') }}
            THEN CASE WHEN count(DISTINCT first) = count(*) THEN 'key' ELSE 'start' END
        WHEN NOT all_integers AND {{ sqlmine.mostly_counts('last') }} THEN 'end'
    END
FROM lines
{% endmacro %}


{# One row, if any of the `cells` after the first `skipped` is a formula that failed: that cell. #}
{% macro failed_cell(table, skipped) %}
FROM (SELECT unnest(cells[{{ skipped + 1 }}:]) AS cell FROM {{ table }}) WHERE cell LIKE '#%' AND {{ sqlmine.is_failure('cell') }} LIMIT 1
{% endmacro %}


{# One row per basket, with the cells after the first `skipped` as its `items`. #}
{% macro cell_baskets(d, table, skipped, are_integers) %}
SELECT CAST({{ d.without_nulls('cells[' ~ (skipped + 1) ~ ':]') }} AS {{ 'BIGINT' if are_integers else 'TEXT' }}[]) AS items
FROM {{ table }}
{% endmacro %}
