{# A level holds the frequent itemsets of one size:
     codes                    its items, ascending
     first_code, last_code    the ends of `codes`
     itemset_key, prefix_key  its key, and its key without the last item
     segment_id, basket_count
   Candidates have the same columns, with `rowid` in place of the count. #}


{# One row per frequent item. `counts` has (code, basket_count). #}
{% macro frequent_items(d, counts, items, segments) %}
SELECT
    {{ d.code_key('counts.code') }} AS itemset_key,
    CAST(0 AS BIGINT) AS prefix_key,
    {{ d.array(['counts.code']) }} AS codes,
    counts.code AS first_code,
    counts.code AS last_code,
    items.segment_id,
    counts.basket_count
FROM ({{ counts }}) AS counts
JOIN {{ d.lookup(items) }} AS items ON items.code = counts.code
JOIN {{ d.lookup(segments) }} AS segments ON segments.segment_id = items.segment_id
WHERE counts.basket_count >= segments.min_count
{% endmacro %}


{# One row per frequent pair. `counts` has (first_code, last_code, basket_count). #}
{% macro frequent_pairs(d, counts, items, segments, barred=none) %}
SELECT
    {{ sqlmine.toggled(d, d.code_key('first_code'), 'last_code') }} AS itemset_key,
    {{ d.code_key('first_code') }} AS prefix_key,
    {{ d.array(['first_code', 'last_code']) }} AS codes,
    first_code,
    last_code,
    items.segment_id,
    counts.basket_count
FROM ({{ counts }}) AS counts
JOIN {{ d.lookup(items) }} AS items ON items.code = counts.first_code
JOIN {{ d.lookup(segments) }} AS segments ON segments.segment_id = items.segment_id
WHERE counts.basket_count >= segments.min_count
{% if barred %}
  AND {{ sqlmine.may_meet(d, barred, 'counts.first_code', 'counts.last_code') }}
{% endif %}
{% endmacro %}


{# True unless `barred` lists the two codes as items that no itemset may hold together. #}
{% macro may_meet(d, barred, lower, higher) -%}
NOT EXISTS (
    SELECT 1 FROM {{ d.lookup(barred) }} AS barred
    WHERE barred.lower_code = {{ lower }} AND barred.higher_code = {{ higher }}
)
{%- endmacro %}


{# One row per candidate of `size` items (3 or more), by Apriori-Gen from the level below.
   The `coding` may narrow them: see Coding in sqlmine/mining/encode/items.py. An anchored
   search cannot prune by the subset without the first item, which it has not counted.
   With `one_in`, only a sample of the join is formed: about one row in that many. #}
{% macro candidates(d, level, size, coding=none, limit=none, one_in=none) %}
WITH joined AS (
    SELECT
        {{ sqlmine.toggled(d, 'a.itemset_key', 'b.last_code') }} AS itemset_key,
        a.itemset_key AS prefix_key,
        a.codes AS prefix,
        a.first_code,
        b.last_code,
        a.segment_id
    FROM {{ d.spread(d, level, ['*'], level.rows | default(0)) }} AS a
    JOIN {{ d.lookup(level) }} AS b ON b.prefix_key = a.prefix_key AND b.last_code > a.last_code
    {% if one_in %}
        AND abs({{ d.remainder('b.itemset_key', one_in) }}) = abs({{ d.remainder('a.itemset_key', one_in) }})
    {% endif %}
    {% if coding and coding.barred %}
    WHERE {{ sqlmine.may_meet(d, coding.barred, 'a.last_code', 'b.last_code') }}
    {% elif coding and coding.most_others and size - coding.most_others > 1 %}
    WHERE {{ d.element('a.codes', size - coding.most_others) }} IN ({{ sqlmine.anchor_codes(d, coding.items) }})
    {% endif %}
),
{# The subset without the first item prunes most, so it is looked up first. #}
likely AS (
    SELECT * FROM joined
    {% if not (coding and coding.anchored) %}
    WHERE {{ sqlmine.toggled(d, 'itemset_key', 'first_code') }} IN (SELECT itemset_key FROM {{ d.lookup(level) }})
    {% endif %}
)
{% if size > 3 %}
, subsets AS (
    SELECT prefix_key, last_code, {{ sqlmine.toggled(d, 'itemset_key', 'dropped') }} AS subset_key
    FROM ({{ d.explode(d.slice('prefix', 2, size - 2), 'dropped', 'likely', 'itemset_key, prefix_key, last_code') }}) AS members
),
pruned AS (
    SELECT prefix_key, last_code FROM subsets
    WHERE NOT EXISTS (SELECT 1 FROM {{ d.lookup(level) }} AS level WHERE level.itemset_key = subsets.subset_key)
)
{% endif %}
SELECT
    {{ d.with_rowid() }}
    {# Triples are the most, and a new array is far quicker to make than a longer copy. #}
    {% set codes = d.array(['first_code', d.element('prefix', 2), 'last_code']) if size == 3 else d.append('prefix', 'last_code') %}
    itemset_key, prefix_key, {{ codes }} AS codes, first_code, last_code, segment_id
FROM likely
{% if size > 3 %}
WHERE NOT EXISTS (
    SELECT 1 FROM pruned
    WHERE pruned.prefix_key = likely.prefix_key AND pruned.last_code = likely.last_code
)
{% endif %}
{% if limit %}
LIMIT {{ limit }}
{% endif %}
{% endmacro %}


{# One row per frequent candidate. `counts` has (candidate_id, basket_count), and is frequent
   already unless there are `segments` with thresholds of their own. #}
{% macro frequent_candidates(d, candidates, counts, segments=none) %}
SELECT itemset_key, prefix_key, codes, first_code, last_code, candidates.segment_id, counts.basket_count
FROM {{ candidates }} AS candidates
JOIN ({{ counts }}) AS counts ON counts.candidate_id = candidates.rowid
{% if segments %}
JOIN {{ d.lookup(segments) }} AS segments ON segments.segment_id = candidates.segment_id
WHERE counts.basket_count >= segments.min_count
{% endif %}
{% endmacro %}


{# One row per itemset of any of the levels, which are in order of size from 1. #}
{% macro all_levels(levels) %}
{% for level in levels %}
SELECT *, {{ loop.index }} AS size FROM {{ level }}{{ ' UNION ALL' if not loop.last else '' }}
{% endfor %}
{% endmacro %}


{# One row per itemset of `itemsets` that reaches its segment's minimum count. #}
{% macro still_frequent(d, itemsets, segments) %}
SELECT itemsets.*
FROM {{ itemsets }} AS itemsets
JOIN {{ d.lookup(segments) }} AS segments ON segments.segment_id = itemsets.segment_id
WHERE itemsets.basket_count >= segments.min_count
{% endmacro %}


{# One row: twice the number of candidate pairs, which are two frequent items of one segment. In an
   `anchored` search, at least one of the two is an anchor. #}
{% macro pair_candidates(d, level, items, anchored=true) %}
{% set is_anchor = 'is_anchor' if anchored else 'TRUE' %}
SELECT coalesce(sum(anchors * (anchors - 1) + 2 * anchors * others), 0)
FROM (
    SELECT
        count(CASE WHEN {{ is_anchor }} THEN 1 END) AS anchors,
        count(CASE WHEN NOT {{ is_anchor }} THEN 1 END) AS others
    FROM {{ level }} AS level
    JOIN {{ d.lookup(items) }} AS items ON items.code = level.first_code
    GROUP BY items.segment_id
) AS per_segment
{% endmacro %}


{# One row per row of `counted`, a table with `rowid`, `codes` (ascending), `size` and
   `basket_count`: the same itemset with all the columns of a level, and its size. #}
{% macro keyed_itemsets(d, counted, items) %}
WITH keyed AS (
    SELECT id, bit_xor({{ d.code_key('code') }}) AS itemset_key, min(code) AS first_code, max(code) AS last_code
    FROM ({{ d.explode('codes', 'code', counted, 'rowid AS id') }}) AS members
    GROUP BY id
)
SELECT
    keyed.itemset_key, {{ sqlmine.toggled(d, 'keyed.itemset_key', 'keyed.last_code') }} AS prefix_key,
    counted.codes, keyed.first_code, keyed.last_code, items.segment_id, counted.basket_count, counted.size
FROM {{ counted }} AS counted
JOIN keyed ON keyed.id = counted.rowid
JOIN {{ d.lookup(items) }} AS items ON items.code = keyed.first_code
{% endmacro %}
