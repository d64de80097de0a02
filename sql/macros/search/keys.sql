{# An itemset's key is the XOR of its codes' hashes. Adding or removing an item is then one XOR,
   and any subset is an integer lookup. A run checks that no two frequent itemsets share a key. #}

{# The key of an itemset with `code` added, or removed if it is there. #}
{% macro toggled(d, key, code) %}{{ d.xor(key, d.code_key(code)) }}{% endmacro %}


{# A number that names a pair of codes exactly. #}
{% macro pair_id(first_code, other_code) -%}
(CAST({{ first_code }} AS BIGINT) * 2147483648 + {{ other_code }})
{%- endmacro %}
