{# Recommendations. A rule offers its consequent to each basket that holds its antecedent.

   For many baskets, the antecedents form a tree of prefixes, rarest item first. A basket walks down
   only the branches whose items it holds, so it never meets a rule that cannot apply to it. #}


{# One row per rule that may recommend, with its `item` and `score`. A longer consequent is left out:
   its lift says nothing about each of its items, which have rules of their own. #}
{% macro recommending_rules(d, rules, score, segmented, is_pooled=false) %}
SELECT
    rule_id, {{ 'not_for, ' if is_pooled else 'segment, ' if segmented else '' }}antecedent, consequent, {{ d.element('consequent', 1) }} AS item,
    {{ d.real(score) }} AS score, basket_count, antecedent_count, consequent_count, support, confidence, lift
FROM {{ rules }} AS rules
WHERE lift > 1 AND {{ d.length('consequent') }} = 1 AND {{ score }} IS NOT NULL
{% endmacro %}


{# The order in which rules recommend. #}
{% macro best_rule_first(d) %}score DESC, basket_count DESC, {{ d.length('antecedent') }}, item, antecedent{% endmacro %}

{# What a recommendation shows of its rule, before the rule's key. #}
{% macro recommendation_columns() %}rules.item, rules.score, rules.rule_id, rules.antecedent, rules.confidence, rules.lift{% endmacro %}


{# One row per rule that passes the `condition` and applies to one basket. `held` are literals.
   With `repeats`, as among events, an item that is held may be offered again. #}
{% macro applying_rules(d, rules, held, condition, repeats) %}
SELECT * FROM ({{ rules }}) AS rules
WHERE {{ condition }} AND {{ d.holds_only('antecedent', held) if held else 'FALSE' }}
{% if held and not repeats %}
  AND NOT {{ sqlmine.item_among(d, held) }}
{% endif %}
{% endmacro %}


{# True for a pooled rule that serves the segment with that text. #}
{% macro serves(d, segment) %}CASE WHEN not_for IS NULL THEN TRUE ELSE NOT {{ d.holds_text('not_for', segment) }} END{% endmacro %}


{# One row per item recommended to one basket, from the rules that apply to it: its segment's `own`,
   and then any `pooled` ones. `plain` is as for rule_key. #}
{% macro recommend_one(d, own, pooled, segmented, limit, plain) %}
{% set order = ('pooled, ' if pooled else '') ~ sqlmine.best_rule_first(d) %}
{% set applying %}
{% if pooled %}
{% set shared = 'antecedent, consequent, item, score, basket_count, confidence, lift' %}
(
    SELECT rule_id, segment, {{ shared }}, FALSE AS pooled FROM ({{ own }}) AS own
    UNION ALL
    SELECT NULL, NULL, {{ shared }}, TRUE FROM ({{ pooled }}) AS pooled
)
{% else %}
({{ own }})
{% endif %}
{% endset %}
SELECT
    rank, {{ sqlmine.recommendation_columns() }},
    {% if pooled %}
    CASE WHEN pooled THEN {{ sqlmine.rule_key(d, 'rules', false, plain) }} ELSE {{ sqlmine.rule_key(d, 'rules', true, plain) }} END AS rule_key,
    pooled
    {% else %}
    {{ sqlmine.rule_key(d, 'rules', segmented, plain) }} AS rule_key
    {% endif %}
FROM (
    SELECT *, CAST(row_number() OVER (ORDER BY {{ order }}) AS INTEGER) AS rank
    FROM {{ sqlmine.placed_within(applying, 'item', order) }} AS placed
    WHERE place = 1
) AS rules
WHERE rank <= {{ limit }}
ORDER BY 1
{% endmacro %}


{# The column that a wide table's item comes from: what precedes its first =, unless the item
   starts with one of the literals `names`. #}
{% macro wide_column(item, names) -%}
{% if names %}CASE {% for name in names %}WHEN left({{ item }}, length({{ name }})) = {{ name }} THEN {{ name }} {% endfor %}ELSE {% endif -%}
split_part({{ item }}, '=', 1){{ ' END' if names else '' }}
{%- endmacro %}


{# One row per recommending rule whose item is of another column than the literals `held`. #}
{% macro rules_to_other_columns(d, rules, held, names) %}
SELECT * FROM ({{ rules }}) AS rules
{% for item in held %}
{{ 'WHERE' if loop.first else 'AND' }} {{ sqlmine.wide_column(d.text('item'), names) }} <> {{ sqlmine.wide_column(item, names) }}
{% endfor %}
{% endmacro %}


{# One row per record of a wide table and column in which it has a value, known to the rules or not.
   `held` is a SELECT with `basket_id` and `item`. #}
{% macro filled_columns(d, held, names) %}
SELECT basket_id, {{ sqlmine.wide_column(d.text('item'), names) }} AS wide_column FROM ({{ held }}) AS held
{% endmacro %}


{# One row per line of the encoded `baskets`, but for those of ancestors: (basket_id, item). #}
{% macro held_lines(d, lines, segments, baskets) %}
SELECT baskets.rowid AS basket_id, lines.item
FROM ({{ sqlmine.without_ancestors(d, sqlmine.basket_lines(d, lines, segments), 'item', lines.ancestry) }}) AS lines
JOIN {{ d.lookup(baskets.table) }} AS baskets ON {{ sqlmine.same_columns('baskets', 'lines', lines.key_columns + ['segment_id']) }}
{% endmacro %}


{# One row per recommending rule, with its `place`: 1 for the best. #}
{% macro placed_rules(d, rules) %}
SELECT CAST(row_number() OVER (ORDER BY {{ sqlmine.best_rule_first(d) }}) AS INTEGER) AS place, rules.*
FROM ({{ rules }}) AS rules
{% endmacro %}


{# One row per rule: the `codes` of its antecedent, the `code` that it offers, and its `place`. #}
{% macro coded_offers(d, rules, items) %}
SELECT antecedents.codes, items.code, rules.place, rules.support / rules.confidence AS reach
FROM {{ rules }} AS rules
JOIN ({{ sqlmine.rule_codes(d, rules, ['antecedent'], items) }}) AS antecedents ON antecedents.rule_id = rules.rule_id
JOIN {{ d.lookup(items) }} AS items ON items.stored_item = rules.item AND items.segment_id = rules.segment_id
{% endmacro %}


{# One row: the longest antecedent, and the offers that a basket like those mined gets on average. #}
{% macro offer_totals(d, offers) %}
SELECT coalesce(max({{ d.length('codes') }}), 1), coalesce(sum(reach), 0) FROM {{ offers }}
{% endmacro %}


{# One row per offer that can win. One cannot if an antecedent with an item less offers the same
   item from a better place, since that rule applies wherever this one does. #}
{% macro unbeaten_offers(d, offers, longest) %}
{% set size = d.length('codes') %}
WITH shortened AS (
    {% for dropped in range(1, longest + 1) %}
    SELECT place, code, {{ d.without_element('codes', dropped) }} AS codes
    FROM {{ offers }}
    WHERE {{ size }} >= {{ [dropped, 2] | max }}
    {{- ' UNION ALL' if not loop.last else '' }}
    {% endfor %}
),
beaten AS (
    SELECT DISTINCT shortened.place
    FROM shortened
    JOIN {{ d.lookup(offers) }} AS shorter ON shorter.codes = shortened.codes AND shorter.code = shortened.code
    WHERE shorter.place < shortened.place
)
SELECT offers.*
FROM {{ offers }} AS offers
LEFT JOIN beaten ON beaten.place = offers.place
WHERE beaten.place IS NULL
{% endmacro %}


{# One row per prefix of an antecedent, the whole of it included. #}
{% macro antecedent_prefixes(d, offers, longest) %}
SELECT CAST(row_number() OVER (ORDER BY codes) AS INTEGER) AS node_id, codes, max(has_children) = 1 AS has_children
FROM (
    {% for depth in range(1, longest + 1) %}
    SELECT {{ d.slice('codes', 1, depth) }} AS codes, CASE WHEN {{ d.length('codes') }} > {{ depth }} THEN 1 ELSE 0 END AS has_children
    FROM {{ offers }}
    WHERE {{ d.length('codes') }} >= {{ depth }}
    {{- ' UNION ALL' if not loop.last else '' }}
    {% endfor %}
) AS prefixes
GROUP BY codes
{% endmacro %}


{# One row per node of the tree: a prefix, as its parent and its last code. #}
{% macro prefix_tree(d, prefixes) %}
{% set depth = d.length('node.codes') %}
SELECT node.node_id, parent.node_id AS parent_id, {{ d.element('node.codes', depth) }} AS code, {{ depth }} AS depth, node.has_children
FROM {{ prefixes }} AS node
LEFT JOIN {{ d.lookup(prefixes) }} AS parent ON parent.codes = {{ d.slice('node.codes', 1, depth ~ ' - 1') }}
{% endmacro %}


{# One row per offer, at the node of its antecedent. #}
{% macro node_offers(d, offers, prefixes) %}
SELECT prefixes.node_id, offers.code, offers.place, offers.reach
FROM {{ offers }} AS offers
JOIN {{ d.lookup(prefixes) }} AS prefixes ON prefixes.codes = offers.codes
{% endmacro %}


{# The CTEs that walk down a `tree`, from the CTE `held` (basket_id, code) to `reached`: one row per
   basket and node whose items it holds. #}
{% macro walk(d, tree) %}
{% for depth in range(1, tree.longest + 1) %}
reached_{{ depth }} AS {{ d.once() }} (
    SELECT held.basket_id, node.node_id, node.code, node.has_children
    {% if loop.first %}
    FROM held
    JOIN {{ d.lookup(tree.nodes) }} AS node ON node.code = held.code
    WHERE node.depth = 1
    {% else %}
    FROM reached_{{ depth - 1 }} AS parent
    JOIN held ON held.basket_id = parent.basket_id AND held.code > parent.code
    JOIN {{ d.lookup(tree.nodes) }} AS node ON node.parent_id = parent.node_id AND node.code = held.code
    WHERE parent.has_children AND node.depth = {{ depth }}
    {% endif %}
),
{% endfor %}
reached AS (
    {% for depth in range(1, tree.longest + 1) %}
    SELECT basket_id, node_id FROM reached_{{ depth }}{{ ' UNION ALL' if not loop.last else '' }}
    {% endfor %}
)
{% endmacro %}


{# One row per basket and item among the `limit` best that it lacks: (basket_id, place, rank).
   It follows a `walk`. If `bounded`, the CTE `bounds` has the baskets to rank, and the last `place`
   that matters to each. For a wide table, `filled.baskets` lists the columns that get no second value. #}
{% macro ranked_offers(d, tree, limit, bounded, filled) %}
SELECT basket_id, place, CAST(rank AS INTEGER) AS rank
FROM (
    SELECT best.basket_id, best.place, row_number() OVER (PARTITION BY best.basket_id ORDER BY best.place) AS rank
    FROM (
        SELECT basket_id, min(place) AS place
        FROM (
            SELECT reached.basket_id, offers.code, offers.place
            FROM reached
            {% if bounded %}
            JOIN bounds ON bounds.basket_id = reached.basket_id
            {% endif %}
            JOIN {{ d.lookup(tree.offers) }} AS offers ON offers.node_id = reached.node_id
                {{- ' AND offers.place <= bounds.place' if bounded else '' }}
            UNION ALL
            -- An item that the basket holds takes place 0, which no offer beats.
            SELECT basket_id, code, 0 FROM held WHERE code IN (SELECT code FROM {{ d.lookup(tree.offers) }})
        ) AS offered
        GROUP BY basket_id, code
        HAVING min(place) > 0
    ) AS best
    {% if filled %}
    JOIN {{ d.lookup(tree.rules) }} AS rules ON rules.place = best.place
    LEFT JOIN {{ d.lookup(filled.baskets) }} AS filled ON filled.basket_id = best.basket_id
        AND filled.wide_column = {{ sqlmine.wide_column(d.text('rules.item'), filled.names) }}
    WHERE filled.basket_id IS NULL
    {% endif %}
) AS ranked
WHERE rank <= {{ limit }}
{% endmacro %}


{# One row: for each of the `shares` of all that baskets are offered, the place at which it is reached. #}
{% macro offer_cuts(offers, shares) %}
SELECT {% for share in shares %}coalesce(max(CASE WHEN so_far <= {{ share }} * total THEN place END), 0){{ ', ' if not loop.last else '' }}{% endfor %}

FROM (SELECT place, sum(reach) OVER (ORDER BY place) AS so_far, sum(reach) OVER () AS total FROM {{ offers }}) AS running
{% endmacro %}


{# A BIGINT with one bit set for an item. Many items share each bit. #}
{% macro item_bit(d) %}{{ d.shift_left('CAST(1 AS BIGINT)', '(' ~ d.remainder('code', 63) ~ ')') }}{% endmacro %}


{# One row per basket of a batch and item recommended to it, as from ranked_offers.

   `cuts` are ascending places. If the offers up to a cut set `limit` bits that a basket's own items
   do not, it has enough items by then. Bits are far quicker to gather than items. #}
{% macro best_offers(d, baskets, tree, limit, cuts, batch, batches, filled) %}
WITH held AS {{ d.once() }} (
    {{ d.explode('codes', 'code', baskets.table, 'rowid AS basket_id') }}
    WHERE {{ d.remainder('rowid', batches) }} = {{ batch }}
),
{{ sqlmine.walk(d, tree) }}
{% if cuts %}
, node_bits AS (
    SELECT node_id{% for cut in cuts %}, bit_or(CASE WHEN place <= {{ cut }} THEN {{ sqlmine.item_bit(d) }} ELSE 0 END) AS bits_{{ loop.index }}{% endfor %}

    FROM {{ tree.offers }}
    GROUP BY node_id
),
basket_bits AS (
    SELECT basket_id, bit_or(own) AS own{% for cut in cuts %}, bit_or(bits_{{ loop.index }}) AS bits_{{ loop.index }}{% endfor %}

    FROM (
        SELECT basket_id, 0 AS own, node_bits.* FROM reached JOIN node_bits ON node_bits.node_id = reached.node_id
        UNION ALL
        SELECT basket_id, {{ sqlmine.item_bit(d) }}, 0{{ ', 0' * cuts | length }} FROM held WHERE code IN (SELECT code FROM {{ d.lookup(tree.offers) }})
    ) AS parts
    GROUP BY basket_id
),
bounds AS {{ d.once() }} (
    SELECT basket_id, CASE
        {% for cut in cuts %}
        WHEN {{ d.bits_set('bits_' ~ loop.index) }} - {{ d.bits_set(d.bit_and('bits_' ~ loop.index, 'own')) }} >= {{ limit }} THEN {{ cut }}
        {% endfor %}
        ELSE {{ tree.rules.rows }}
    END AS place
    FROM basket_bits
)
{% endif %}
{{ sqlmine.ranked_offers(d, tree, limit, cuts, filled) }}
{% endmacro %}


{# One row per basket and item recommended to it. `keys` maps the baskets' columns to their names. #}
{% macro recommendations(d, offers, keys, plain) %}
WITH keyed AS {{ d.once() }} (
    SELECT place, {{ sqlmine.recommendation_columns() }}, {{ sqlmine.rule_key(d, 'rules', 'segment' in keys, plain) }} AS rule_key
    FROM {{ offers.rules }} AS rules
    WHERE place IN (SELECT place FROM {{ offers.best }})
)
SELECT
    {% for column, name in keys.items() %}
    baskets.{{ column }} AS {{ name }},
    {% endfor %}
    best.rank,
    {{ sqlmine.recommendation_columns() }}, rules.rule_key
FROM {{ offers.best }} AS best
JOIN {{ d.lookup(offers.baskets.table) }} AS baskets ON baskets.rowid = best.basket_id
JOIN keyed AS rules ON rules.place = best.place
{% endmacro %}


{# One row per pooled rule whose antecedent is an `item` of the baskets. It `offers` another of
   their items, or NULL if none has that one. Rules that offer the same have one `offer_id`. #}
{% macro pooled_offers(d, rules, coding, joins) %}
WITH known AS {{ d.once() }} (
    SELECT stored.item AS stored_item, found.item
    FROM (SELECT item FROM {{ rules }} UNION SELECT {{ d.element('antecedent', 1) }} FROM {{ rules }}) AS stored
    JOIN (SELECT DISTINCT item FROM {{ coding.item_lines }}) AS found ON {{ joins.item }}
)
SELECT rules.place, rules.not_for, given.item, offered.item AS offers, min(place) OVER (PARTITION BY rules.item) AS offer_id
FROM {{ rules }} AS rules
JOIN known AS given ON given.stored_item = {{ d.element('antecedent', 1) }}
LEFT JOIN known AS offered ON offered.stored_item = rules.item
{% endmacro %}


{# One row per row of `own`, a SELECT of recommendations, and per item that the pooled `rules` add
   to a basket with fewer than `limit`. `offers` is their pooled_offers. #}
{% macro with_pooled_recommendations(d, own, rules, offers, lines, segments, keys, limit, plain) %}
{% set basket = lines.key_columns + ['segment_id'] %}
{% set key = basket | join(', ') %}
WITH own AS {{ d.once() }} ({{ own }}),
held AS {{ d.once() }} (
    SELECT {{ key }}, segment, {{ sqlmine.segment_text(d) }} AS segment_text, item FROM ({{ sqlmine.basket_lines(d, lines, segments) }}) AS lines
),
best AS (
    SELECT held.{{ basket | join(', held.') }}, held.segment, min(offers.place) AS place
    FROM held
    JOIN {{ d.lookup(offers) }} AS offers ON offers.item = held.item
    LEFT JOIN held AS twice ON {{ sqlmine.same_columns('twice', 'held', basket) }} AND twice.item = offers.offers
    WHERE twice.item IS NULL AND {{ sqlmine.serves(d, 'held.segment_text') }}
    GROUP BY held.{{ basket | join(', held.') }}, held.segment, offers.offer_id
),
keyed AS {{ d.once() }} (
    SELECT rules.*, {{ sqlmine.rule_key(d, 'rules', false, plain) }} AS rule_key
    FROM {{ rules }} AS rules
    WHERE place IN (SELECT place FROM {{ offers }})
),
mixed AS (
    SELECT {{ key }}, segment, rank AS place, {{ sqlmine.recommendation_columns() }}, rule_key, FALSE AS pooled FROM own AS rules
    UNION ALL
    SELECT
        best.{{ basket | join(', best.') }}, best.segment, best.place,
        {{ sqlmine.recommendation_columns() | replace('rules.rule_id', 'NULL') }}, rules.rule_key, TRUE
    FROM (SELECT * FROM (SELECT *, row_number() OVER (PARTITION BY {{ key }} ORDER BY place) AS nth FROM best) AS best WHERE nth <= {{ limit }}) AS best
    JOIN keyed AS rules ON rules.place = best.place
    LEFT JOIN own ON {{ sqlmine.same_columns('own', 'best', basket) }} AND own.item = rules.item
    WHERE own.item IS NULL
)
SELECT
    {% for column, name in keys.items() %}
    {{ column }} AS {{ name }},
    {% endfor %}
    rank, {{ sqlmine.recommendation_columns() }}, rule_key, pooled
FROM (SELECT *, CAST(row_number() OVER (PARTITION BY {{ key }} ORDER BY pooled, place) AS INTEGER) AS rank FROM mixed) AS rules
WHERE rank <= {{ limit }}
{% endmacro %}


{# One row per recommendation, with its item's `label`. #}
{% macro labelled_recommendations(d, recommendations, labels) %}
SELECT offered.*, labels.label
FROM ({{ recommendations }}) AS offered
LEFT JOIN {{ d.lookup(labels) }} AS labels ON labels.item = offered.item
{% endmacro %}
