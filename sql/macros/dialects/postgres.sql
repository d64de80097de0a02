{# How Postgres differs from default.sql. #}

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

{% macro postgres__cluster_by(column, values, rows) %}ORDER BY {{ column }}{% endmacro %}

{% macro postgres__bitmap_with_bit(bit) %}set_bit(CAST(B'0' AS BIT(512)), {{ bit }}, 1) AS bits{% endmacro %}

{% macro postgres__bitmap_or() %}bit_or(bits) AS bits{% endmacro %}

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
