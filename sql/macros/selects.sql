{# The plain SELECTs that every stage needs. #}

{% macro all_rows(table) %}SELECT * FROM {{ table }}{% endmacro %}

{% macro no_rows(table) %}SELECT * FROM {{ table }} WHERE FALSE{% endmacro %}

{% macro union_all(selects) %}({{ selects | join(')\nUNION ALL\n(') }}){% endmacro %}
