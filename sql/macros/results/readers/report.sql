{# One row per rule that a page holds, or per itemset. `lists` are the Shortlists of
   sqlmine/report/cut.py. The first screens come first. After them the lists take turns, and a rule
   that is chosen in one segment comes with the same rule in the others. #}
{% macro rows_of_page(d, table, columns, sides, lists, limit) %}
{% set rule = sides | join(', ') %}
{% set key = rule ~ (', segment' if 'segment' in columns else '') %}
WITH listed AS (
    {% for list in lists %}
    SELECT
        {{ key }},
        {{ d.real('place') }} / {{ list.per_turn }} AS turn,
        CASE WHEN place <= {{ list.first_screen }} THEN place + {{ list.first_screen if list.within else 0 }} END AS screen_place
    FROM (
        SELECT
            {{ key }},
            row_number() OVER ({{ 'PARTITION BY ' ~ list.within if list.within else '' }} ORDER BY {{ list.order }}) AS place
        FROM (
            SELECT * FROM {{ table }} AS candidates WHERE {{ list.among }}
            {% if not list.within %}
            ORDER BY {{ list.order }} LIMIT {{ list.depth }}
            {% endif %}
        ) AS candidates
    ) AS placed
    WHERE place <= {{ list.depth }}
    {{ 'UNION ALL' if not loop.last else '' }}
    {% endfor %}
),
turns AS (SELECT {{ rule }}, min(turn) AS turn FROM listed GROUP BY {{ rule }}),
screens AS (SELECT {{ key }}, min(screen_place) AS screen_place FROM listed GROUP BY {{ key }})
SELECT page.{{ columns | join(', page.') }}
FROM {{ table }} AS page
JOIN turns ON {{ sqlmine.same_columns('turns', 'page', sides) }}
LEFT JOIN screens ON {{ sqlmine.same_columns('screens', 'page', sides) }}
    {{ 'AND ' ~ d.same('screens.segment', 'page.segment') if 'segment' in columns else '' }}
ORDER BY screen_place NULLS LAST, turn, {% for side in sides %}page.{{ side }}, {% endfor %}page.basket_count DESC
LIMIT {{ limit }}
{% endmacro %}


{# Whether the arrays `sides` hold that many items together. #}
{% macro has_size(d, sides, size) %}
{% for side in sides %}{{ d.length(side) }}{{ ' + ' if not loop.last else '' }}{% endfor %} = {{ size }}
{% endmacro %}


{# A relation with one row per rule, and the bound on its lift that rules are ranked by. #}
{% macro bounded_rules(d, rules) %}
(SELECT *, {{ sqlmine.lift_lower_bound(d) }} AS lift_lower_bound FROM {{ rules }} AS rules)
{% endmacro %}


{# A relation with one row per row of NAME_related, with the two sides of a rule. #}
{% macro related_as_rules(d, related) %}
(SELECT *, {{ d.array(['item']) }} AS antecedent, {{ d.array(['related_item']) }} AS consequent FROM {{ related }} AS related)
{% endmacro %}


{# The same for a result that has no NAME_related: each item's strongest rules to one other. #}
{% macro strongest_pairs(d, rules, segmented, partners) %}
{% set pairs = sqlmine.rows_where(rules, [sqlmine.has_size(d, ['antecedent', 'consequent'], 2), 'lift > 1']) %}
(
    SELECT *, place AS rank
    FROM {{ sqlmine.placed_within(pairs, 'segment, antecedent' if segmented else 'antecedent', sqlmine.strongest_first(d)) }} AS placed
    WHERE place <= {{ partners }}
)
{% endmacro %}


{# One row per segment that has itemsets: its `baskets`. #}
{% macro baskets_per_segment(itemsets) %}
SELECT segment, max(round(basket_count / support)) AS baskets FROM {{ itemsets }} AS itemsets GROUP BY segment
{% endmacro %}


{# One row per segment: the `total` of its rules or itemsets. #}
{% macro rows_per_segment(table) %}
SELECT segment, count(*) AS total FROM {{ table }} AS counted GROUP BY segment
{% endmacro %}


{# One row per item of each segment: the `total` of the rules or itemsets that hold it.
   A rule in time may hold an item on both sides, and counts once. #}
{% macro rows_per_item(d, table, key, sides, segmented) %}
{% set segment = 'segment, ' if segmented else '' %}
SELECT {{ segment }}item, count(DISTINCT {{ key }}) AS total
FROM ({{ sqlmine.side_items(d, table, sides, segment ~ key) }}) AS members
GROUP BY {{ segment }}item
{% endmacro %}
