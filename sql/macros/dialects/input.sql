{# Fragments for the layouts that hold a basket in each row. #}

{% macro default__without_nulls(array) %}array_remove({{ array }}, NULL){% endmacro %}
{% macro duckdb__without_nulls(array) %}list_filter({{ array }}, lambda element: element IS NOT NULL){% endmacro %}
{% macro spark__without_nulls(array) %}array_compact({{ array }}){% endmacro %}

{# The parts of a text between the occurrences of a plain separator. #}
{% macro default__split(text, separator) %}string_to_array({{ text }}, {{ separator }}){% endmacro %}
{% macro spark__split(text, separator) %}split({{ text }}, concat('\\Q', {{ separator }}, '\\E')){% endmacro %}
