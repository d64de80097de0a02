{# NAME_rule_items: one row per item of each side of each rule. #}
{% macro rule_items_view(d, rules, labels=none) %}
WITH members AS ({{ sqlmine.side_items(d, rules, ['antecedent', 'consequent'], 'rule_id') }})
SELECT rule_id, side, members.item{{ ', labels.label' if labels else '' }}
FROM members
{% if labels %}
LEFT JOIN {{ d.lookup(labels) }} AS labels ON labels.item = members.item
{% endif %}
{% endmacro %}


{# One row per item and way in which its lines describe it, with the number of those `lines`.
   `described` names the columns, of `label` and `category`. #}
{% macro description_counts(lines, described, item='item', condition='item IS NOT NULL') %}
SELECT {{ item }} AS item, {{ described | join(', ') }}, count(*) AS lines
FROM {{ lines.relation }} AS lines
WHERE {{ condition }}
GROUP BY 1, {{ described | join(', ') }}
{% endmacro %}


{# One row per item of `counts`, a SELECT like description_counts, with the label and the category
   that most of its lines have. #}
{% macro commonest_descriptions(counts, described) %}
SELECT DISTINCT
    item
    {% for column in described %}
    , first_value({{ column }}) OVER (
        PARTITION BY item ORDER BY {{ column }} IS NULL, {{ column }}_lines DESC, {{ column }}
    ) AS {{ column }}
    {% endfor %}
FROM (
    SELECT
        counts.*
        {% for column in described %}
        , sum(lines) OVER (PARTITION BY item, {{ column }}) AS {{ column }}_lines
        {% endfor %}
    FROM ({{ counts }}) AS counts
) AS tallied
{% endmacro %}


{# NAME_labels: one row per coded item. An item without a label is its own. #}
{% macro labels_table(d, lines, described, items, item='item') %}
{% set coded = item ~ ' IN (SELECT ' ~ item ~ ' FROM ' ~ d.lookup(items) ~ ')' %}
SELECT
    item,
    coalesce({{ 'label' if 'label' in described else 'NULL' }}, {{ d.exact_text('item') }}) AS label
    {{- ', category' if 'category' in described else '' }}
FROM ({{ sqlmine.commonest_descriptions(sqlmine.description_counts(lines, described, item, coded), described) }}) AS chosen
{% endmacro %}
