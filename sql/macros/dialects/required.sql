{# The fragments that have no default. A dialect that lacks one does not load. #}

{# A date or timestamp as a BIGINT. One without a time zone is read as UTC. #}
{% macro required__microseconds(time) %}{% endmacro %}

{# The XOR of the bits of two BIGINTs. #}
{% macro required__xor(a, b) %}{% endmacro %}

{# A value of any type as text that every engine spells alike, whatever its settings. A time or an
   interval is in microseconds, and bytes are in hexadecimal. Each branch of its CASE must be valid
   for every type, so each starts from the value's text. #}
{% macro required__key_text(d, value) %}{% endmacro %}

{# As `explode`, with one row per integer from `first` to `last`. #}
{% macro required__explode_series(first, last, name, relation, columns) %}{% endmacro %}

{# Whether an array of any type holds an element with that text. #}
{% macro required__holds_text(array, text) %}{% endmacro %}

{% macro required__without_nulls(array) %}{% endmacro %}

{# The codes above 0 of an array made by `collect_codes`, in the same order. #}
{% macro required__positive_codes(codes) %}{% endmacro %}

{# An array with one field of each object of an array. `path` are the names that lead to it. #}
{% macro required__fields(array, path) %}{% endmacro %}

{# An array of the texts that a JSON path, such as '$[*].sku', finds in a JSON value or text. #}
{% macro required__json_fields(json, path) %}{% endmacro %}

{# The MD5 of `text`, an expression of `member`, for each member of an array: sorted and joined. #}
{% macro required__joined_hashes(array, text) %}{% endmacro %}

{# A random-looking BIGINT for an item's code. #}
{% macro required__code_key(code) %}{% endmacro %}

{# A BIGINT from 0 to `buckets` - 1, the same for equal values. #}
{% macro required__bucket(values, buckets) %}{% endmacro %}

{# A line's fingerprint: a BIGINT from 0 to 2^62 - 1. `columns` have a `name`, a `type` and a `kind`.
   A collision would hide a change from a refresh, so work around those known of the engine's hash. #}
{% macro required__line_hash(columns) %}{% endmacro %}

{# The columns from which `bitmap_or` makes a block that has this bit set, from 0 to 511. #}
{% macro required__bitmap_with_bit(bit) %}{% endmacro %}

{# The number of bits that are set in the blocks of both the relations `a` and `b`. #}
{% macro required__bitmap_count(a, b) %}{% endmacro %}
