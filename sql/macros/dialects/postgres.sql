{# How Postgres differs from default.sql, and the fragments of required.sql. #}

{% macro postgres__pairs_per_batch() %}20000000{% endmacro %}
{% macro postgres__batches_at_once() %}6{% endmacro %}

{# IS NOT DISTINCT FROM allows only nested loops. Arrays treat NULLs as equal, and hash. #}
{% macro postgres__same(a, b) %}ARRAY[{{ a }}] = ARRAY[{{ b }}]{% endmacro %}

{# Encodings such as LATIN1 have no arrow, and refuse even a statement that holds one. #}
{% macro postgres__arrow() -%}
CASE WHEN getdatabaseencoding() = 'UTF8' AND pg_client_encoding() = 'UTF8'
    THEN convert_from(decode('e28692', 'hex'), 'UTF8') ELSE '->' END
{%- endmacro %}

{% macro postgres__code_key(code) %}hashint4extended(CAST({{ code }} AS INTEGER), 0){% endmacro %}

{% macro postgres__bucket(values, buckets) -%}
((hash_record_extended(ROW({{ values | join(', ') }}), 0) >> 8) & 4294967295) % {{ buckets }}
{%- endmacro %}

{% macro postgres__wide_quotient(d, a, b) %}div({{ a }}, {{ b }}){% endmacro %}

{% macro postgres__explode(array, name, relation=none, columns=none) -%}
{{ sqlmine.exploded_in_select('unnest(' ~ array ~ ')', name, relation, columns) }}
{%- endmacro %}

{% macro postgres__explode_series(first, last, name, relation, columns) -%}
{{ sqlmine.exploded_in_select('generate_series(' ~ first ~ ', ' ~ last ~ ')', name, relation, columns) }}
{%- endmacro %}

{% macro postgres__cluster_by(column, values, rows) %}ORDER BY {{ column }}{% endmacro %}

{# The bit is set last. Beside an unnest, it would be set anew for each element. #}
{% macro postgres__bitmap_with_bit(bit) %}{{ bit }} AS marked_bit{% endmacro %}
{% macro postgres__bitmap_or() %}bit_or(set_bit(CAST(B'0' AS BIT(512)), marked_bit, 1)) AS bits{% endmacro %}

{% macro postgres__bitmap_and_all() %}bit_and(bits) AS bits{% endmacro %}

{% macro postgres__bitmap_and(alias, places) -%}
{{ alias }}{{ places | join('.bits & ' ~ alias) }}.bits AS bits
{%- endmacro %}

{% macro postgres__bitmap_count(a, b) %}CAST(bit_count({{ a }}.bits & {{ b }}.bits) AS INTEGER){% endmacro %}

{% macro postgres__comparable_text(value, type) -%}
{% if type == 'numeric[]' %}
(SELECT array_agg(CAST(trim_scale(element) AS TEXT)) FROM unnest({{ value }}) AS element)
{%- else %}
{{ sqlmine.default__comparable_text('trim_scale(' ~ value ~ ')' if type == 'numeric' else value, type) }}
{%- endif %}
{%- endmacro %}

{% macro postgres__ascending(array) %}ARRAY(SELECT unnest({{ array }}) ORDER BY 1){% endmacro %}

{% macro postgres__enum_labels(type, name) -%}
SELECT CAST(enumlabel AS TEXT) FROM pg_enum WHERE enumtypid = to_regtype({{ name }}) ORDER BY enumsortorder
{%- endmacro %}

{% macro postgres__enum_type(labels) -%}
SELECT format_type(types.oid, NULL)
FROM pg_enum
JOIN pg_type AS types ON types.oid = enumtypid
WHERE has_schema_privilege(typnamespace, 'USAGE')
GROUP BY types.oid
HAVING array_agg(CAST(enumlabel AS TEXT) ORDER BY enumsortorder) = ARRAY[{{ labels | join(', ') }}]
ORDER BY pg_type_is_visible(types.oid) DESC, types.oid
LIMIT 1
{%- endmacro %}

{% macro postgres__known_type(name) %}SELECT {{ name }} WHERE to_regtype({{ name }}) IS NOT NULL{% endmacro %}

{# A random-looking BIGINT from 0 to 2^62 - 1. Postgres hashes 5 and -5 alike as numerics, and
   1 and 2^32 as bigints, so it hashes the row's text. #}
{% macro postgres__line_hash(columns) -%}
(hashtextextended(CAST(ROW({{ columns | join(', ', 'name') }}) AS TEXT) COLLATE "C", 0) & 4611686018427387903)
{%- endmacro %}

{% macro postgres__is_unbounded(type) %}{{ 'yes' if type == 'numeric' else '' }}{% endmacro %}

{# A numeric may be NaN, which no decimal of Arrow can be. #}
{% macro postgres__needs_text(type) %}{{ 'yes' if type.startswith('numeric(') else '' }}{% endmacro %}

{% macro postgres__joined_hashes(array, text) -%}
(SELECT string_agg(hash, '' ORDER BY hash) FROM (SELECT md5({{ text }}) COLLATE "C" AS hash FROM unnest({{ array }}) AS member) AS hashes)
{%- endmacro %}

{% macro postgres__key_text(d, value) -%}
{% set text = 'CAST(' ~ value ~ ' AS TEXT)' %}
{% set type = 'CAST(pg_typeof(' ~ value ~ ') AS TEXT)' %}
{% set iso = "(to_json(" ~ value ~ ") #>> '{}')" %}
CASE
    WHEN {{ type }} IN ('numeric', 'real', 'double precision') THEN {{ sqlmine.number_key(d, text) }}
    WHEN {{ text }} IN ('infinity', '-infinity') THEN {{ text }}
    WHEN {{ type }} IN ('date', 'timestamp without time zone') THEN {{ d.text(d.microseconds('CAST(' ~ iso ~ ' AS TIMESTAMP)')) }}
    WHEN {{ type }} = 'timestamp with time zone' THEN {{ d.text(d.microseconds('CAST(' ~ iso ~ ' AS TIMESTAMPTZ)')) }}
    WHEN {{ type }} = 'interval' THEN {{ d.text(d.microseconds('CAST(' ~ text ~ ' AS INTERVAL)')) }}
    WHEN {{ type }} = 'bytea' THEN encode(CAST({{ text }} AS BYTEA), 'hex')
    ELSE {{ text }}
END
{%- endmacro %}

{% macro postgres__microseconds(time) %}CAST(extract(epoch FROM {{ time }}) * 1000000 AS BIGINT){% endmacro %}

{% macro postgres__xor(a, b) %}({{ a }} # {{ b }}){% endmacro %}

{% macro postgres__bits_set(value) %}bit_count(int8send({{ value }})){% endmacro %}

{% macro postgres__holds_text(array, text) %}{{ text }} = ANY(CAST({{ array }} AS TEXT[])){% endmacro %}

{% macro postgres__without_nulls(array) %}array_remove({{ array }}, NULL){% endmacro %}

{% macro postgres__fields(array, path) -%}
ARRAY(SELECT {{ '(' * path | length }}element{% for name in path %}).{{ name }}{% endfor %} FROM (SELECT unnest({{ array }}) AS element) AS elements)
{%- endmacro %}

{% macro postgres__json_fields(json, path) -%}
ARRAY(SELECT found #>> '{}' FROM jsonb_path_query(CAST({{ json }} AS jsonb), {{ path }}) AS found)
{%- endmacro %}

{# The codes are in order, and width_bucket is a binary search. #}
{% macro postgres__codes_above(codes, bound) %}{{ codes }}[width_bucket({{ bound }}, {{ codes }}) + 1:]{% endmacro %}
{% macro postgres__is_above(code, bound) %}TRUE{% endmacro %}

{% macro postgres__positive_codes(codes) %}{{ sqlmine.postgres__codes_above(codes, 0) }}{% endmacro %}

{# An index on a hash fits items of any type and length. #}
{% macro postgres__first_item_hash(array) %}hash_array({{ array }}[1:1]){% endmacro %}

{% macro postgres__starts_among(d, array, relation) -%}
{{ d.first_item_hash(array) }} = ANY(ARRAY(SELECT hash_array(ARRAY[item]) FROM {{ relation }}))
{%- endmacro %}
