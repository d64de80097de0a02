{# NAME_changes: one row per rule that appeared, disappeared or moved between two SELECTs of rules.
   `keys` are the columns that identify a rule across runs. #}
{% macro rule_changes(d, old, new, keys) %}
{% set measures = ['basket_count', 'support', 'confidence', 'lift'] %}
SELECT
    {{ d.text("CASE
        WHEN earlier.basket_count IS NULL THEN 'appeared'
        WHEN later.basket_count IS NULL THEN 'disappeared'
        ELSE 'moved'
    END") }} AS change
    {% for key in keys %}
    , coalesce(later.{{ key }}, earlier.{{ key }}) AS {{ key }}
    {% endfor %}
    {% for measure in measures %}
    , earlier.{{ measure }} AS old_{{ measure }}, later.{{ measure }} AS new_{{ measure }}
    {% endfor %}
FROM ({{ new }}) AS later
FULL JOIN ({{ old }}) AS earlier ON {{ sqlmine.same_keys(d, 'earlier', 'later', keys) }}
WHERE earlier.basket_count IS NULL OR later.basket_count IS NULL
    {% for measure in measures %}
    OR earlier.{{ measure }} <> later.{{ measure }}
    {% endfor %}
{% endmacro %}


{# One row per kind of change: how many rules had it. #}
{% macro changes_by_kind(changes) %}SELECT change, count(*) FROM {{ changes }} GROUP BY change{% endmacro %}


{# One row per itemset of the `items`, which are rows of a `state`, whose exact count that state has. #}
{% macro state_counts(d, state, items, segment) %}
SELECT {{ segment }}{{ d.collect_sorted('item') }} AS items, max(members.basket_count) AS basket_count
FROM (
    {{ d.explode('item_ids', 'item_id', state.itemsets, 'itemset_id, basket_count, ' ~ d.length('item_ids') ~ ' AS size') }}
    WHERE is_exact AND {{ d.element('item_ids', 1) }} IN (SELECT item_id FROM {{ items }})
) AS members
JOIN {{ items }} AS items ON items.item_id = members.item_id
GROUP BY {{ segment }}itemset_id
HAVING count(*) = max(size)
UNION ALL
SELECT {{ segment }}{{ d.array(['item']) }}, basket_count FROM {{ items }}
{% endmacro %}


{# True where the rows `a` and `b` have the same `keys`, of which a segment may be NULL. #}
{% macro same_keys(d, a, b, keys) -%}
{% for key in keys %}{{ d.same(a ~ '.segment', b ~ '.segment') if key == 'segment' else a ~ '.' ~ key ~ ' = ' ~ b ~ '.' ~ key }} AND {% endfor %}TRUE
{%- endmacro %}


{# One row per change of one `kind`, with the measures that its rule has in the run that lacks it,
   as far as that run's `state`, or else its `itemsets`, tell them. #}
{% macro crossed_counts(d, changes, kind, itemsets, state, keys) %}
{% set segments = ['segment'] if 'segment' in keys else [] %}
{% set segment = 'segment, ' if segments else '' %}
WITH crossed AS {{ d.once() }} (SELECT {{ keys | join(', ') }} FROM {{ changes }} WHERE change = '{{ kind }}'),
parts AS (
    {% for items in ['antecedent', 'consequent', d.ascending('antecedent || consequent')] %}
    SELECT *, {{ loop.index0 }} AS part, {{ items }} AS items FROM crossed{{ ' UNION ALL' if not loop.last else '' }}
    {% endfor %}
),
{% if state %}
involved AS {{ d.once() }} (
    SELECT items.*
    FROM {{ state.items }} AS items
    JOIN (SELECT DISTINCT * FROM ({{ d.explode('antecedent || consequent', 'item', 'crossed', segments | join) }}) AS sides) AS sides
        ON {{ sqlmine.same_keys(d, 'sides', 'items', segments + ['item']) }}
),
known AS ({{ sqlmine.state_counts(d, state, 'involved', segment) }}),
{% else %}
known AS (SELECT {{ segment }}items, basket_count FROM {{ itemsets }} AS itemsets),
{% endif %}
totals AS (
    {% if state %}
    SELECT {{ segment }}{{ d.real('baskets') }} AS baskets FROM {{ state.segments }}
    {% else %}
    SELECT {{ segment }}round(max(basket_count / support)) AS baskets FROM {{ itemsets }} AS itemsets{{ ' GROUP BY segment' if segments else '' }}
    {% endif %}
),
counted AS (
    SELECT
        {% for name in ['antecedents', 'consequents', 'together'] %}
        max(CASE WHEN part = {{ loop.index0 }} THEN basket_count END) AS {{ name }},
        {% endfor %}
        min(basket_count) AS fewest, parts.{{ keys | join(', parts.') }}
    FROM known
    JOIN parts ON {{ sqlmine.same_keys(d, 'parts', 'known', segments + ['items']) }}
    GROUP BY parts.{{ keys | join(', parts.') }}
)
SELECT
    counted.{{ keys | join(', counted.') }},
    basket_count,
    basket_count / nullif(baskets, 0) AS support,
    {{ d.real('basket_count') }} / nullif(antecedents, 0) AS confidence,
    basket_count * baskets / nullif({{ d.real('antecedents') }} * consequents, 0) AS lift
FROM (SELECT *, CASE WHEN fewest = 0 THEN fewest ELSE together END AS basket_count FROM counted) AS counted
LEFT JOIN totals ON {{ sqlmine.same_keys(d, 'totals', 'counted', segments) }}
{% endmacro %}


{# One row per change, with the `crossed` counts in place of those that it lacks. #}
{% macro completed_changes(d, changes, crossed, keys) %}
SELECT * FROM {{ changes }} WHERE change = 'moved'
UNION ALL
SELECT
    change, changes.{{ keys | join(', changes.') }}
    {% for measure in ['basket_count', 'support', 'confidence', 'lift'] %}
    , coalesce(old_{{ measure }}, crossed.{{ measure }}) AS old_{{ measure }}
    , coalesce(new_{{ measure }}, crossed.{{ measure }}) AS new_{{ measure }}
    {% endfor %}
FROM {{ changes }} AS changes
LEFT JOIN {{ d.lookup(crossed) }} AS crossed ON {{ sqlmine.same_keys(d, 'crossed', 'changes', keys) }}
WHERE change <> 'moved'
{% endmacro %}
