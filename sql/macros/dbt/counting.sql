{# The statements that count pairs and build bitmaps, as search/plans.sql plans them. #}


{% macro dbt_frequent_pairs(run, baskets, segments) %}
    {% set d, floor = run.d, segments.min_count %}
    {% set paired = baskets.lengths[:sqlmine.lengths_to_pair(baskets.lengths, floor) | int] %}
    {% do sqlmine.dbt_refuse(sqlmine.pairs_refusal(run.options, paired)) %}

    {% set pairs = paired | sum('pairs') %}
    {% set in_array = d.dbt_counting_pairs(run, baskets.stride ** 2, pairs) %}
    {% set statements = 1 if in_array else sqlmine.pair_statements(d, baskets, pairs) | int %}
    {% set selects = [] %}
    {% for statement in range(statements) %}
        {% set counts = sqlmine.pair_counts(d, baskets, paired, floor, statement, statements) %}
        {% do selects.append(sqlmine.frequent_pairs(d, counts, baskets.coded.name, segments.name)) %}
    {% endfor %}
    {% do d.dbt_side_by_side(run, true) %}
    {% set level = sqlmine.dbt_scratch(run, 'level_2', selects, none if run.options.top else run.options.max_itemsets) %}
    {% do d.dbt_side_by_side(run, false) %}
    {% do d.dbt_counted_pairs(run) %}
    {% do return(level) %}
{% endmacro %}


{# A work table of the bitmaps that the candidates need, which says if they are `of_items`.
   Every later candidate is made of pairs that the `earlier` ones needed. #}
{% macro dbt_bitmaps(run, baskets, candidates, earlier) %}
    {% set d = run.d %}
    {% if earlier and (earlier.of_items or not sqlmine.narrowing_pays(earlier.rows) | int) %}
        {% do return(earlier) %}
    {% endif %}
    {% set of_items = not earlier and sqlmine.item_bitmaps_pay(baskets, candidates.rows) | int %}
    {% if earlier %}
        {% set bitmaps = sqlmine.dbt_scratch(run, 'bitmaps', sqlmine.needed_bitmaps(d, baskets, candidates.name, earlier.name)) %}
        {% do sqlmine.dbt_discard(run, [earlier]) %}
    {% elif of_items %}
        {% set bitmaps = sqlmine.dbt_scratch(run, 'bitmaps', sqlmine.item_bitmaps(d, baskets, candidates.name)) %}
    {% else %}
        {% set bitmaps = sqlmine.dbt_pair_bitmaps(run, baskets, candidates) %}
    {% endif %}
    {% do bitmaps.update(of_items=of_items) %}
    {% do return(bitmaps) %}
{% endmacro %}


{% macro dbt_pair_bitmaps(run, baskets, candidates) %}
    {% set d = run.d %}
    {% set pairs = sqlmine.dbt_scratch(run, 'pairs', sqlmine.needed_pairs(d, baskets, candidates.name)) %}
    {% set shares = sqlmine.bitmap_shares(d, baskets) | int %}
    {% set bitmaps = sqlmine.dbt_new_table(run, 'bitmaps') %}
    {% for share in range(shares) %}
        {% set positions = sqlmine.dbt_scratch(run, 'positions', sqlmine.first_item_positions(d, baskets, pairs.name, share, shares)) %}
        {% set others = sqlmine.dbt_scratch(run, 'others', sqlmine.other_items(
            d, baskets, pairs.name, share, shares, positions.name, positions.rows
        )) %}
        {% do d.dbt_side_by_side(run, true) %}
        {% do sqlmine.dbt_fill(run, bitmaps, sqlmine.pair_bitmaps(
            d, baskets, positions.name, others.name, pairs.name, share, shares, positions.rows
        )) %}
        {% do d.dbt_side_by_side(run, false) %}
        {% do sqlmine.dbt_discard(run, [others, positions]) %}
    {% endfor %}
    {% do return(bitmaps) %}
{% endmacro %}
