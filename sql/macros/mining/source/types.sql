{# Texts as values. These run in DuckDB alone, which reads files for every engine. #}


{# The literals, in lower case, that files use for a missing value. #}
{% macro missing_words() %}'na', 'n/a', '#n/a', 'nan', 'null', '\n', '?'{% endmacro %}


{# True for a text that is an integer in its one plain spelling: 7, but not 07 or 7.0. #}
{% macro is_plain_integer(cell) %}CAST(TRY_CAST({{ cell }} AS BIGINT) AS TEXT) = {{ cell }}{% endmacro %}


{# One row per distinct text of the columns: its column's place from 0 as `name`, the `cell`, and
   how many rows hold it. UNPIVOT takes three times as long, but is quicker to plan for many. #}
{% macro distinct_cells(rows, columns) %}
{% if columns | length > 16 %}
SELECT CAST(name AS INTEGER) AS name, cell, count(*) AS holders
FROM (SELECT {% for column in columns %}{{ column }} AS "{{ loop.index0 }}", {% endfor %} FROM {{ rows }})
UNPIVOT (cell FOR name IN (COLUMNS(*)))
GROUP BY ALL
{% else %}
SELECT 0 AS name, '' AS cell, 0 AS holders WHERE FALSE
{% for column in columns %}
UNION ALL
FROM (SELECT {{ loop.index0 }}, {{ column }}, count(*) FROM {{ rows }} GROUP BY 2) AS counted (name, cell, holders)
WHERE cell IS NOT NULL
{% endfor %}
{% endif %}
{% endmacro %}


{# One row per row of distinct_cells. If it `tidies`, the cell is tidied, and `is_untidy` if that changed it. #}
{% macro distinct_texts(rows, columns, tidies) %}
SELECT name, {{ sqlmine.tidy_cell('written') if tidies else 'written' }} AS cell, holders, cell IS DISTINCT FROM written AS is_untidy
FROM ({{ sqlmine.distinct_cells(rows, columns) }}) AS cells (name, written, holders)
{% endmacro %}


{# The form in which a text is written. A 'code' is digits such as 007. #}
{% macro cell_form(cell, point) %}
{% set day = '\\d{4}-\\d\\d-\\d\\d' %}
{% set clock = '\\d\\d?:\\d\\d(:\\d\\d(\\.\\d{1,6}0*)?)?' %}
{% set whole = '[+-]?(0|[1-9]\\d{0,16})?' %}
CASE
    WHEN {{ cell }} IS NULL THEN NULL
    WHEN {{ sqlmine.is_plain_integer(cell) }} THEN 'integer'
    WHEN regexp_full_match({{ cell }}, '\d+') THEN 'code'
    WHEN regexp_full_match({{ cell }}, '[+-]?(0|[1-9]\d{0,11})?[{{ point }}]\d{1,6}') THEN 'decimal'
    WHEN regexp_full_match({{ cell }}, '(?i){{ whole }}([{{ point }}]\d+)?(e[+-]?\d\d?)?|[+-]?inf(inity)?')
        AND TRY_CAST(replace({{ cell }}, ',', '.') AS DOUBLE) IS NOT NULL THEN 'real'
    WHEN lower({{ cell }}) IN ('true', 'false') THEN 'boolean'
    WHEN lower({{ cell }}) IN ({{ sqlmine.missing_words() }}) THEN 'missing'
    WHEN regexp_full_match({{ cell }}, '{{ day }}')
        AND TRY_CAST({{ cell }} AS DATE) IS NOT NULL THEN 'date'
    WHEN regexp_full_match({{ cell }}, '{{ day }}[ T]{{ clock }}')
        AND TRY_CAST({{ cell }} AS TIMESTAMP) IS NOT NULL THEN 'timestamp'
    WHEN regexp_full_match({{ cell }}, '{{ day }}[ T]{{ clock }}(Z| UTC|[+-]\d\d(:?\d\d)?)')
        AND TRY_CAST({{ cell }} AS TIMESTAMPTZ) IS NOT NULL THEN 'instant'
    WHEN regexp_full_match({{ cell }}, '{{ clock }}')
        AND TRY_CAST({{ cell }} AS TIME) IS NOT NULL THEN 'time'
    WHEN regexp_matches({{ cell }}, '^\d{1,4}([-/.]\d\d?[-/.]|[-/ ]\pL{3,9}[-/ ])\d{1,4}([ ,T]|$)|^\pL{3,9} \d\d?,? \d{4}')
        THEN 'other date'
    WHEN regexp_full_match({{ cell }}, '[-+−(]?\p{Sc}? ?\p{Nd}+([., '']\p{Nd}{3})*([.,]\p{Nd}+)? ?[\p{Sc}%)-]?')
        THEN 'other number'
    WHEN {{ sqlmine.is_failure(cell) }} THEN 'failure'
    ELSE 'text'
END
{% endmacro %}


{# One row per column of distinct_texts: its place, whether it is untidy and, if it is `typed`, the forms of its
   cells, whether they are mostly 'dates' or 'numbers', a telling one, the commonest currency, and the most
   digits after each decimal sign. An order number may happen to fit `date_format`, so most cells must. #}
{% macro column_forms(cells, typed, point, date_format) %}
WITH judged AS (
    SELECT *, CASE WHEN {{ typed }}[name + 1] THEN {{ sqlmine.cell_form('cell', point) }}
        WHEN {{ sqlmine.is_failure('cell') }} THEN 'failure' END AS own_form,
        {% if date_format %}
        try_strptime(cell, {{ date_format }}) IS NOT NULL AS fits,
        CASE WHEN fits AND 2 * sum(holders) FILTER (fits) OVER same > sum(holders) FILTER (own_form <> 'missing') OVER same
            THEN 'formatted' ELSE own_form END AS form,
        {% else %}
        own_form AS form,
        {% endif %}
        CASE WHEN form <> 'missing' THEN cell END AS text
    FROM {{ cells }} WINDOW same AS (PARTITION BY name)
)
SELECT
    place, bool_or(is_untidy), coalesce(list(DISTINCT form) FILTER (form IS NOT NULL), []),
    CASE
        {% for kind, forms in {'dates': 'date|timestamp|instant|formatted', 'numbers': 'integer|decimal|real|number|failure'}.items() %}
        WHEN 2 * sum(holders) FILTER (regexp_matches(form, '{{ forms }}')) > sum(holders) FILTER (form <> 'missing') THEN '{{ kind }}'
        {% endfor %}
    END,
    max((form = 'other date', form IN ('date', 'timestamp'), regexp_matches(text, '\d[.,]\d'), text)) FILTER (text IS NOT NULL)[4],
    coalesce(mode(nullif(regexp_extract(text, '[A-Z]{0,3}\p{Sc}|[A-Z]{3}|Rp|Rs\.?|RM|R|[Kk]r\.?|zł|Kč|Ft|lei|руб\.?|円|元|원'), '')), ''),
    { {% for sign in '.,' %}'{{ sign }}': max(length(regexp_extract(text, '[{{ sign }}](\d+)', 1))), {% endfor %} }
FROM range({{ typed | length }}) AS places (place)
LEFT JOIN judged ON name = place
GROUP BY place
ORDER BY place
{% endmacro %}


{# A text in one of the forms of a type, as that type. Only the words for a missing value give NULL. #}
{% macro plain_value(cell, type, decimals) -%}
{% set text = "replace(" ~ cell ~ ", ',', '.')" if type in ('DECIMAL', 'DOUBLE') else cell %}
TRY_CAST({{ "nullif(lower(" ~ text ~ "), 'nan')" if type == 'DOUBLE' else text }} AS {{ type }}{{ '(18, %d)' % decimals if type == 'DECIMAL' else '' }})
{%- endmacro %}


{# An amount such as -$1,202.50, (5.00) or 4,50 € as a number, or NULL if it has another decimal `point` or `currency`. #}
{% macro written_amount(cell, point, decimals, currency) -%}
{% set group = "[ ''’" ~ (',' if point == '.' else '.') ~ ']' %}
{% set whole = '(\\d{1,12}|[1-9]\\d{0,2}(' ~ group ~ '\\d{3}){1,3}|[1-9]\\d?(' ~ group ~ '\\d\\d){1,3}' ~ group ~ '\\d{3})' %}
{% set number = '(' ~ whole ~ '([' ~ point ~ ']\\d+)?|[' ~ point ~ ']\\d+)' %}
{% set sign = '(' ~ currency | replace('$', '\\$') | replace('.', '\\.') ~ ')' %}
{% set amount = '(' ~ sign ~ ' ?[-−]?' ~ number ~ '|' ~ number ~ '( ?' ~ sign ~ ')?)' %}
CASE WHEN regexp_full_match({{ cell }}, '[-+−]? ?{{ amount }}|\({{ amount }}\)|{{ amount }}-') THEN TRY_CAST(
    CASE WHEN regexp_matches({{ cell }}, '[-−(]') THEN '-' ELSE '' END
        || replace(regexp_replace(regexp_extract({{ cell }}, '[{{ point }}]?\d(.*\d)?'), '[^\d{{ point }}]', '', 'g'), ',', '.')
    AS {{ 'BIGINT' if not decimals else 'DECIMAL(18, ' ~ decimals ~ ')' if decimals <= 6 else 'DOUBLE' }}
) END
{%- endmacro %}


{# One row: those of the `formats` (literals) that some cell needs, in their order, or else the first. #}
{% macro formats_in_use(cells, formats) %}
SELECT list_select([{{ formats | join(', ') }}], coalesce(list_sort(list(DISTINCT place)), [1]))
FROM (
    SELECT CASE {% for each in formats %}WHEN try_strptime(cell, {{ each }}) IS NOT NULL THEN {{ loop.index }} {% endfor %}END AS place
    FROM {{ cells }}
)
WHERE place IS NOT NULL
{% endmacro %}


{# One row: how many cells have no `value`, which is SQL of `column`, one of those, and a checksum of the values. #}
{% macro misfits(cells, column, value) %}
SELECT count(*) - count(value), min(cell) FILTER (value IS NULL), sum(hash(cell, CAST(value AS TEXT)))
FROM (SELECT {{ column }}, {{ value }} FROM (SELECT cell AS {{ column }} FROM {{ cells }})) AS tried (cell, value)
WHERE lower(cell) NOT IN ({{ sqlmine.missing_words() }})
{% endmacro %}


{# One row: two texts of `cells` (name, cell) that differ only by case, a closing full stop or the
   style of a character, if there are such. #}
{% macro lookalikes(cells) %}
{% set ascii %}{% for code in range(33, 127) %}{{ '%c' % code if code != 39 else "''" }}{% endfor %}{% endset %}
{% set wide %}{% for code in range(65281, 65375) %}{{ '%c' % code }}{% endfor %}{% endset %}
SELECT min(cell), max(cell)
FROM (SELECT DISTINCT name, cell FROM ({{ cells }}) AS cells WHERE cell IS NOT NULL) AS texts
GROUP BY name, rtrim(lower(CASE
    WHEN strlen(cell) = length(cell) THEN cell
    ELSE translate(cell, '{{ wide }}‘’“”–', '{{ ascii }}''''""-')
END), '.')
HAVING count(*) > 1
ORDER BY min(cell)
LIMIT 1
{% endmacro %}


{# True for what a spreadsheet shows in place of a formula that failed. #}
{% macro is_failure(cell) %}regexp_full_match({{ cell }}, '#(DIV/0|REF|VALUE|NUM|NULL|SPILL|CALC)!|#NAME\?'){% endmacro %}
