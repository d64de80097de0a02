{# One row: the rule with that id or else that key, a literal, if there is one. #}
{% macro named_rule(d, rules, segmented, rule_id=none, key=none) %}
SELECT * FROM {{ rules }} AS rules
WHERE {{ sqlmine.rule_key(d, 'rules', segmented) ~ ' = ' ~ key if key else 'rule_id = ' ~ rule_id }}
{% endmacro %}


{# One row per basket that holds the rule's antecedent, and all of its consequent or, if `missing`,
   not all. `keys` maps the lines' key columns, and their segment, to their names. #}
{% macro baskets_of_rule(d, lines, rule, joins, missing, keys, limit) %}
WITH counted AS {{ '' if lines.is_table else d.once() }} (
    SELECT found.*
    FROM {{ lines.relation }} AS found
    {% if joins.segment %}
    JOIN (SELECT segment FROM ({{ rule }}) AS rule) AS stored ON {{ joins.segment }}
    {% endif %}
    WHERE {{ sqlmine.has_key(lines) }} AND item IS NOT NULL{{ ' AND weight > 0' if lines.weighted else '' }}
),
sides AS ({{ sqlmine.side_items(d, '(' ~ rule ~ ')', ['antecedent', 'consequent'], 'rule_id') }}),
chosen AS (
    SELECT {{ lines.key_columns | join(', ') }}
    FROM counted AS found
    JOIN sides AS stored ON {{ joins.item }}
    GROUP BY {{ lines.key_columns | join(', ') }}
    {% for side in ['antecedent', 'consequent'] %}
    {{ 'HAVING' if loop.first else 'AND' }} count(DISTINCT CASE WHEN side = '{{ side }}' THEN stored.item END)
        {{ '<' if missing and loop.last else '=' }} (SELECT count(*) FROM sides WHERE side = '{{ side }}')
    {% endfor %}
),
contents AS (
    SELECT DISTINCT {% for column in keys %}counted.{{ column }}, {% endfor %}{{ 'weight, ' if lines.weighted else '' }}item
    FROM counted
    JOIN chosen ON {{ sqlmine.same_columns('chosen', 'counted', lines.key_columns) }}
)
SELECT
    {% for column, name in keys.items() %}
    contents.{{ column }} AS {{ name }},
    {% endfor %}
    {% if lines.weighted %}
    CAST(max(weight) AS BIGINT) AS weight,
    {% endif %}
    {{ d.collect_sorted('item') }} AS items
FROM contents
GROUP BY contents.{{ keys | join(', contents.') }}
ORDER BY {{ range(1, keys | length + 1) | join(', ') }}
{% if limit is not none %}
LIMIT {{ limit }}
{% endif %}
{% endmacro %}
