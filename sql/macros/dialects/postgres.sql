{# How Postgres differs from default.sql. #}

{# IS NOT DISTINCT FROM allows only nested loops. Arrays treat NULLs as equal, and hash. #}
{% macro postgres__same(a, b) %}ARRAY[{{ a }}] = ARRAY[{{ b }}]{% endmacro %}

{% macro postgres__code_key(code) %}hashint4extended(CAST({{ code }} AS INTEGER), 0){% endmacro %}

{% macro postgres__bucket(values, buckets) -%}
((hash_record_extended(ROW({{ values | join(', ') }}), 0) >> 8) & 4294967295) % {{ buckets }}
{%- endmacro %}

{% macro postgres__cluster_by(column) %}ORDER BY {{ column }}{% endmacro %}

{% macro postgres__bitmap_with_bit(bit) %}set_bit(CAST(B'0' AS BIT(512)), {{ bit }}, 1) AS bits{% endmacro %}

{% macro postgres__bitmap_or() %}bit_or(bits) AS bits{% endmacro %}

{% macro postgres__bitmap_and(alias, places) -%}
{{ alias }}{{ places | join('.bits & ' ~ alias) }}.bits AS bits
{%- endmacro %}

{% macro postgres__bitmap_count(a, b) %}CAST(bit_count({{ a }}.bits & {{ b }}.bits) AS INTEGER){% endmacro %}
