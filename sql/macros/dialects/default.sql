{# The SQL fragments that engines spell differently. Every other macro takes a dialect `d`, and
   calls them as `d.name(...)`.

   A dialect is the `default__` macros, overlaid with those that carry the engine's prefix. A default
   is standard SQL, or what most engines share. required.sql lists the fragments that have none. #}


{# Batches #}

{# The pairs and basket lines that one statement handles best. 0 leaves it to the engine. #}
{% macro default__pairs_per_batch() %}0{% endmacro %}
{% macro default__lines_per_batch() %}0{% endmacro %}

{# The most groups that it can count in an array, and not in a hash table. See `below`. #}
{% macro default__array_slots() %}0{% endmacro %}

{# How many batches one statement needs in order to keep several cores busy. #}
{% macro default__batches_at_once() %}1{% endmacro %}


{# Values #}

{# Text that compares exactly and sorts by code point, whatever collation it came with. #}
{% macro default__exact_text(value) %}CAST({{ value }} AS TEXT) COLLATE "C"{% endmacro %}

{% macro default__text(value) %}CAST({{ value }} AS TEXT){% endmacro %}

{# The same for a value of a known type. A time with a zone is in UTC, whatever the session's. #}
{% macro default__value_text(value, type) -%}
{% if type.lower().startswith('timestamp') and type.lower().endswith('with time zone') -%}
replace(CAST({{ value }} AT TIME ZONE 'UTC' AS TEXT) || '+00', 'infinity+00', 'infinity')
{%- else %}CAST({{ value }} AS TEXT){% endif %}
{%- endmacro %}

{# The sign between the sides of a rule. #}
{% macro default__arrow() %}'→'{% endmacro %}

{% macro default__real(value) %}CAST({{ value }} AS DOUBLE PRECISION){% endmacro %}

{% macro default__instant(value) %}CAST({{ value }} AS TIMESTAMP WITH TIME ZONE){% endmacro %}


{# An integer type in which the product of three counts is exact. #}
{% macro default__wide(value) %}CAST({{ value }} AS DECIMAL(38, 0)){% endmacro %}

{# Whole-number division, of ordinary and of wide integers. #}
{% macro default__quotient(a, b) %}(({{ a }}) / ({{ b }})){% endmacro %}
{% macro default__wide_quotient(d, a, b) %}{{ d.quotient(a, b) }}{% endmacro %}

{# The remainder has the sign of `a`. #}
{% macro default__remainder(a, b) %}{{ a }} % {{ b }}{% endmacro %}

{# Operations on the bits of integers. #}
{% macro default__bit_and(a, b) %}({{ a }} & {{ b }}){% endmacro %}
{% macro default__shift_left(value, bits) %}({{ value }} << {{ bits }}){% endmacro %}
{% macro default__shift_right(value, bits) %}({{ value }} >> {{ bits }}){% endmacro %}

{# How many bits of a BIGINT are set. #}
{% macro default__bits_set(value) %}bit_count({{ value }}){% endmacro %}

{# Equality under which NULL equals NULL, in a form that the engine can hash-join on. #}
{% macro default__same(a, b) %}{{ a }} IS NOT DISTINCT FROM {{ b }}{% endmacro %}

{# A value known to be from 0 to `limit` - 1, spelled so that the planner knows it too.
   A `narrow` one comes from `narrow_codes`. #}
{% macro default__below(value, limit, narrow=false) %}{{ value }}{% endmacro %}

{# An array of codes that are below 2^16, in the type that is quickest to group by. #}
{% macro default__narrow_codes(codes) %}{{ codes }}{% endmacro %}


{# Arrays, indexed from 1 #}

{% macro default__array(values) %}ARRAY[{{ values | join(', ') }}]{% endmacro %}

{% macro default__append(array, value) %}array_append({{ array }}, {{ value }}){% endmacro %}

{% macro default__length(array) %}cardinality({{ array }}){% endmacro %}

{% macro default__element(array, index) %}{{ array }}[{{ index }}]{% endmacro %}

{% macro default__slice(array, first, last) %}{{ array }}[{{ first }}:{{ last }}]{% endmacro %}


{# A SELECT with one row per element of an array: the `columns` of its row of `relation`, and the
   element as `name`. A WHERE may follow. A constant array needs no relation. #}
{% macro default__explode(array, name, relation=none, columns=none) -%}
SELECT {{ columns ~ ', ' if columns else '' }}exploded.{{ name }}
FROM {{ relation ~ ' CROSS JOIN ' if relation else '' }}UNNEST({{ array }}) AS exploded ({{ name }})
{%- endmacro %}

{# The same, for a dialect whose `function` yields the rows from within the select list. #}
{% macro exploded_in_select(function, name, relation, columns) -%}
SELECT {{ columns ~ ', ' if columns else '' }}{{ function }} AS {{ name }}{{ ' FROM ' ~ relation if relation else '' }}
{%- endmacro %}

{# A SELECT with one row per element of an array of `relation`: its `place`, from 1, and its `value`. #}
{% macro default__explode_with_places(array, relation) -%}
SELECT exploded.place, exploded.value
FROM {{ relation }} CROSS JOIN UNNEST({{ array }}) WITH ORDINALITY AS exploded (value, place)
{%- endmacro %}

{# Whether every element of an array of any type has one of these texts, which are literals. #}
{% macro default__holds_only(array, texts) %}CAST({{ array }} AS TEXT[]) <@ ARRAY[{{ texts | join(', ') }}]{% endmacro %}

{# Whether the first element of an array may be an `item` of a short relation. It may err towards true. #}
{% macro default__starts_among(d, array, relation) %}{{ d.element(array, 1) }} IN (SELECT item FROM {{ relation }}){% endmacro %}

{% macro default__holds(array, value) %}{{ value }} = ANY({{ array }}){% endmacro %}

{% macro default__contained(array, within) %}{{ array }} <@ {{ within }}{% endmacro %}

{% macro default__overlaps(a, b) %}{{ a }} && {{ b }}{% endmacro %}

{% macro default__joined(array) %}array_to_string({{ array }}, ', '){% endmacro %}

{% macro default__concatenated(texts) %}array_to_string({{ texts }}, ''){% endmacro %}

{# The labels of an array of items, in the items' order, as one text. #}
{% macro default__joined_labels(d, array, labels) %}
(
    SELECT string_agg(labels.label, ', ' ORDER BY labels.item)
    FROM ({{ d.explode(array, 'item') }}) AS side
    JOIN {{ labels }} AS labels ON labels.item = side.item
)
{%- endmacro %}


{# The parts of a text between the occurrences of a plain separator. #}
{% macro default__split(text, separator) %}string_to_array({{ text }}, {{ separator }}){% endmacro %}

{# An array without the element at a place. #}
{% macro default__without_element(array, place) -%}
({{ array }}[1:{{ place - 1 }}] || {{ array }}[{{ place + 1 }}:])
{%- endmacro %}

{# Aggregates. `collect_codes` may keep repeats only if `without_repeats` removes them. #}
{% macro default__collect(value) %}array_agg({{ value }}){% endmacro %}
{% macro default__collect_sorted(value) %}array_agg({{ value }} ORDER BY {{ value }}){% endmacro %}
{% macro default__collect_in_order(value, key) %}array_agg({{ value }} ORDER BY {{ key }}){% endmacro %}
{% macro default__collect_codes(code) %}array_agg(DISTINCT {{ code }} ORDER BY {{ code }}){% endmacro %}
{% macro default__without_repeats(codes) %}{{ codes }}{% endmacro %}

{# Of an array made by `collect_codes`, at least the codes above `bound`. `is_above` filters out any others. #}
{% macro default__codes_above(codes, bound) %}{{ codes }}{% endmacro %}
{% macro default__is_above(code, bound) %}{{ code }} > {{ bound }}{% endmacro %}

{# Of an array made by `collect_codes`. NULL if it has only one. #}
{% macro default__second_highest(d, codes) %}{{ d.element(d.sorted_codes(codes), d.length(codes) ~ ' - 1') }}{% endmacro %}

{# Puts an array made by `collect_codes` in ascending order. #}
{% macro default__sorted_codes(codes) %}{{ codes }}{% endmacro %}


{# Work tables #}

{# Opens a select list, so that the table made from it has a unique integer `rowid`. A table
   filled by several SELECTs gives each its `batch` number. #}
{% macro default__with_rowid(batch=0, batches=1) -%}
row_number() OVER (){{ ' * ' ~ batches ~ ' + ' ~ batch if batches > 1 else '' }} AS rowid,
{%- endmacro %}

{% macro default__rule_id() %}row_number() OVER (){% endmacro %}

{# The columns of a table of `rows` rows, read so that every core gets some of them. #}
{% macro default__spread(d, table, columns, rows) %}{{ table }}{% endmacro %}

{# A table on the right of a JOIN, or in the subquery of an IN or EXISTS: rows are looked up in it. #}
{% macro default__lookup(table) %}{{ table }}{% endmacro %}

{# A relation on the left of a join that grows too long to be kept in a hash table. #}
{% macro default__streamed(relation) %}{{ relation }}{% endmacro %}

{# Ends a SELECT whose rows are quicker to group later if equal values stay together.
   The column has up to `values` different ones, and the table read has `rows` rows. #}
{% macro default__cluster_by(column, values, rows) %}{% endmacro %}

{# Opens that later GROUP BY, on an engine that must be told of the clusters. #}
{% macro default__cluster_key(column, values, rows) %}{% endmacro %}

{# Ends a SELECT whose table is quicker to join if equal values are stored together. #}
{% macro default__store_by(column) %}{% endmacro %}

{# Ends a window whose order does not matter. #}
{% macro default__any_order() %}{% endmacro %}

{# Follows AS in a CTE that is read more than once. #}
{% macro default__once() %}MATERIALIZED{% endmacro %}


{# Values that travel between databases. `type` is a name as the engine gives it. #}

{# Not empty if the engine would hand Arrow a wrong or unreadable value of this type. #}
{% macro default__needs_text(type) %}{% endmacro %}

{# Not empty for a type of number that may have more than 38 digits. #}
{% macro default__is_unbounded(type) %}{% endmacro %}

{# Text that is equal where the values are. An array stays an array. #}
{% macro default__comparable_text(value, type) -%}
{% if type.endswith(']') %}CAST({{ value }} AS TEXT[]){% else -%}
{{ sqlmine.default__value_text(value ~ (' + 0' if type | lower in ['real', 'float', 'double', 'double precision'] else ''), type) }}
{%- endif %}
{%- endmacro %}

{# A value, or an array of them, in that type. Text compares exactly, as after `exact_text`. #}
{% macro default__exact_cast(value, type, is_array) -%}
CAST({{ value }} AS {{ type }}{{ '[]' if is_array else '' }}){{ ' COLLATE "C"' if type == 'text' else '' }}
{%- endmacro %}

{# The same in a stored function, to the type of a `column` of a `table`. #}
{% macro default__cast_like(d, value, type, is_array, column, table) %}{{ d.exact_cast(value, type, is_array) }}{% endmacro %}

{% macro default__ascending(array) %}array_sort({{ array }}){% endmacro %}

{# One row per label of an enum type, in order. None for another type. `name` is its literal. #}
{% macro default__enum_labels(type, name) %}SELECT {{ name }} WHERE FALSE{% endmacro %}

{# One row, if there is such a type: the name of an enum type with just these labels (literals). #}
{% macro default__enum_type(labels) %}SELECT '' WHERE FALSE{% endmacro %}

{# One row, if this database has the type: its name, which is given as a literal. #}
{% macro default__known_type(name) %}SELECT {{ name }}{% endmacro %}


{# Fingerprints of lines #}

{# An INTEGER from 0 to 2^30 - 1, the same for equal keys. A shift is quicker than a remainder. #}
{% macro default__place(d, keys) %}CAST({{ d.bucket(keys, 2 ** 30) }} AS INTEGER){% endmacro %}

{# The sum of hashes, which must not overflow. #}
{% macro default__hash_sum(value) %}sum({{ value }}){% endmacro %}


{# Bitmaps come in blocks of 512 bits. By default, a block is the 64-bit columns word_0 to word_7. #}

{# How many masks of 64 items a basket may have: see search/masks.sql. That plan suits an engine that
   works on whole columns, and needs `word_with_bit(bit)`, an unsigned integer of 64 bits. #}
{% macro default__masks() %}0{% endmacro %}

{# The columns of a block that is empty but for one word, at a place from 0 to 7. #}
{% macro default__bitmap_with_word(place, word) %}
{% for each in range(8) %}
CASE WHEN {{ place }} = {{ each }} THEN {{ word }} ELSE 0 END AS word_{{ each }}{{ ',\n' if not loop.last else '' }}
{%- endfor %}
{% endmacro %}

{# The aggregates that make a block of rows of `bitmap_with_bit`, and those that AND blocks. #}
{% macro default__bitmap_or() %}{{ sqlmine.each_word('bit_or') }}{% endmacro %}
{% macro default__bitmap_and_all() %}{{ sqlmine.each_word('bit_and') }}{% endmacro %}

{% macro each_word(aggregate) %}
{% for word in range(8) %}{{ aggregate }}(word_{{ word }}) AS word_{{ word }}{{ ', ' if not loop.last else '' }}{% endfor %}
{% endmacro %}

{# The columns of the AND of several blocks, whose relations are `alias` followed by each of `places`. #}
{% macro default__bitmap_and(alias, places) %}
{% for word in range(8) %}
{{ alias }}{{ places | join('.word_' ~ word ~ ' & ' ~ alias) }}.word_{{ word }} AS word_{{ word }}
{{- ',\n' if not loop.last else '' }}
{%- endfor %}
{% endmacro %}
