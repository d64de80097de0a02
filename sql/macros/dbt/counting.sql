{# The statements that count pairs and build bitmaps. #}


{% macro dbt_frequent_pairs(run, baskets, segments) %}
    {% set d, pairs = run.d, baskets.lengths | sum('pairs') %}
    {% if not baskets.anchored and pairs > [50 * run.options.max_candidates, 1000 * baskets.lines] | max %}
        {% do sqlmine.dbt_fail(
            'The baskets hold up to {:,} common items, and {:,} pairs in all.'.format(baskets.lengths[-1].length, pairs)
            ~ ' Check basket, leave the longest baskets out, or raise min_count or max_itemsets.'
        ) %}
    {% endif %}
    {% set slots = 4 ** (baskets.stride + 1).bit_length() %}
    {% set in_array = slots <= [d.array_slots() | int, pairs] | min %}
    {% set firsts = '(' ~ sqlmine.anchors_first(baskets.coded.name) ~ ')' if baskets.anchored else none %}
    {% set counts = sqlmine.pair_counts(d, baskets, segments.min_count, 0, 1, d.batches_at_once() | int, firsts=firsts, in_array=in_array) %}
    {% set before = d.dbt_set(d.dbt_pair_settings(slots if in_array else none)) %}
    {% set level = sqlmine.dbt_scratch(run, 'level_2', sqlmine.frequent_pairs(d, counts, baskets.coded.name, segments.name)) %}
    {% do d.dbt_set(before) %}
    {% do return(level) %}
{% endmacro %}


{# A work table of the bitmaps of the pairs that the candidates need. Their supersets need no others. #}
{% macro dbt_pair_bitmaps(run, baskets, candidates, least_size=3) %}
    {% set d = run.d %}
    {% set pairs = sqlmine.dbt_scratch(run, 'pairs', sqlmine.needed_pairs(d, baskets, candidates.name)) %}
    {% set firsts = sqlmine.dbt_scratch(run, 'firsts', sqlmine.first_items(pairs.name)) %}
    {% set positions = sqlmine.dbt_scratch(run, 'positions', sqlmine.first_item_positions(d, baskets, firsts.name, 0, 1, least_size - 1)) %}
    {% do return(sqlmine.dbt_scratch(run, 'bitmaps', sqlmine.pair_bitmaps(
        d, baskets, positions.name, pairs.name, 0, 1, positions.rows, 1
    ))) %}
{% endmacro %}


{# The `itemsets` of an anchored search, with the subsets that it passed over. #}
{% macro dbt_with_subsets(run, baskets, itemsets) %}
    {% set d, coded = run.d, baskets.coded.name %}
    {% set given = sqlmine.dbt_scratch(run, 'given', sqlmine.given_candidates(d, '(' ~ sqlmine.unanchored_subsets(d, itemsets.name, coded) ~ ')')) %}
    {% if not given.rows %}{% do return(itemsets) %}{% endif %}
    {% set bitmaps, counts = sqlmine.dbt_pair_bitmaps(run, baskets, given, 2), [] %}
    {% for size in sqlmine.dbt_numbers(sqlmine.given_sizes(given.name)) | map(attribute='size') %}
        {% set candidates = sqlmine.given_of_size(given.name, size) %}
        {% do counts.append(sqlmine.count_candidate_pairs(d, baskets, candidates, bitmaps.name) if size == 2
            else sqlmine.count_candidates(d, baskets, candidates, size, bitmaps.name, 1, bitmaps.rows)) %}
    {% endfor %}
    {% set counted = sqlmine.dbt_scratch(run, 'counted', sqlmine.given_counts(d, given.name, '(' ~ sqlmine.union_all(counts) ~ ')')) %}
    {% do return(sqlmine.dbt_scratch(run, 'itemsets', sqlmine.union_all([sqlmine.all_rows(itemsets.name), sqlmine.keyed_itemsets(d, counted.name, coded)]))) %}
{% endmacro %}
