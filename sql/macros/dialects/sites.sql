{# Fragments for values that travel between databases. `type` is a name as the engine gives it. #}

{# Text that is equal where the values are. An array stays an array. #}
{% macro default__comparable_text(value, type) -%}
CAST({{ value }}{{ ' + 0' if type | lower in ['real', 'float', 'double', 'double precision'] else '' }} AS TEXT
{{- '[]' if type.endswith(']') else '' }})
{%- endmacro %}

{% macro postgres__comparable_text(value, type) -%}
{% if type == 'numeric[]' %}
(SELECT array_agg(CAST(trim_scale(element) AS TEXT)) FROM unnest({{ value }}) AS element)
{%- else %}
{{ sqlmine.default__comparable_text('trim_scale(' ~ value ~ ')' if type == 'numeric' else value, type) }}
{%- endif %}
{%- endmacro %}

{% macro spark__comparable_text(value, type) -%}
CAST({{ value }} AS {{ 'ARRAY<STRING>' if type.lower().startswith('array') else 'STRING' }})
{%- endmacro %}


{# A value, or an array of them, in that type. Text compares exactly, as after `exact_text`. #}
{% macro default__exact_cast(value, type, is_array) -%}
CAST({{ value }} AS {{ type }}{{ '[]' if is_array else '' }}){{ ' COLLATE "C"' if type == 'text' else '' }}
{%- endmacro %}

{% macro spark__exact_cast(value, type, is_array) -%}
CAST({{ value }} AS {{ 'ARRAY<' ~ type ~ '>' if is_array else type }})
{%- endmacro %}


{% macro default__ascending(array) %}array_sort({{ array }}){% endmacro %}

{% macro postgres__ascending(array) %}ARRAY(SELECT unnest({{ array }}) ORDER BY 1){% endmacro %}


{# One row per label of an enum type, in order. None for another type. `name` is its literal. #}
{% macro default__enum_labels(type, name) %}SELECT {{ name }} WHERE FALSE{% endmacro %}

{% macro duckdb__enum_labels(type, name) -%}
{% if type.startswith('ENUM(') %}
SELECT unnest(enum_range(CAST(NULL AS {{ type }})))
{% else %}
{{ sqlmine.default__enum_labels(type, name) }}
{% endif %}
{%- endmacro %}

{% macro postgres__enum_labels(type, name) -%}
SELECT CAST(enumlabel AS TEXT) FROM pg_enum WHERE enumtypid = to_regtype({{ name }}) ORDER BY enumsortorder
{%- endmacro %}


{# One row, if there is such a type: the name of an enum type with just these labels (literals). #}
{% macro default__enum_type(labels) %}SELECT '' WHERE FALSE{% endmacro %}

{% macro duckdb__enum_type(labels) %}SELECT typeof(CAST(NULL AS ENUM({{ labels | join(', ') }}))){% endmacro %}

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


{# One row, if this database has the type: its name, which is given as a literal. #}
{% macro default__known_type(name) %}SELECT {{ name }}{% endmacro %}

{% macro postgres__known_type(name) %}SELECT {{ name }} WHERE to_regtype({{ name }}) IS NOT NULL{% endmacro %}

{% macro spark__known_type(name) %}SELECT {{ name }} WHERE {{ name }} <> 'uuid'{% endmacro %}
