{# Fingerprints of lines. `columns` have a `name`, a `type` and a `kind`.

   An engine's own hash is made for hash tables, where a collision costs only time. Here it would
   hide a change, so each engine's known collisions are worked around. #}

{# An INTEGER from 0 to 2^30 - 1, the same for equal keys. A shift is quicker than a remainder. #}
{% macro default__place(d, keys) %}CAST({{ d.bucket(keys, 2 ** 30) }} AS INTEGER){% endmacro %}
{% macro duckdb__place(d, keys) %}CAST(hash({{ keys | join(', ') }}) >> 34 AS INTEGER){% endmacro %}

{# The sum of hashes, which must not overflow. #}
{% macro default__hash_sum(value) %}sum({{ value }}){% endmacro %}
{% macro spark__hash_sum(value) %}sum(CAST({{ value }} AS DECIMAL(28, 0))){% endmacro %}

{# A random-looking BIGINT from 0 to 2^62 - 1. Postgres hashes 5 and -5 alike as numerics, and
   1 and 2^32 as bigints, so it hashes the row's text. #}
{% macro postgres__line_hash(columns) -%}
(hashtextextended(CAST(ROW({{ columns | join(', ', 'name') }}) AS TEXT) COLLATE "C", 0) & 4611686018427387903)
{%- endmacro %}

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

{# Spark skips a NULL, so the hash would not tell which column held it. #}
{% macro spark__line_hash(columns) -%}
(xxhash64(1{% for column in columns %}, {{ column.name }}, {{ column.name }} IS NULL{% endfor %}) & 4611686018427387903)
{%- endmacro %}
