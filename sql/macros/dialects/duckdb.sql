{# How DuckDB differs from default.sql, and the fragments of required.sql. #}

{% macro duckdb__pairs_per_batch() %}2000000{% endmacro %}
{% macro duckdb__lines_per_batch() %}4000000{% endmacro %}
{% macro duckdb__array_slots() %}4194304{% endmacro %}

{% macro duckdb__wide(value) %}CAST({{ value }} AS HUGEINT){% endmacro %}

{% macro duckdb__quotient(a, b) %}(({{ a }}) // ({{ b }})){% endmacro %}

{# When DuckDB knows that a key is small, it groups in an array and not in a hash table. #}
{% macro duckdb__below(value, limit, narrow=false) -%}
{% set type = 'USMALLINT' if narrow else 'UINTEGER' %}
{{ 'CAST(' ~ value ~ ' AS ' ~ type ~ ') % ' ~ limit if limit <= sqlmine.duckdb__array_slots() | int else value }}
{%- endmacro %}

{% macro duckdb__narrow_codes(codes) %}CAST({{ codes }} AS USMALLINT[]){% endmacro %}

{% macro duckdb__xor(a, b) %}xor({{ a }}, {{ b }}){% endmacro %}

{# Codes start at 1, which matters here: the hash of 0 is 0. #}
{% macro duckdb__code_key(code) %}CAST(hash(CAST({{ code }} AS INTEGER)) >> 1 AS BIGINT){% endmacro %}

{% macro duckdb__bucket(values, buckets) -%}
CAST((hash({{ values | join(', ') }}) >> 8) % {{ buckets }} AS BIGINT)
{%- endmacro %}

{% macro duckdb__microseconds(time) %}epoch_us({{ time }}){% endmacro %}


{% macro duckdb__explode(array, name, relation=none, columns=none) -%}
{{ sqlmine.exploded_in_select('unnest(' ~ array ~ ')', name, relation, columns) }}
{%- endmacro %}

{% macro duckdb__explode_series(first, last, name, relation, columns) -%}
{{ sqlmine.exploded_in_select('unnest(generate_series(' ~ first ~ ', ' ~ last ~ '))', name, relation, columns) }}
{%- endmacro %}

{% macro duckdb__explode_with_places(array, relation) -%}
SELECT generate_subscripts(elements, 1) AS place, unnest(elements) AS value
FROM (SELECT {{ array }} AS elements FROM {{ relation }})
{%- endmacro %}

{% macro duckdb__length(array) %}len({{ array }}){% endmacro %}

{% macro duckdb__holds(array, value) %}list_contains({{ array }}, {{ value }}){% endmacro %}

{% macro duckdb__holds_text(array, text) %}list_contains(CAST({{ array }} AS TEXT[]), {{ text }}){% endmacro %}

{% macro duckdb__collect_sorted(value) %}list_sort(list({{ value }}), 'ASC'){% endmacro %}

{% macro duckdb__collect_codes(code) %}list({{ code }}){% endmacro %}

{# On a short list, searching is twice as fast as the hash set of list_distinct. #}
{% macro duckdb__without_repeats(codes) -%}
CASE
    WHEN len({{ codes }}) > 200 THEN list_distinct({{ codes }})
    ELSE list_filter({{ codes }}, lambda code, place: list_position({{ codes }}, code) = place)
END
{%- endmacro %}

{% macro duckdb__positive_codes(codes) %}list_filter({{ codes }}, lambda code: code > 0){% endmacro %}

{# Twice as quick as sorting. The outer lambda only gives the highest code a name. #}
{% macro duckdb__second_highest(d, codes) -%}
list_transform([list_max({{ codes }})], lambda top: list_max(list_filter({{ codes }}, lambda code: code < top)))[1]
{%- endmacro %}

{% macro duckdb__sorted_codes(codes) %}list_sort({{ codes }}, 'ASC'){% endmacro %}

{# Every table has a rowid already, and numbering the rows would run on one thread. #}
{% macro duckdb__with_rowid(batch=0, batches=1) %}{% endmacro %}

{% macro duckdb__store_by(column) %}ORDER BY {{ column }}{% endmacro %}

{# A scan gets one thread per 122,880 rows, however much work each row leads to. Python tells the
   dialect its `threads`. #}
{% macro duckdb__spread(d, table, columns, rows) %}
{% set parts = [d.threads | default(2), 8] | min %}
{% if parts > 1 and 8000 < rows < 200000 * parts %}
(
    {% for part in range(parts) %}
    SELECT {{ columns | join(', ') }} FROM {{ table }} WHERE (rowid >> 6) % {{ parts }} = {{ part }}
    {{- ' UNION ALL' if not loop.last else '' }}
    {% endfor %}
)
{%- else %}{{ table }}{% endif %}
{% endmacro %}

{# Eight words count twice as fast as the BIT type. #}
{% macro duckdb__bitmap_with_bit(bit) %}
{% for word in range(8) %}
CAST(({{ bit }}) >> 6 = {{ word }} AS UBIGINT) << CAST({{ bit }} & 63 AS UBIGINT) AS word_{{ word }}
{{- ',\n' if not loop.last else '' }}
{%- endfor %}
{% endmacro %}

{# Floats are exact here, and are added without a check for overflow. #}
{% macro duckdb__bitmap_count(a, b) %}
CAST(
{% for word in range(8) %}
    CAST(bit_count({{ a }}.word_{{ word }} & {{ b }}.word_{{ word }}) AS FLOAT){{ ' +' if not loop.last else '' }}
{% endfor %}
AS INTEGER)
{%- endmacro %}

{% macro duckdb__masks() %}3{% endmacro %}

{% macro duckdb__word_with_bit(bit) %}CAST(1 AS UBIGINT) << CAST({{ bit }} AS UBIGINT){% endmacro %}

{% macro duckdb__without_nulls(array) %}list_filter({{ array }}, lambda element: element IS NOT NULL){% endmacro %}

{% macro duckdb__fields(array, path) %}list_transform({{ array }}, lambda element: element.{{ path | join('.') }}){% endmacro %}

{% macro duckdb__json_fields(json, path) %}json_extract_string(CAST({{ json }} AS JSON), {{ path }}){% endmacro %}


{% macro duckdb__enum_labels(type, name) -%}
{% if type.startswith('ENUM(') %}
SELECT unnest(enum_range(CAST(NULL AS {{ type }})))
{% else %}
{{ sqlmine.default__enum_labels(type, name) }}
{% endif %}
{%- endmacro %}

{# DuckDB 1 cannot store a macro that spells out an enum. #}
{% macro duckdb__cast_like(d, value, type, is_array, column, table) -%}
{% if type.startswith('ENUM(') %}cast_to_type({{ value }}, (SELECT {{ column }} FROM {{ table }} LIMIT 0))
{%- else %}{{ d.exact_cast(value, type, is_array) }}{% endif %}
{%- endmacro %}

{% macro duckdb__enum_type(labels) %}SELECT typeof(CAST(NULL AS ENUM({{ labels | join(', ') }}))){% endmacro %}

{% macro duckdb__place(d, keys) %}CAST(hash({{ keys | join(', ') }}) >> 34 AS INTEGER){% endmacro %}

{# In DuckDB, 0 hashes to 0, and so does -1 in 128 bits. Texts that differ only in every eighth
   byte often collide, but not when they are also hashed four bytes further on. #}
{% macro duckdb__line_hash(columns) -%}
CAST(hash(hash(1
    {%- for column in columns -%}
    {%- if column.kind in ('text', 'array', 'other') or 'HUGEINT' in column.type or 'DECIMAL' in column.type -%}
    , hash(CAST({{ column.name }} AS TEXT), '....' || CAST({{ column.name }} AS TEXT))
    {%- else -%}
    , {{ column.name }}
    {%- endif -%}
    {%- endfor -%}
)) >> 2 AS BIGINT)
{%- endmacro %}

{% macro duckdb__is_unbounded(type) %}{{ 'yes' if type in ['HUGEINT', 'UHUGEINT'] else '' }}{% endmacro %}

{% macro duckdb__needs_text(type) -%}
{{ 'yes' if type.split('[')[0] in ['HUGEINT', 'UHUGEINT', 'BIGNUM', 'BIT', 'INTERVAL', 'TIME WITH TIME ZONE'] else '' }}
{%- endmacro %}

{% macro duckdb__joined_hashes(array, text) -%}
array_to_string(list_sort(list_transform({{ array }}, lambda member: md5({{ text }}) COLLATE "C"), 'ASC'), '')
{%- endmacro %}

{% macro duckdb__key_text(d, value) -%}
{% set text = 'CAST(' ~ value ~ ' AS TEXT)' %}
{% set type = 'typeof(' ~ value ~ ')' %}
CASE
    WHEN {{ type }} IN ('FLOAT', 'DOUBLE') OR {{ type }} LIKE 'DECIMAL(%)' THEN {{ sqlmine.number_key(d, text) }}
    WHEN {{ text }} IN ('infinity', '-infinity') THEN {{ text }}
    WHEN {{ type }} IN ('DATE', 'TIMESTAMP', 'TIMESTAMP_S', 'TIMESTAMP_MS', 'TIMESTAMP_NS') THEN CAST(epoch_us(CAST({{ text }} AS TIMESTAMP)) AS TEXT)
    WHEN {{ type }} = 'TIMESTAMP WITH TIME ZONE' THEN CAST(epoch_us(CAST({{ text }} AS TIMESTAMPTZ)) AS TEXT)
    WHEN {{ type }} = 'INTERVAL' THEN CAST(CAST(epoch(CAST({{ text }} AS INTERVAL)) * 1000000 AS BIGINT) AS TEXT)
    WHEN {{ type }} = 'BLOB' THEN lower(hex(CAST({{ text }} AS BLOB)))
    ELSE {{ text }}
END
{%- endmacro %}
