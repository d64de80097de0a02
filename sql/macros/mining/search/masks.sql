{# Bitmaps of pairs, made 64 baskets at a time where all partners of an item are common.

   A basket's masks have a bit for each of the commonest items, 64 to a mask. The masks of 64 baskets
   that hold an item form a square of bits with a row per basket. Transposed, it has a row per
   partner, which is 64 bits of that pair's bitmap. `masking` is Masking in plans.py. #}


{# The aggregates that set the bit of each `code` in the columns `name`_0, `name`_1, … #}
{% macro masks_of(d, masking, code, name) %}
{% set rank = '(' ~ masking.highest ~ ' - ' ~ code ~ ')' %}
{% for mask in range(masking.masks) %}
bit_or(CASE WHEN {{ d.shift_right(rank, 6) }} = {{ mask }} THEN {{ d.word_with_bit(d.bit_and(rank, 63)) }} ELSE 0 END) AS {{ name }}_{{ mask }}
{{- ',\n' if not loop.last else '' }}
{%- endfor %}
{% endmacro %}


{# One row per first item of the `pairs` whose partners are all common, and per `mask` that has one
   of them. Its `lines` are that mask of each basket of one batch with `least` of its partners. #}
{% macro gathered_masks(d, baskets, pairs, masking, least, batch, batches) %}
{% set masks = range(masking.masks) %}
{% set rows = sqlmine.batch_of_baskets(sqlmine.spread_baskets(d, baskets), baskets, batch, batches) %}
WITH firsts AS (
    SELECT first_code, {{ sqlmine.masks_of(d, masking, 'other_code', 'partners') | indent }}
    FROM {{ pairs }}
    GROUP BY first_code
    HAVING min(other_code) >= {{ masking.lowest }}
),
masks AS (
    SELECT basket_id, {{ sqlmine.masks_of(d, masking, 'code', 'mask') | indent }}
    FROM ({{ d.explode('codes', 'code', rows, 'basket_id') }}) AS lines
    WHERE code >= {{ masking.lowest }}
    GROUP BY basket_id
    HAVING count(*) >= {{ least }}
),
{# The arrays of one group are filled from the same rows in the same order. #}
gathered AS (
    SELECT
        {% for mask in masks %}
        {{ d.collect('mask_' ~ mask) }} FILTER (WHERE partners_{{ mask }} <> 0) AS lines_{{ mask }},
        {% endfor %}
        first_code
    FROM ({{ d.explode('codes', 'code', rows ~ ' JOIN masks USING (basket_id)', 'masks.*') }}) AS lines
    JOIN firsts ON firsts.first_code = lines.code
    WHERE {% for mask in masks %}{{ d.real(d.bits_set(d.bit_and('mask_' ~ mask, 'partners_' ~ mask))) }} {{ '>= ' ~ least if loop.last else '+ ' }}{% endfor %}

    GROUP BY first_code
)
SELECT first_code, mask, CASE mask{% for mask in masks %} WHEN {{ mask }} THEN lines_{{ mask }}{% endfor %} END AS lines
FROM ({{ d.explode(d.array(masks | list), 'mask', 'gathered', '*') }}) AS gathered
{% endmacro %}


{# One row per row of `squares`, with the bits of its columns r0 to r63 transposed, and those `kept`.
   Each round swaps the blocks on either side of the diagonal, in squares half as wide as before. #}
{% macro transposed(d, squares, kept) %}
WITH round_64 AS ({{ squares }})
{% for width in [32, 16, 8, 4, 2, 1] %}
{# In binary, `width` ones and `width` zeros in turn. Each upper row swaps those bits with the row `width` below. #}
{% set low_halves = (2 ** 64 - 1) // (2 ** width + 1) %}
, round_{{ width }} AS (
    SELECT
        {% for row in range(64) if row % (2 * width) < width %}
        {{ d.xor('r' ~ row, d.shift_left('s' ~ row, width)) }} AS r{{ row }}, {{ d.xor('r' ~ (row + width), 's' ~ row) }} AS r{{ row + width }},
        {% endfor %}
        {{ kept }}
    FROM (
        SELECT
            {% for row in range(64) if row % (2 * width) < width %}
            {{ d.bit_and(d.xor(d.shift_right('r' ~ row, width), 'r' ~ (row + width)), low_halves) }} AS s{{ row }},
            {% endfor %}
            *
        FROM round_{{ 2 * width }}
    ) AS swapped
)
{% endfor %}
SELECT * FROM round_1
{% endmacro %}


{# One row per block, as in pair_bitmaps, for the items of `gathered`, a SELECT of gathered_masks. #}
{% macro mask_bitmaps(d, gathered, pairs, masking, batch, batches) %}
{% set squares %}
SELECT
    {% for row in range(64) %}
    coalesce({{ d.element('lines', 'start + ' ~ (row + 1)) }}, 0) AS r{{ row }},
    {% endfor %}
    first_code, mask, square
FROM (
    SELECT *, 64 * square AS start
    FROM ({{ d.explode_series(0, d.shift_right('(' ~ d.length('lines') ~ ' - 1)', 6), 'square', '(' ~ gathered ~ ') AS gathered', '*') }}) AS squares
) AS squares
{% endset %}
{% set rank = '(' ~ masking.highest ~ ' - other_code)' %}
WITH squares AS (
    SELECT first_code, mask, square, {{ d.array(['r' ~ range(64) | join(', r')]) }} AS words
    FROM ({{ sqlmine.transposed(d, squares, 'first_code, mask, square') }}) AS squares
),
words AS (
    SELECT pair_id, square, {{ d.element('words', d.bit_and(rank, 63) ~ ' + 1') }} AS word
    FROM squares
    JOIN {{ pairs }} AS pairs ON pairs.first_code = squares.first_code AND {{ d.shift_right(rank, 6) }} = squares.mask
)
SELECT pair_id, block, {{ d.bitmap_or() }}
FROM (
    SELECT
        pair_id,
        {{ sqlmine.block_number(d, d.shift_right('square', 3), batch, batches) }} AS block,
        {{ d.bitmap_with_word(d.bit_and('square', 7), 'word') | indent(8) }}
    FROM words
    WHERE word <> 0
) AS blocks
GROUP BY pair_id, block
{{ d.store_by('pair_id') }}
{% endmacro %}
