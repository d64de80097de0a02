{# Counts each rule customer by customer, for the variance of a difference.

   A `word` holds up to 63 baskets of one customer on each side, all of one weight. An itemset has two
   masks there, `a` and `b`, with a bit for each basket that holds it. A `block` is a row with several
   words, so that most customers fit into one, and need no grouping. The others are `split`.
   The blocks of a `batch` have the same number of words, and are all split or all whole.

   For one customer, x counts the baskets with a rule's antecedent, and w those with the whole rule.
   A column such as `wx_ab` is the sum over customers of w on the side a times x on the side b. #}


{# The number of a basket's customer, who counts anew in each segment. A basket without one is its own. #}
{% macro customer_number() -%}
dense_rank() OVER (ORDER BY segment_id, customer, CASE WHEN customer IS NULL THEN rowid END)
{%- endmacro %}


{# One row per row of sided_baskets, with the number of its word and its `mask` there. #}
{% macro masked_baskets(d, baskets, keys) %}
WITH numbered AS (
    SELECT {{ keys | join(', ') }}, side, weight, CAST({{ sqlmine.customer_number() }} AS INTEGER) AS customer_id
    FROM {{ baskets }}
),
placed AS (
    SELECT *, CAST(row_number() OVER (PARTITION BY customer_id, weight, side {{ d.any_order() }}) - 1 AS INTEGER) AS position
    FROM numbered
)
SELECT
    {{ keys | join(', ') }}, side, weight, customer_id, {{ d.quotient('position', 63) }} AS place,
    CAST(dense_rank() OVER (ORDER BY customer_id, weight, {{ d.quotient('position', 63) }}) AS INTEGER) AS word_id,
    {{ d.shift_left('CAST(1 AS BIGINT)', d.remainder('position', 63)) }} AS mask
FROM placed
{% endmacro %}


{# One row per word, with its `block`, its `place` there, and the three columns that name its batch.
   `widths` are the numbers of words that a block may have, ascending. #}
{% macro word_blocks(d, masked, widths, parts) %}
WITH sized AS (
    SELECT
        words.*,
        CASE
            {% for width in widths %}
            WHEN max(place) OVER (PARTITION BY customer_id) < {{ width }} THEN {{ width }}
            {% endfor %}
            ELSE {{ widths[-1] }}
        END AS width
    FROM (SELECT DISTINCT word_id, customer_id, weight, place FROM {{ masked }}) AS words
)
SELECT
    blocks.*, {{ d.remainder('customer_id', parts) }} AS part,
    max(block) OVER (PARTITION BY customer_id) > min(block) OVER (PARTITION BY customer_id) AS is_split
FROM (
    SELECT
        word_id, customer_id, weight, width, {{ d.remainder('place', 'width') }} AS place,
        CAST(word_id - {{ d.remainder('place', 'width') }} AS INTEGER) AS block
    FROM sized
) AS blocks
{% endmacro %}


{# One row per coded item and word that has it, with its masks. #}
{% macro item_masks(d, lines, coding, masked, keys) %}
SELECT
    code, word_id,
    bit_or(CASE WHEN baskets.side = 1 THEN mask ELSE 0 END) AS a,
    bit_or(CASE WHEN baskets.side = 2 THEN mask ELSE 0 END) AS b
FROM ({{ sqlmine.coded_lines(d, lines, coding.segments.table, coding.items) }}) AS lines
JOIN {{ d.lookup(masked) }} AS baskets ON {{ sqlmine.same_columns('baskets', 'lines', keys) }}
GROUP BY code, word_id
{% endmacro %}


{# One row per rule, with the codes of its `antecedent` and of its `consequent`. #}
{% macro coded_rules(d, rules, items) %}
SELECT antecedents.rule_id, antecedents.codes AS antecedent, consequents.codes AS consequent
FROM ({{ sqlmine.rule_codes(d, rules, ['antecedent'], items) }}) AS antecedents
JOIN ({{ sqlmine.rule_codes(d, rules, ['consequent'], items) }}) AS consequents ON consequents.rule_id = antecedents.rule_id
{% endmacro %}


{# One row per itemset that is a side of a coded rule, or that a side starts with. #}
{% macro side_prefixes(d, rules) %}
{% set sides %}(SELECT antecedent AS codes FROM {{ rules }} UNION SELECT consequent FROM {{ rules }}) AS sides{% endset %}
SELECT CAST(row_number() OVER ({{ d.any_order() }}) AS INTEGER) AS itemset_id, codes, size
FROM (
    SELECT DISTINCT {{ d.slice('codes', 1, 'size') }} AS codes, CAST(size AS INTEGER) AS size
    FROM ({{ d.explode_series(1, d.length('codes'), 'size', sides, 'codes') }}) AS sizes
) AS prefixes
{% endmacro %}


{# One row per row of side_prefixes, as its last item and the itemset before that. #}
{% macro prefix_steps(d, prefixes) %}
SELECT itemsets.itemset_id, itemsets.size, shorter.itemset_id AS prefix_id, {{ d.element('itemsets.codes', 'itemsets.size') }} AS last_code
FROM {{ prefixes }} AS itemsets
LEFT JOIN {{ d.lookup(prefixes) }} AS shorter ON shorter.codes = {{ d.slice('itemsets.codes', 1, 'itemsets.size - 1') }}
{% endmacro %}


{# One row per coded rule, with the numbers that side_prefixes gave its sides. #}
{% macro numbered_sides(d, rules, prefixes) %}
SELECT rule_id, antecedents.itemset_id AS antecedent_id, consequents.itemset_id AS consequent_id
FROM {{ rules }} AS rules
JOIN {{ d.lookup(prefixes) }} AS antecedents ON antecedents.codes = rules.antecedent
JOIN {{ d.lookup(prefixes) }} AS consequents ON consequents.codes = rules.consequent
{% endmacro %}


{# One row: the baskets of all the rules' antecedents together, as they were mined. #}
{% macro antecedent_baskets(d, rules) %}SELECT coalesce(sum({{ d.real('antecedent_count') }}), 0) FROM {{ rules }} AS rules{% endmacro %}


{# The columns that the masks of a `batch` carry. #}
{% macro block_columns(batch, relation) -%}
{{ relation }}.block{{ ', ' ~ relation ~ '.customer_id' if batch.is_split else '' }}{{ ', ' ~ relation ~ '.weight' if batch.weighted else '' }}
{%- endmacro %}


{# One row per item and block of a batch that has it, as an itemset of one. Its masks are a_0, b_0, a_1, … #}
{% macro first_masks(d, masks, blocks, steps, batch) %}
SELECT steps.itemset_id, items.*
FROM (
    SELECT
        {% for place in range(batch.width) %}
        {% for side in 'ab' %}
        bit_or(CASE WHEN place = {{ place }} THEN {{ side }} ELSE 0 END) AS {{ side }}_{{ place }},
        {% endfor %}
        {% endfor %}
        code, {{ sqlmine.block_columns(batch, 'blocks') }}
    FROM {{ masks }} AS masks
    JOIN {{ d.lookup(blocks) }} AS blocks ON blocks.word_id = masks.word_id
    WHERE width = {{ batch.width }} AND part = {{ batch.part }} AND {{ '' if batch.is_split else 'NOT ' }}is_split
    GROUP BY code, {{ sqlmine.block_columns(batch, 'blocks') }}
) AS items
LEFT JOIN (SELECT * FROM {{ d.lookup(steps) }} WHERE size = 1) AS steps ON steps.last_code = items.code
{% endmacro %}


{# One row per itemset of `size` items and block that has it. `shorter` is the same for one item fewer. #}
{% macro longer_masks(d, shorter, items, steps, size, batch) %}
WITH steps AS (SELECT * FROM {{ d.lookup(steps) }} WHERE size = {{ size }})
SELECT * FROM (
    SELECT
        {% for mask in batch.masks %}
        {{ d.bit_and('shorter.' ~ mask, 'items.' ~ mask) }} AS {{ mask }},
        {% endfor %}
        steps.itemset_id, {{ sqlmine.block_columns(batch, 'shorter') }}
    FROM {{ shorter }} AS shorter
    JOIN steps ON steps.prefix_id = shorter.itemset_id
    {# An outer join stays in this place. Masks joined on the block alone would be a cross product. #}
    LEFT JOIN (SELECT * FROM {{ items }} WHERE code IN (SELECT last_code FROM steps)) AS items
        ON items.code = steps.last_code AND items.block = shorter.block
) AS masks
WHERE greatest({{ batch.masks | join(', ') }}) > 0
{% endmacro %}


{# One row per row of the tables of masks of each size, with the baskets in it on each side. #}
{% macro counted_masks(d, levels, batch) %}
{% for level in levels %}
SELECT
    itemset_id, {{ sqlmine.block_columns(batch, 'masks') }}, {{ batch.masks | join(', ') }},
    {{ sqlmine.mask_count(d, batch, 'a', 'masks') }} AS a_x,
    {{ sqlmine.mask_count(d, batch, 'b', 'masks') }} AS b_x
FROM {{ level }} AS masks
{{ 'UNION ALL' if not loop.last else '' }}
{% endfor %}
{% endmacro %}


{# The baskets on one side of a block that the masks of `relation` have, and those of `also`.
   Products of these must not overflow. #}
{% macro mask_count(d, batch, side, relation, also=none) -%}
{{ d.real(relation ~ '.weight') ~ ' * ' if batch.weighted else '' }}coalesce(
    {%- for place in range(batch.width) -%}
    {%- set mask = '.' ~ side ~ '_' ~ place -%}
    CAST({{ d.bits_set(d.bit_and(relation ~ mask, also ~ mask) if also else relation ~ mask) }} AS INTEGER){{ '' if loop.last else ' + ' }}
    {%- endfor -%}
, 0)
{%- endmacro %}


{# A relation with a row per `key` and customer, from a SELECT with one per block and those `counts`. #}
{% macro by_customer(d, select, key, counts, batch) -%}
{% if batch.is_split %}
(
    SELECT {{ key }}{% for count in counts %}, {{ d.real('sum(' ~ count ~ ')') }} AS {{ count }}{% endfor %}

    FROM ({{ select }}) AS blocks
    GROUP BY {{ key }}, customer_id
)
{%- else %}({{ select }}){% endif %}
{%- endmacro %}


{# The columns that sum the products of the counts `u` and `v`, for each of the pairs of `sides`. #}
{% macro product_sums(d, u, v, sides) -%}
{% for first, second in sides %}
{{ d.real('sum(' ~ first ~ '_' ~ u ~ ' * ' ~ second ~ '_' ~ v ~ ')') }} AS {{ u }}{{ v }}_{{ first }}{{ second }},
{% endfor %}
{%- endmacro %}


{# One row per itemset of a batch's `masks`, with the sums of its x. #}
{% macro itemset_moments(d, masks, batch) %}
SELECT
    {{ sqlmine.product_sums(d, 'x', 'x', ['aa', 'bb', 'ab']) | indent }}
    CAST(sum(a_x) AS BIGINT) AS a_x, CAST(sum(b_x) AS BIGINT) AS b_x, count(*) AS customers, itemset_id
FROM {{ sqlmine.by_customer(d, masks, 'itemset_id', ['a_x', 'b_x'], batch) }} AS customers
GROUP BY itemset_id
{% endmacro %}


{# One row per rule that a batch's `masks` hold, with the sums of its w. #}
{% macro rule_moments(d, masks, rules, batch) %}
{% set blocks %}
SELECT
    {% for side in 'ab' %}
    antecedents.{{ side }}_x,
    {{ sqlmine.mask_count(d, batch, side, 'antecedents', 'consequents') }} AS {{ side }}_w,
    {% endfor %}
    rules.rule_id, {{ sqlmine.block_columns(batch, 'antecedents') }}
FROM ({{ masks }}) AS antecedents
JOIN {{ d.lookup(rules) }} AS rules ON rules.antecedent_id = antecedents.itemset_id
LEFT JOIN (
    SELECT * FROM ({{ masks }}) AS masks WHERE itemset_id IN (SELECT consequent_id FROM {{ d.lookup(rules) }})
) AS consequents ON consequents.itemset_id = rules.consequent_id AND consequents.block = antecedents.block
{% endset %}
SELECT
    {{ sqlmine.product_sums(d, 'w', 'w', ['aa', 'bb', 'ab']) | indent }}
    {{ sqlmine.product_sums(d, 'w', 'x', ['aa', 'bb', 'ab', 'ba']) | indent }}
    CAST(sum(a_w) AS BIGINT) AS a_xy, CAST(sum(b_w) AS BIGINT) AS b_xy, rule_id
FROM {{ sqlmine.by_customer(d, blocks, 'rule_id', ['a_x', 'b_x', 'a_w', 'b_w'], batch) }} AS customers
WHERE a_w + b_w > 0
GROUP BY rule_id
{% endmacro %}


{# One row per rule, as from counts_by_side, with the sums of the tables of all batches. #}
{% macro counts_by_customer(rules, itemset_moments, rule_moments) %}
{% set of_itemsets = ['xx_aa', 'xx_bb', 'xx_ab', 'customers', 'a_x', 'b_x'] %}
{% set of_rules = ['ww_aa', 'ww_bb', 'ww_ab', 'wx_aa', 'wx_bb', 'wx_ab', 'wx_ba', 'a_xy', 'b_xy'] %}
WITH itemsets AS (
    SELECT itemset_id{% for name in of_itemsets %}, sum({{ name }}) AS {{ name }}{% endfor %}

    FROM ({{ sqlmine.stacked(itemset_moments, '*') }}) AS batches
    GROUP BY itemset_id
),
wholes AS (
    SELECT rule_id{% for name in of_rules %}, sum({{ name }}) AS {{ name }}{% endfor %}

    FROM ({{ sqlmine.stacked(rule_moments, '*') }}) AS batches
    GROUP BY rule_id
)
SELECT
    {% for name in of_itemsets + of_rules %}
    coalesce({{ 'wholes' if name in of_rules else 'antecedents' }}.{{ name }}, 0) AS {{ name }},
    {% endfor %}
    consequents.a_x AS a_y, consequents.b_x AS b_y, rules.rule_id
FROM {{ rules }} AS rules
LEFT JOIN itemsets AS antecedents ON antecedents.itemset_id = rules.antecedent_id
LEFT JOIN itemsets AS consequents ON consequents.itemset_id = rules.consequent_id
LEFT JOIN wholes ON wholes.rule_id = rules.rule_id
{% endmacro %}
