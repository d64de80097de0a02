{# How Spark differs from default.sql, and the fragments of required.sql. #}

{# The cast drops a collation, and the bytes of UTF-8 sort by code point. #}
{% macro spark__exact_text(value) %}CAST({{ value }} AS STRING){% endmacro %}

{% macro spark__text(value) %}CAST({{ value }} AS STRING){% endmacro %}

{% macro spark__value_text(value, type) -%}
CAST({{ "timestampadd(MICROSECOND, unix_micros(" ~ value ~ "), TIMESTAMP_NTZ '1970-01-01')" if type == 'timestamp' else value }} AS STRING)
{%- endmacro %}

{% macro spark__real(value) %}CAST({{ value }} AS DOUBLE){% endmacro %}

{% macro spark__instant(value) %}CAST({{ value }} AS TIMESTAMP_LTZ){% endmacro %}

{# A cast to an instant would read a time without a zone in the session's. #}
{% macro spark__microseconds(time) -%}
CASE
    WHEN typeof({{ time }}) = 'timestamp' THEN unix_micros(CAST({{ time }} AS TIMESTAMP_LTZ))
    ELSE CAST(CAST(CAST({{ time }} AS TIMESTAMP_NTZ) - TIMESTAMP_NTZ '1970-01-01' AS DECIMAL(20, 6)) * 1000000 AS BIGINT)
END
{%- endmacro %}

{% macro spark__quotient(a, b) %}(({{ a }}) DIV ({{ b }})){% endmacro %}

{% macro spark__xor(a, b) %}({{ a }} ^ {{ b }}){% endmacro %}

{% macro spark__code_key(code) %}xxhash64(CAST({{ code }} AS INTEGER)){% endmacro %}

{% macro spark__bucket(values, buckets) %}pmod(xxhash64({{ values | join(', ') }}), {{ buckets }}){% endmacro %}

{# Quoted, because after the keyword ARRAY the parser takes >> for the end of a type. #}
{% macro spark__array(values) %}`array`({{ values | join(', ') }}){% endmacro %}

{% macro spark__element(array, index) %}get({{ array }}, {{ index }} - 1){% endmacro %}

{% macro spark__slice(array, first, last) -%}
slice({{ array }}, {{ first }}, greatest({{ last }} - ({{ first }}) + 1, 0))
{%- endmacro %}


{% macro spark__explode(array, name, relation=none, columns=none) -%}
{{ sqlmine.exploded_in_select('explode(' ~ array ~ ')', name, relation, columns) }}
{%- endmacro %}

{# Left to itself, sequence counts down where `last` is below `first`. #}
{% macro spark__explode_series(first, last, name, relation, columns) -%}
{% set numbers %}CASE WHEN {{ first }} <= {{ last }} THEN sequence({{ first }}, {{ last }}) END{% endset %}
{{ sqlmine.spark__explode(numbers, name, relation, columns) }}
{%- endmacro %}

{% macro spark__explode_with_places(array, relation) -%}
SELECT exploded.pos + 1 AS place, exploded.value
FROM {{ relation }} LATERAL VIEW posexplode({{ array }}) exploded AS pos, value
{%- endmacro %}

{% macro spark__holds(array, value) %}array_contains({{ array }}, {{ value }}){% endmacro %}

{% macro spark__holds_text(array, text) %}array_contains(CAST({{ array }} AS ARRAY<STRING>), {{ text }}){% endmacro %}

{% macro spark__overlaps(a, b) %}arrays_overlap({{ a }}, {{ b }}){% endmacro %}

{% macro spark__joined(array) %}array_join(CAST({{ array }} AS ARRAY<STRING>), ', '){% endmacro %}

{% macro spark__concatenated(texts) %}array_join({{ texts }}, ''){% endmacro %}

{% macro spark__joined_labels(d, array, labels) %}
(
    SELECT array_join(sort_array(collect_list(struct(labels.item, labels.label))).label, ', ')
    FROM explode({{ array }}) AS side (item)
    JOIN {{ labels }} AS labels ON labels.item = side.item
)
{%- endmacro %}

{% macro spark__collect_sorted(value) %}sort_array(collect_list({{ value }})){% endmacro %}

{% macro spark__collect_in_order(value, key) -%}
sort_array(collect_list(struct({{ key }} AS sort_key, {{ value }} AS member))).member
{%- endmacro %}

{% macro spark__collect_codes(code) %}collect_list({{ code }}){% endmacro %}
{% macro spark__without_repeats(codes) %}array_distinct({{ codes }}){% endmacro %}
{% macro spark__positive_codes(codes) %}filter({{ codes }}, code -> code > 0){% endmacro %}
{% macro spark__sorted_codes(codes) %}sort_array({{ codes }}){% endmacro %}

{# Unlike row_number, this does not gather the rows in one task. #}
{% macro spark__with_rowid(batch=0, batches=1) -%}
monotonically_increasing_id(){{ ' * ' ~ batches ~ ' + ' ~ batch if batches > 1 else '' }} AS rowid,
{%- endmacro %}

{% macro spark__rule_id() %}CAST(row_number() OVER ({{ sqlmine.spark__any_order() }}) AS BIGINT){% endmacro %}

{# Among many items few pairs repeat, so it is cheaper to shuffle the lines than their pairs.
   But one task then gets all baskets of a common item, which rules it out for large data. #}
{% macro spark__cluster_by(column, values, rows) -%}
{{ 'DISTRIBUTE BY ' ~ column if values > 4096 and rows < 2000000 else '' }}
{%- endmacro %}

{% macro spark__cluster_key(column, values, rows) -%}
{{ column ~ ', ' if sqlmine.spark__cluster_by(column, values, rows) else '' }}
{%- endmacro %}

{% macro spark__lookup(table) -%}
{% if table.hint is defined and table.hint %}(SELECT /*+ {{ table.hint }} */ * FROM {{ table }}){% else %}{{ table }}{% endif %}
{%- endmacro %}

{% macro spark__any_order() %}ORDER BY 0{% endmacro %}

{% macro spark__once() %}{% endmacro %}

{% macro spark__bitmap_with_bit(bit) %}
{% for word in range(8) %}
shiftleft(if(({{ bit }}) >> 6 = {{ word }}, 1L, 0L), {{ bit }} & 63) AS word_{{ word }}
{{- ',\n' if not loop.last else '' }}
{%- endfor %}
{% endmacro %}


{% macro spark__bitmap_count(a, b) %}
{% for word in range(8) %}
bit_count({{ a }}.word_{{ word }} & {{ b }}.word_{{ word }}){{ ' +\n' if not loop.last else '' }}
{%- endfor %}
{% endmacro %}

{% macro spark__without_nulls(array) %}array_compact({{ array }}){% endmacro %}

{% macro spark__fields(array, path) %}{{ array }}.{{ path | join('.') }}{% endmacro %}

{# With several matches get_json_object gives an array, but with one only that value. #}
{% macro spark__json_fields(json, path) -%}
transform(from_json({{ json }}, 'ARRAY<STRING>'), element -> get_json_object(element, replace({{ path }}, '$[*]', '$')))
{%- endmacro %}

{% macro spark__split(text, separator) %}split({{ text }}, concat('\\Q', {{ separator }}, '\\E')){% endmacro %}

{% macro spark__without_element(array, place) -%}
concat(slice({{ array }}, 1, {{ place - 1 }}), slice({{ array }}, {{ place + 1 }}, size({{ array }})))
{%- endmacro %}

{% macro spark__comparable_text(value, type) -%}
CAST({{ value }} AS {{ 'ARRAY<STRING>' if type.lower().startswith('array') else 'STRING' }})
{%- endmacro %}

{% macro spark__exact_cast(value, type, is_array) -%}
CAST({{ value }} AS {{ 'ARRAY<' ~ type ~ '>' if is_array else type }})
{%- endmacro %}

{% macro spark__known_type(name) %}SELECT {{ name }} WHERE {{ name }} <> 'uuid'{% endmacro %}

{% macro spark__hash_sum(value) %}sum(CAST({{ value }} AS DECIMAL(28, 0))){% endmacro %}

{# Spark skips a NULL, so the hash would not tell which column held it. #}
{% macro spark__line_hash(columns) -%}
(xxhash64(1{% for column in columns %}, {{ column.name }}, {{ column.name }} IS NULL{% endfor %}) & 4611686018427387903)
{%- endmacro %}

{% macro spark__holds_only(array, texts) -%}
forall({{ array }}, member -> CAST(member AS STRING) IN ({{ texts | join(', ') }}))
{%- endmacro %}

{% macro spark__joined_hashes(array, text) -%}
array_join(sort_array(transform({{ array }}, member -> md5({{ text }}))), '')
{%- endmacro %}

{% macro spark__key_text(d, value) -%}
{% set text = 'CAST(' ~ value ~ ' AS STRING)' %}
{% set type = 'typeof(' ~ value ~ ')' %}
{# A timestamp's own text lacks its offset, which matters in the hour that a clock repeats. #}
{% set iso = "get_json_object(to_json(named_struct('at', " ~ value ~ "), map('timestampFormat', 'yyyy-MM-dd HH:mm:ss.SSSSSSXXXXX')), '$.at')" %}
CASE
    WHEN {{ type }} IN ('float', 'double') OR {{ type }} LIKE 'decimal(%)' THEN {{ sqlmine.number_key(d, text) }}
    WHEN {{ type }} IN ('date', 'timestamp_ntz') THEN {{ d.text(d.microseconds('CAST(' ~ text ~ ' AS TIMESTAMP_NTZ)')) }}
    WHEN {{ type }} = 'timestamp' THEN CAST(unix_micros(CAST({{ iso }} AS TIMESTAMP_LTZ)) AS STRING)
    WHEN {{ type }} = 'binary' THEN lower(hex({{ text }}))
    ELSE {{ text }}
END
{%- endmacro %}
