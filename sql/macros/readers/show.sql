{# One row per row of a result table that holds all the `wanted` items or labels, which are
   literals, in one of its `sides`. `segment` is a literal too. #}
{% macro ranked_rows(d, table, columns, order, limit=none, sides=[], wanted=[], labels=none, segment=none) %}
SELECT {{ columns | join(', ') }}
FROM {{ table }} AS ranked
{% for item in wanted %}
{{ 'WHERE' if loop.first else 'AND' }} (
    {% for side in sides %}
    {{ 'OR ' if not loop.first else '' }}{{ d.holds_text(side, item) }}
    {% if labels %}
    OR {{ d.overlaps(side, '(SELECT ' ~ d.collect('item') ~ ' FROM ' ~ labels ~ ' WHERE label = ' ~ item ~ ')') }}
    {% endif %}
    {% endfor %}
)
{% endfor %}
{% if segment %}
{{ 'AND' if wanted else 'WHERE' }} {{ sqlmine.segment_text(d) }} = {{ segment }}
{% endif %}
ORDER BY {{ order }}
{% if limit is not none %}
LIMIT {{ limit }}
{% endif %}
{% endmacro %}


{% macro strongest_first(d) %}{{ sqlmine.lift_lower_bound(d) }} DESC, confidence DESC, antecedent, consequent{% endmacro %}

{% macro commonest_first() %}basket_count DESC, size, items{% endmacro %}


{% macro ordered_rows(table, order=none) %}
SELECT * FROM {{ table }}{{ ' ORDER BY ' ~ order if order else '' }}
{% endmacro %}


{# The first rows of a SELECT, in its order. #}
{% macro first_rows(select, limit) %}
{% if select.split('\n')[-1].startswith('LIMIT') %}
SELECT * FROM ({{ select }}) AS limited
{% else %}
{{ select }}
{% endif %}
LIMIT {{ limit }}
{% endmacro %}


{% macro row_count(select) %}SELECT count(*) FROM ({{ select }}) AS counted{% endmacro %}
