{# An array without the element at a place. #}
{% macro default__without_element(array, place) -%}
({{ array }}[1:{{ place - 1 }}] || {{ array }}[{{ place + 1 }}:cardinality({{ array }})])
{%- endmacro %}

{% macro duckdb__without_element(array, place) -%}
({{ array }}[1:{{ place - 1 }}] || {{ array }}[{{ place + 1 }}:])
{%- endmacro %}

{% macro spark__without_element(array, place) -%}
concat(slice({{ array }}, 1, {{ place - 1 }}), slice({{ array }}, {{ place + 1 }}, size({{ array }})))
{%- endmacro %}
