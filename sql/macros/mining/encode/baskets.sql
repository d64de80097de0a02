{# The search reads a `baskets` object:
     table       one row per basket: `rowid`, its distinct `codes`, and maybe `weight`.
                 The codes are in ascending order if the dialect's `collect_codes` leaves them so.
     size        the number of rows
     weighted    whether `weight` is there
     stride      one more than the highest code
     lengths     the rows of basket_lengths
     lines       the codes of all rows #}


{# One row per line of a coded item, with its `code`. #}
{% macro coded_lines(d, lines, segments, items) %}
SELECT lines.*, items.code
FROM ({{ sqlmine.basket_lines(d, lines.by_id or lines, segments) }}) AS lines
{% if lines.by_id %}
JOIN (
    SELECT * FROM {{ d.lookup(items) }} AS items JOIN {{ d.lookup(lines.relation.dictionary) }} AS dictionary USING (item)
) AS items ON items.item_id = lines.item_id
{% else %}
JOIN {{ d.lookup(items) }} AS items ON items.item = lines.item
{% endif %}
{% if lines.segmented %}
    AND items.segment_id = lines.segment_id
{% endif %}
{% endmacro %}


{# One row per basket that holds a coded item, in one of several `batches`: its `codes`, perhaps with
   repeats, its `weight` if it has one, and the columns `carry`, which are the same on all its lines.
   With `sized`, the `items` are a table of all_codes, and `size` counts those that add to it. #}
{% macro collected_codes(d, lines, segments, items, batch, batches, carry, sized=false) %}
SELECT {{ (carry + ['']) | join(', ') }}
    {% if lines.weighted %}
    CAST(max(weight) AS BIGINT) AS weight,
    {% endif %}
    {% if sized %}
    count(DISTINCT CASE WHEN adds THEN code END) AS size,
    {% endif %}
    {{ d.collect_codes('code') }} AS codes
FROM ({{ sqlmine.coded_lines(d, lines, segments, items) }}) AS lines
{% if sized %}
JOIN (SELECT code AS marked_code, adds FROM {{ items }}) AS marks ON marks.marked_code = lines.code
{% endif %}
{% if batches > 1 %}
WHERE {{ d.bucket(lines.key_columns, batches) }} = {{ batch }}
{% endif %}
GROUP BY {{ (lines.key_columns + (['segment_id'] if lines.segmented else []) + carry) | unique | join(', ') }}
{% endmacro %}


{# One row per row of collected_codes, as the search reads baskets. #}
{% macro encoded_baskets(d, lines, segments, items, batch=0, batches=1, carry=[]) %}
{% set columns = (carry + (['weight'] if lines.weighted else []) + ['']) | join(', ') %}
WITH collected AS ({{ sqlmine.collected_codes(d, lines, segments, items, batch, batches, carry) }})
SELECT {{ d.with_rowid(batch, batches) }} {{ columns }}{{ d.without_repeats('codes') }} AS codes
FROM collected
{% endmacro %}


{# One row per distinct basket, weighing as much as its copies together. #}
{% macro merged_baskets(d, baskets) %}
SELECT {{ d.with_rowid() }} codes, CAST(sum(weight) AS BIGINT) AS weight
FROM (
    SELECT {{ d.sorted_codes('codes') }} AS codes, {{ sqlmine.basket_weight(baskets) }} AS weight
    FROM {{ baskets.table }}
) AS sorted
GROUP BY codes
{% endmacro %}


{# One row per basket length, shortest first, with totals of the baskets that have it. #}
{% macro basket_lengths(d, table, weighted) %}
{% set length = d.length('codes') %}
SELECT
    {{ length }} AS length,
    count(*) * max({{ length }}) AS lines,
    {{ d.quotient('count(*) * max(' ~ length ~ ') * (max(' ~ length ~ ') - 1)', 2) }} AS pairs,
    {{ 'sum(weight)' if weighted else 'count(*)' }} AS weight,
    {{ 'max(weight)' if weighted else '1' }} AS heaviest,
    min(rowid) AS first_rowid,
    max(rowid) AS last_rowid
FROM {{ table }}
GROUP BY 1
ORDER BY 1 ASC
{% endmacro %}


{# How many baskets a row stands for. #}
{% macro basket_weight(baskets) %}{{ 'weight' if baskets.weighted else '1' }}{% endmacro %}


{# The aggregate that counts baskets. #}
{% macro basket_count(baskets) -%}
{{ 'CAST(sum(weight) AS BIGINT)' if baskets.weighted else 'count(*)' }}
{%- endmacro %}


{# The relation `baskets`, read on every core, for a statement that does much work for each. #}
{% macro spread_baskets(d, baskets) -%}
{{ d.spread(d, baskets.table, ['rowid', 'codes'] + (['weight'] if baskets.weighted else []), baskets.size) }} AS baskets
{%- endmacro %}
