{# One row per rule and part of it (0: antecedent, 1: consequent, 2: both), with the part's `codes`. #}
{% macro rule_parts(d, rules, items) %}
{% for sides in [['antecedent'], ['consequent'], ['antecedent', 'consequent']] %}
SELECT rule_id, {{ loop.index0 }} AS part, codes FROM ({{ sqlmine.rule_codes(d, rules, sides, items) }}) AS coded
{{ 'UNION ALL' if not loop.last else '' }}
{% endfor %}
{% endmacro %}


{# One row per rule: its counts and measures on the other baskets, beside those that it was mined with. #}
{% macro evaluated_rules(d, rules, parts, counts, segments, joins) %}
WITH recounted AS (
    SELECT
        rule_id,
        {% for name in ['antecedents', 'consequents', 'together'] %}
        max(CASE WHEN part = {{ loop.index0 }} THEN counts.basket_count END) AS {{ name }}{{ ',' if not loop.last else '' }}
        {% endfor %}
    FROM {{ parts }} AS parts
    JOIN {{ d.lookup(counts) }} AS counts ON counts.codes = parts.codes
    GROUP BY rule_id
),
ranked AS (
    SELECT *, row_number() OVER (ORDER BY {{ sqlmine.strongest_first(d) }}) AS place FROM {{ rules }} AS rules
)
SELECT
    stored.rule_id,
    {% if joins.segment %}
    stored.segment,
    {% endif %}
    stored.antecedent,
    stored.consequent,
    coalesce(together, 0) AS basket_count,
    coalesce(antecedents, 0) AS antecedent_count,
    coalesce(consequents, 0) AS consequent_count,
    {{ d.real('together') }} / nullif(found.baskets, 0) AS support,
    {{ d.real('together') }} / nullif(antecedents, 0) AS confidence,
    {{ d.real('together') }} * found.baskets / nullif({{ d.real('antecedents') }} * consequents, 0) AS lift,
    stored.confidence AS mined_confidence,
    stored.lift AS mined_lift
FROM ranked AS stored
LEFT JOIN recounted ON recounted.rule_id = stored.rule_id
{% if joins.segment %}
LEFT JOIN {{ d.lookup(segments) }} AS found ON {{ joins.segment }}
{% else %}
CROSS JOIN {{ d.lookup(segments) }} AS found
{% endif %}
ORDER BY stored.place
{% endmacro %}


{# One row per item that may be hidden, which an ancestor may not: its `item_id`, and any `code`. #}
{% macro tested_items(d, coding, ancestry) %}
SELECT CAST(row_number() OVER ({{ d.any_order() }}) AS INTEGER) AS item_id, found.segment_id, found.item, items.code
FROM ({{ sqlmine.without_ancestors(d, sqlmine.all_rows(coding.item_lines), 'item', ancestry) }}) AS found
LEFT JOIN {{ d.lookup(coding.items) }} AS items ON items.item = found.item AND items.segment_id = found.segment_id
{% endmacro %}


{# One row per basket with two or more `tested` items, in one of several `batches`: their `item_ids`,
   and the one that is `hidden`. MD5 draws it, because that is the same on every engine. #}
{% macro trial_baskets(d, lines, segments, tested, batch, batches) %}
WITH drawn AS (
    -- Each id is appended to a 32-character hash, so min() finds the item with the lowest hash.
    SELECT
        CAST({{ 'max(weight)' if lines.weighted else '1' }} AS BIGINT) AS weight,
        {{ d.collect_codes('item_id') }} AS item_ids,
        min(md5({% for key in lines.key_columns %}{{ d.text(key) }} || '|' || {% endfor %}{{ d.text('lines.item') }}) || id_text) AS lowest
    FROM ({{ sqlmine.basket_lines(d, lines, segments) }}) AS lines
    JOIN (SELECT *, {{ d.text('item_id') }} AS id_text FROM {{ d.lookup(tested) }} AS tested) AS tested
        ON tested.item = lines.item AND tested.segment_id = lines.segment_id
    {% if batches > 1 %}
    WHERE {{ d.bucket(lines.key_columns, batches) }} = {{ batch }}
    {% endif %}
    GROUP BY {{ lines.key_columns | join(', ') }}, lines.segment_id
    HAVING min(item_id) < max(item_id)
)
SELECT {{ d.with_rowid(batch, batches) }} weight, {{ d.without_repeats('item_ids') }} AS item_ids, CAST(substr(lowest, 33) AS INTEGER) AS hidden
FROM drawn
{% endmacro %}


{# One row per trial, in one of several `batches`, and item that stays in view: its `basket_id`, and
   the columns of `items`, which has rows for each `item_id`. #}
{% macro shown_items(d, trials, items, batch=0, batches=1) %}
SELECT basket_id, items.*
FROM (
    {{ d.explode('item_ids', 'item_id', trials, 'rowid AS basket_id, hidden') }}
    WHERE {{ d.remainder('rowid', batches) }} = {{ batch }}
) AS members
JOIN {{ d.lookup(items) }} AS items ON items.item_id = members.item_id
WHERE members.item_id <> hidden
{% endmacro %}


{# One row per tested item and code that it brings to a basket: its own, and those of its ancestors. #}
{% macro brought_codes(d, tested, items, ancestry) %}
SELECT item_id, code FROM {{ tested }} WHERE code IS NOT NULL
{% if ancestry %}
UNION ALL
SELECT item_id, items.code
FROM {{ tested }} AS tested
JOIN {{ d.lookup(ancestry) }} AS ancestry ON ancestry.item = tested.item
JOIN {{ d.lookup(items) }} AS items ON items.item = ancestry.ancestor AND items.segment_id = tested.segment_id
{% endif %}
{% endmacro %}


{# One row per row of `select` whose `column` is no ancestor in a hierarchy. #}
{% macro without_ancestors(d, select, column, ancestry) %}
SELECT * FROM ({{ select }}) AS unfiltered
{% if ancestry %}
WHERE {{ column }} NOT IN (SELECT ancestor FROM {{ d.lookup(ancestry) }})
{% endif %}
{% endmacro %}


{# One row per item that the result knows: (segment_id, item, place), the commonest first. #}
{% macro stored_item_ranks(d, items, ancestry) %}
SELECT segment_id, item, row_number() OVER (PARTITION BY segment_id ORDER BY stored_count DESC, stored_item) AS place
FROM ({{ sqlmine.without_ancestors(d, sqlmine.all_rows(items), 'stored_item', ancestry) }}) AS items
{% endmacro %}


{# One row per segment and item of the lines, both as text, with its `place`, the commonest first.
   `excluded` are literals. #}
{% macro item_ranks(d, lines, segments, ancestry, excluded, min_count) %}
WITH held AS (
    SELECT DISTINCT {{ lines.key_columns | join(', ') }}, segment_id, item, {{ 'weight' if lines.weighted else '1 AS weight' }}
    FROM ({{ sqlmine.without_ancestors(d, sqlmine.basket_lines(d, lines, segments), 'item', ancestry) }}) AS lines
    WHERE item IS NOT NULL{{ ' AND NOT ' ~ sqlmine.item_among(d, excluded) if excluded else '' }}
),
ranked AS (
    SELECT segment_id, item, row_number() OVER (PARTITION BY segment_id ORDER BY sum(weight) DESC, item) AS place
    FROM held
    GROUP BY segment_id, item
    HAVING sum(weight) >= {{ min_count }}
)
SELECT {{ sqlmine.segment_text(d) ~ ' AS segment_name, ' if lines.segmented else '' }}{{ d.text('item') }} AS item_name, place
FROM ranked
JOIN {{ d.lookup(segments) }} AS segments ON segments.segment_id = ranked.segment_id
{% endmacro %}


{# One row per row of item_ranks whose item the tested baskets have: (segment_id, item, place). #}
{% macro found_item_ranks(d, ranks, coding, segmented) %}
SELECT found.segment_id, found.item, ranks.place
FROM {{ coding.item_lines }} AS found
JOIN {{ d.lookup(coding.segments.table) }} AS segments ON segments.segment_id = found.segment_id
JOIN {{ d.lookup(ranks) }} AS ranks ON ranks.item_name = {{ d.text('found.item') }}
    {{- ' AND ranks.segment_name = ' ~ sqlmine.segment_text(d) if segmented else '' }}
{% endmacro %}


{# One row per item of `shown`, a SELECT of shown_items: (segment_id, item, place), the commonest first. #}
{% macro shown_item_ranks(d, shown, excluded) %}
SELECT segment_id, item, row_number() OVER (PARTITION BY segment_id ORDER BY count(*) DESC, item) AS place
FROM ({{ shown }}) AS shown
{% if excluded %}
WHERE NOT {{ sqlmine.item_among(d, excluded) }}
{% endif %}
GROUP BY segment_id, item
{% endmacro %}


{# One row, in baskets: the trials, and those whose hidden item is among the `limit` most `popular`
   items that the basket does not show. #}
{% macro popular_hits(d, trials, tested, popular, limit) %}
WITH places AS {{ d.once() }} (
    SELECT item_id, place
    FROM {{ tested }} AS tested
    JOIN ({{ popular }}) AS popular ON popular.item = tested.item AND popular.segment_id = tested.segment_id
),
-- Items in view are not offered, so each that is more popular moves the hidden item up a place.
-- It can rise by at most the basket's length, which rules out most trials at once.
hopeful AS (
    SELECT trials.rowid AS basket_id, weight, item_ids, place AS hidden_place
    FROM {{ trials }} AS trials
    JOIN places ON places.item_id = trials.hidden
    WHERE place - {{ d.length('item_ids') }} < {{ limit }}
),
hits AS (
    SELECT max(weight) AS weight
    FROM ({{ d.explode('item_ids', 'item_id', 'hopeful', 'basket_id, weight, hidden_place') }}) AS members
    JOIN places ON places.item_id = members.item_id
    WHERE place <= hidden_place
    GROUP BY basket_id
    HAVING max(hidden_place) - count(*) < {{ limit }}
)
SELECT (SELECT coalesce(sum(weight), 0) FROM {{ trials }}), coalesce(sum(weight), 0) FROM hits
{% endmacro %}


{# One row per trial and code in view, of `shown`, a SELECT of shown_items with brought_codes. #}
{% macro shown_codes(shown, has_ancestors) %}
SELECT {{ 'DISTINCT ' if has_ancestors else '' }}basket_id, code FROM ({{ shown }}) AS shown
{% endmacro %}


{# One row per trial of a batch: the code that is `hidden`, if any rule offers it, and whether the
   trial `is_served`: sure at a glance to get a recommendation. `shown` is its shown_codes.
   The glance is at the rarest item that each single one leads to, which is seldom in view.
   In a wide table that proves nothing, since the item's column may be filled. #}
{% macro trial_outlook(d, trials, tested, shown, tree, batch, batches, is_wide) %}
WITH shown AS {{ d.once() }} ({{ shown }}),
rarest AS (
    SELECT node.code, min(offers.code) AS offered
    FROM {{ tree.offers }} AS offers
    JOIN {{ d.lookup(tree.nodes) }} AS node ON node.node_id = offers.node_id
    WHERE {{ 'FALSE' if is_wide else 'node.depth = 1' }}
    GROUP BY node.code
),
served AS (
    SELECT DISTINCT shown.basket_id
    FROM shown
    JOIN rarest ON rarest.code = shown.code
    LEFT JOIN shown AS twice ON twice.basket_id = shown.basket_id AND twice.code = rarest.offered
    WHERE twice.code IS NULL
)
SELECT trials.rowid AS basket_id, weight, offerable.code AS hidden, served.basket_id IS NOT NULL AS is_served
FROM {{ trials }} AS trials
LEFT JOIN served ON served.basket_id = trials.rowid
LEFT JOIN (
    SELECT item_id, code FROM {{ tested }} WHERE code IN (SELECT code FROM {{ d.lookup(tree.offers) }})
) AS offerable ON offerable.item_id = trials.hidden
WHERE {{ d.remainder('trials.rowid', batches) }} = {{ batch }}
{% endmacro %}


{# One row, in baskets: the trials of an `outlook` that get a recommendation, and those whose hidden
   item is among the first `limit`. Of a served trial's offers, only those above the hidden item's
   need ranking, and none if that item is not offered. #}
{% macro rule_hits(d, outlook, shown, tree, limit, filled) %}
WITH held AS {{ d.once() }} (
    SELECT * FROM ({{ shown }}) AS shown
    WHERE basket_id IN (SELECT basket_id FROM {{ outlook }} WHERE hidden IS NOT NULL OR NOT is_served)
),
{{ sqlmine.walk(d, tree) }},
bounds AS {{ d.once() }} (
    SELECT reached.basket_id, min(offers.place) AS place
    FROM reached
    JOIN {{ outlook }} AS trials ON trials.basket_id = reached.basket_id
    JOIN {{ d.lookup(tree.offers) }} AS offers ON offers.node_id = reached.node_id AND offers.code = trials.hidden
    WHERE is_served
    GROUP BY reached.basket_id
    UNION ALL
    SELECT basket_id, {{ tree.rules.rows }} FROM {{ outlook }} WHERE NOT is_served
),
best AS ({{ sqlmine.ranked_offers(d, tree, limit, true, filled) }})
SELECT
    (SELECT coalesce(sum(weight), 0) FROM {{ outlook }} WHERE is_served)
        + coalesce(sum(CASE WHEN best.rank = 1 AND NOT is_served THEN weight END), 0),
    coalesce(sum(CASE WHEN offers.code = trials.hidden THEN weight END), 0)
FROM best
JOIN {{ d.lookup(tree.offers) }} AS offers ON offers.place = best.place
JOIN {{ outlook }} AS trials ON trials.basket_id = best.basket_id
{% endmacro %}
