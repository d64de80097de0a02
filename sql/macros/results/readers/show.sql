{# A relation of the rows that pass all the conditions. #}
{% macro rows_where(relation, conditions) %}
{% if conditions %}
(SELECT * FROM {{ relation }} AS unfiltered WHERE {{ conditions | join('\n    AND ') }})
{% else %}
{{ relation }}
{% endif %}
{% endmacro %}


{# Whether any of the arrays `sides` holds an item with one of the `texts`, which are literals. #}
{% macro holds_any(d, sides, texts) %}
({% for side in sides %}{% for text in texts %}{{ d.holds_text(side, text) }} OR {% endfor %}{% endfor %}FALSE)
{% endmacro %}


{# Whether a rule's items are of more than one category. #}
{% macro joins_categories(d, rules, labels) %}
rule_id IN (
    SELECT rule_id
    FROM ({{ sqlmine.side_items(d, rules, ['antecedent', 'consequent'], 'rule_id') }}) AS members
    JOIN {{ labels }} AS labels ON labels.item = members.item
    GROUP BY rule_id
    HAVING count(DISTINCT category) > 1
)
{% endmacro %}


{# Whether a row of NAME_related is well above chance, and surely so: e^10 is about 22,000. #}
{% macro beyond_chance() %}(adjusted_lift >= 1.3 AND evidence >= 10){% endmacro %}


{# A relation with the first `most` rows, by `order`, of each group. #}
{% macro first_of_each(relation, columns, group, order, most) %}
(
    SELECT {{ columns | join(', ') }}
    FROM {{ sqlmine.placed_within(relation, group | join(', '), order | join(', ')) }} AS placed
    WHERE place <= {{ most }}
)
{% endmacro %}


{% macro strongest_first(d) %}{{ sqlmine.lift_lower_bound(d) }} DESC, confidence DESC, antecedent, consequent{% endmacro %}

{% macro commonest_first() %}basket_count DESC, size, items{% endmacro %}


{% macro row_count(select) %}SELECT count(*) FROM ({{ select }}) AS counted{% endmacro %}
