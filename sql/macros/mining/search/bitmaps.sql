{# Itemsets of three or more items are counted from bitmaps of pairs.

   The baskets that hold an item are numbered from 0. The bitmap of a pair has a bit for each
   basket of its first, rarer item, set where the basket holds the other item too. An itemset's
   count is the number of bits in the AND of the pairs that its first item forms with the others. #}


{# One row per pair whose bitmap some candidate needs. #}
{% macro needed_pairs(d, baskets, candidates) %}
SELECT DISTINCT first_code, other_code, {{ sqlmine.pair_id(baskets, 'first_code', 'other_code') }} AS pair_id
FROM ({{ d.explode('codes', 'other_code', candidates ~ ' AS candidates', 'first_code') }}) AS members
WHERE other_code <> first_code
{% endmacro %}


{# One row per first item of the `pairs`, with the number of its `partners` and the `lowest`, the rarest. #}
{% macro first_items(pairs) %}
SELECT first_code, count(*) AS partners, min(other_code) AS lowest FROM {{ pairs }} GROUP BY first_code
{% endmacro %}


{# One row: the triples that the pairs of all `firsts` can form, and the pairs of those with a partner
   below the code `common`. #}
{% macro partner_totals(firsts, common) %}
SELECT coalesce(sum(partners * (partners - 1)), 0) / 2, coalesce(sum(CASE WHEN lowest < {{ common }} THEN partners END), 0)
FROM {{ firsts }}
{% endmacro %}


{# One row per first item with a partner below the code `common`. #}
{% macro firsts_below(firsts, common) %}SELECT * FROM {{ firsts }} WHERE lowest < {{ common }}{% endmacro %}


{# One row per line of one of the `firsts`, with the basket's position among that item's. Unless
   it is to keep `every_line`, a basket needs two codes from the item's lowest partner up, as a triple does.

   Weighted baskets are numbered in a `plane` for each bit of the weight. A basket of weight 5 is in
   the plane where a basket counts 1, and in the one where it counts 4. #}
{% macro first_item_positions(d, baskets, firsts, batch, batches, every_line=false) %}
{% set planes = (baskets.lengths | map(attribute='heaviest') | max | default(1)).bit_length() %}
{% set columns = 'basket_id, second_code' ~ (', weight' if baskets.weighted else '') %}
{% set rows %}
(SELECT *, {{ d.second_highest(d, 'codes') }} AS second_code FROM {{ sqlmine.batch_of_baskets(sqlmine.spread_baskets(d, baskets), baskets, batch, batches) }}) AS baskets
{%- endset %}
SELECT
    basket_id,
    first_code,
    lowest,
    {% if baskets.weighted %}
    plane,
    {% endif %}
    CAST(row_number() OVER (
        PARTITION BY first_code{{ ', plane' if baskets.weighted else '' }} {{ d.any_order() }}
    ) - 1 AS INTEGER) AS position
FROM ({{ d.explode('codes', 'code', rows, columns) }}) AS lines
JOIN {{ d.lookup(firsts) }} AS firsts ON firsts.first_code = lines.code
{% if baskets.weighted %}
{{ sqlmine.join_planes(d, planes) }}
{% endif %}
{% if not every_line %}
WHERE second_code >= lowest
{% endif %}
{% endmacro %}


{# Repeats a row for each bit that is set in its `weight`, with the bit's number as `plane`. #}
{% macro join_planes(d, planes) -%}
JOIN ({{ d.explode(d.array(range(planes) | list), 'plane') }}) AS planes ON {{ d.bit_and(d.shift_right('weight', 'plane'), 1) }} = 1
{%- endmacro %}


{# The relation `baskets`, with the rows of one of several `batches`, from 0. A batch is a range of
   rowids with blocks of its own, so that memory does not grow with the data. #}
{% macro batch_of_baskets(relation, baskets, batch, batches) -%}
(
    SELECT rowid AS basket_id, codes{{ ', weight' if baskets.weighted else '' }} FROM {{ relation }}
    {% if batches > 1 %}
    {% set first = baskets.lengths | map(attribute='first_rowid') | min %}
    {% set width = (baskets.lengths | map(attribute='last_rowid') | max - first) // batches + 1 %}
    WHERE rowid BETWEEN {{ first + batch * width }} AND {{ first + (batch + 1) * width - 1 }}
    {% endif %}
) AS baskets
{%- endmacro %}


{# A block's number also holds the number of its batch and, in its last six bits, its plane. #}
{% macro block_number(d, block, batch, batches) %}{{ block }} * CAST({{ 64 * batches }} AS BIGINT){{ ' + ' ~ 64 * batch if batch else '' }}{% endmacro %}


{# One row per block of 512 bits of each pair's bitmap, unless the block is empty.
   The first items are divided into `parts`, which run side by side. #}
{% macro pair_bitmaps(d, baskets, positions, pairs, batch, batches, rows, parts) %}
{% for part in range(parts) %}
({{ sqlmine.part_of_bitmaps(d, baskets, positions, pairs, batch, batches, rows, part, parts) | trim }})
{{ 'UNION ALL' if not loop.last else '' }}
{% endfor %}
{% endmacro %}


{# One row per block, as in pair_bitmaps, for one `part` of the first items. #}
{% macro part_of_bitmaps(d, baskets, positions, pairs, batch, batches, rows, part, parts) %}
{% set plane = ['plane'] if baskets.weighted else [] %}
WITH marks AS (
    SELECT
        basket_id,
        first_code,
        {{ d.shift_right('position', 9) }} AS stretch,
        {{ 'plane,' if plane else '' }}
        lowest - 1 AS below,
        {{ d.bitmap_with_bit(d.bit_and('position', 511)) | indent(8) }}
    FROM {{ d.spread(d, positions, ['basket_id', 'first_code', 'lowest', 'position'] + plane, rows) }} AS positions
    {% if parts > 1 %}
    WHERE {{ d.remainder('first_code', parts) }} = {{ part }}
    {% endif %}
),
occurrences AS (
    {% set joined %}
    marks JOIN {{ sqlmine.batch_of_baskets(d.lookup(baskets.table), baskets, batch, batches) }} ON baskets.basket_id = marks.basket_id
    {% endset %}
    {{ d.explode(d.codes_above('baskets.codes', 'below'), 'other_code', joined, 'marks.*') }}
)
SELECT
    pairs.pair_id,
    {{ sqlmine.block_number(d, 'stretch', batch, batches) }}{{ ' + plane' if plane else '' }} AS block,
    {{ d.bitmap_or() | indent }}
FROM occurrences
JOIN {{ d.lookup(pairs) }} AS pairs
    ON pairs.pair_id = {{ sqlmine.pair_id(baskets, 'occurrences.first_code', 'occurrences.other_code') }}
WHERE {{ d.is_above('occurrences.other_code', 'below') }}
GROUP BY {{ (['pairs.pair_id', 'stretch'] + plane) | join(', ') }}
{{ d.store_by('pairs.pair_id') }}
{% endmacro %}


{# One row per block of the bitmap of each item that a candidate holds, with a bit for every basket.
   The item's code serves as its `pair_id`. These bitmaps are quick to make and slow to count with,
   which suits a few candidates. #}
{% macro item_bitmaps(d, baskets, candidates) %}
WITH marks AS (
    SELECT
        codes,
        {{ d.shift_right('rowid', 9) }} * 64 AS block,
        {{ d.bitmap_with_bit('CAST(' ~ d.bit_and('rowid', 511) ~ ' AS INTEGER)') | indent(8) }}
    FROM {{ sqlmine.spread_baskets(d, baskets) }}
),
lines AS ({{ d.explode('codes', 'pair_id', 'marks', 'marks.*') }})
SELECT pair_id, block, {{ d.bitmap_or() | indent }}
FROM lines
WHERE pair_id IN ({{ d.explode('codes', 'code', d.lookup(candidates)) }})
GROUP BY pair_id, block
{% endmacro %}


{# One row per two-item candidate that occurs: (candidate_id, basket_count). #}
{% macro count_candidate_pairs(d, baskets, candidates, bitmaps) %}
SELECT candidates.rowid AS candidate_id, {{ sqlmine.bits_in_both(d, baskets, 'bitmap', 'bitmap') }} AS basket_count
FROM {{ bitmaps }} AS bitmap
JOIN {{ d.lookup(candidates) }} AS candidates
    ON bitmap.pair_id = {{ sqlmine.pair_id(baskets, 'candidates.first_code', 'candidates.last_code') }}
GROUP BY candidates.rowid
{% endmacro %}


{# The aggregate that counts the baskets set in two blocks. #}
{% macro bits_in_both(d, baskets, a, b) -%}
CAST(coalesce(sum(
        {% if baskets.weighted %}
        {{ d.shift_left('CAST(1 AS BIGINT)', 'CAST(' ~ d.bit_and(a ~ '.block', 63) ~ ' AS INTEGER)') }} *
        {% endif %}
        ({{ d.bitmap_count(a, b) | indent(8) }})
    ), 0) AS BIGINT)
{%- endmacro %}


{# One row per block of the bitmaps that some candidate needs. #}
{% macro needed_bitmaps(d, baskets, candidates, bitmaps) %}
SELECT * FROM {{ bitmaps }}
WHERE pair_id IN (SELECT pair_id FROM ({{ sqlmine.needed_pairs(d, baskets, candidates) }}) AS pairs)
{% endmacro %}


{# One row per candidate of three items in at least `floor` baskets: (candidate_id, basket_count).
   Every two pairs of a first item are counted together. That is twice as quick as looking up the
   pairs of each candidate, and pays unless few of those triples are candidates.
   The first items are divided into `parts`, which run side by side. #}
{% macro count_triples(d, baskets, candidates, bitmaps, floor, parts) %}
{% set first_code = d.quotient('pair_id', baskets.stride) %}
WITH counts AS (
    {% for part in range(parts) %}
    {% set in_part = ' WHERE ' ~ d.remainder(first_code, parts) ~ ' = ' ~ part if parts > 1 else '' %}
    SELECT prefix_id + last_code AS triple_id, {{ sqlmine.bits_in_both(d, baskets, 'one', 'other') | indent }} AS basket_count
    FROM (
        SELECT *, block * {{ baskets.stride }} + {{ first_code }} AS place, CAST(pair_id AS BIGINT) * {{ baskets.stride }} AS prefix_id
        FROM {{ d.spread(d, bitmaps, ['*'], bitmaps.rows) }} AS bitmaps{{ in_part }}
    ) AS one
    JOIN (
        SELECT *, block * {{ baskets.stride }} + {{ first_code }} AS place, CAST({{ d.remainder('pair_id', baskets.stride) }} AS BIGINT) AS last_code
        FROM {{ d.lookup(bitmaps) }} AS bitmaps{{ in_part }}
    ) AS other ON other.place = one.place AND other.pair_id > one.pair_id
    GROUP BY 1
    {{ 'UNION ALL' if not loop.last else '' }}
    {% endfor %}
),
frequent AS {{ d.once() }} (
    SELECT candidates.rowid AS candidate_id, basket_count
    FROM {{ candidates }} AS candidates
    JOIN counts
        ON triple_id = CAST({{ sqlmine.pair_id(baskets, 'first_code', d.element('codes', 2)) }} AS BIGINT) * {{ baskets.stride }} + last_code
    WHERE basket_count >= {{ floor }}
)
SELECT * FROM frequent
{% endmacro %}


{# One row per candidate of `size` items in at least `floor` baskets: (candidate_id, basket_count).
   It needs no join for each item, so it is quick to start. That suits a few candidates. #}
{% macro count_few(d, baskets, candidates, size, bitmaps, floor, of_items=false) %}
{% set members = 'codes' if of_items else d.slice('codes', 2, size) %}
WITH blocks AS (
    SELECT candidate_id, block, {{ d.bitmap_and_all() | indent }}
    FROM {{ bitmaps }} AS bitmaps
    JOIN ({{ d.explode(members, 'code', candidates ~ ' AS candidates', 'rowid AS candidate_id, first_code') }}) AS members
        ON bitmaps.pair_id = {{ sqlmine.pair_id(baskets, '0' if of_items else 'first_code', 'code') }}
    GROUP BY candidate_id, block
    HAVING count(*) = {{ size if of_items else size - 1 }}
)
SELECT * FROM (
    SELECT candidate_id, {{ sqlmine.bits_in_both(d, baskets, 'blocks', 'blocks') }} AS basket_count FROM blocks GROUP BY candidate_id
) AS counts
WHERE basket_count >= {{ floor }}
{% endmacro %}


{# One row per candidate of `size` items (3 or more) in at least `floor` baskets:
   (candidate_id, basket_count). With bitmaps `of_items`, the size may be 2.

   Candidates with one prefix share the AND of its pairs. The joins are outer ones because planners
   leave those in order: two bitmaps joined on the block alone would be a cross product. #}
{% macro count_candidates(d, baskets, candidates, size, bitmaps, floor=1, blocks=0, of_items=false) %}
{% set places = range(1 if of_items else 2, size) %}
{% set first_code = '0' if of_items else 'candidates.first_code' %}
{% set leading = 'bitmap_' ~ places[0] %}
WITH prefixes AS (
    SELECT DISTINCT
        {% for place in places %}
        {{ sqlmine.pair_id(baskets, first_code, d.element('codes', place)) }} AS pair_{{ place }},
        {% endfor %}
        prefix_key
    FROM {{ candidates }} AS candidates
),
prefix_bitmaps AS (
    SELECT
        prefixes.prefix_key,
        {{ leading }}.block,
        {{ d.bitmap_and('bitmap_', places) | indent(8) }}
    FROM {{ d.spread(d, bitmaps, ['*'], blocks) }} AS {{ leading }}
    JOIN prefixes ON prefixes.pair_{{ places[0] }} = {{ leading }}.pair_id
    {% for place in places[1:] %}
    LEFT JOIN {{ d.lookup(bitmaps) }} AS bitmap_{{ place }}
        ON bitmap_{{ place }}.pair_id = prefixes.pair_{{ place }} AND bitmap_{{ place }}.block = {{ leading }}.block
    {% endfor %}
),
counts AS (
    SELECT
        candidates.rowid AS candidate_id,
        {{ sqlmine.bits_in_both(d, baskets, 'prefix', 'last_pair') | indent }} AS basket_count
    FROM {{ d.streamed('prefix_bitmaps') }} AS prefix
    LEFT JOIN {{ d.lookup(candidates) }} AS candidates ON candidates.prefix_key = prefix.prefix_key
    LEFT JOIN {{ d.lookup(bitmaps) }} AS last_pair
        ON last_pair.pair_id = {{ sqlmine.pair_id(baskets, first_code, 'candidates.last_code') }}
        AND last_pair.block = prefix.block
    GROUP BY candidates.rowid
)
SELECT * FROM counts WHERE basket_count >= {{ floor }}
{% endmacro %}
