{# Cuts the counting of pairs and the building of bitmaps into batches, as sqlmine/search/ does. #}


{% macro dbt_frequent_pairs(run, baskets, segments) %}
    {% set d, floor, at_once = run.d, segments.min_count, run.engine.batches_at_once %}
    {% set long = sqlmine.dbt_long_baskets(baskets, floor) %}
    {% set longest = long[0].length - 1 if long else none %}
    {% set paired = baskets.lengths | reject('in', long) | list %}
    {% do sqlmine.dbt_check_pair_work(run, paired) %}

    {% set pairs = paired | sum('pairs') %}
    {% set in_array = d.dbt_counting_pairs(run, baskets.stride ** 2, pairs) %}
    {% set to_fit = sqlmine.dbt_batches([pairs, 2 * baskets.coded.rows ** 2] | min, run.engine.pairs_per_batch) %}
    {% set batches = (1 if in_array else [to_fit, 16] | min) * (at_once if pairs > 300000 else 1) %}
    {% set selects = [] %}
    {% for together in range(batches) | batch(at_once) %}
        {% set parts = [] %}
        {% for batch in together %}
            {% do parts.append(sqlmine.count_pairs(d, baskets, floor - long | sum('weight'), batch, batches, longest=longest)) %}
        {% endfor %}
        {% set counts = sqlmine.union_all(parts) %}
        {% set counts = sqlmine.add_long_baskets(d, counts, baskets, longest, floor) if long else counts %}
        {% do selects.append(sqlmine.frequent_pairs(d, counts, baskets.coded.name, segments.name)) %}
    {% endfor %}
    {% set level = sqlmine.dbt_scratch(run, 'level_2', selects, none if run.options.top else run.options.max_itemsets) %}
    {% do d.dbt_counted_pairs(run) %}
    {% do return(level) %}
{% endmacro %}


{# The lengths of the few baskets that hold most of the pairs, if there are such. They are looked
   up for likely pairs, not joined to themselves. #}
{% macro dbt_long_baskets(baskets, floor) %}
    {% set long = [] %}
    {% for each in baskets.lengths | reverse %}
        {% if each.length < 500 or 2 * (long + [each]) | sum('weight') > floor %}{% break %}{% endif %}
        {% do long.insert(0, each) %}
    {% endfor %}
    {% do return(long if 2 * long | sum('pairs') > baskets.lengths | sum('pairs') else []) %}
{% endmacro %}


{% macro dbt_pair_bitmaps(run, baskets, candidates) %}
    {% set d = run.d %}
    {% set pairs = sqlmine.dbt_scratch(run, 'pairs', sqlmine.needed_pairs(d, baskets, candidates.name)) %}
    {% set planes = (baskets.lengths | map(attribute='heaviest') | max).bit_length() %}
    {% set shares = sqlmine.dbt_batches(baskets.lines, run.engine.lines_per_batch) %}
    {% set first = baskets.lengths | map(attribute='first_rowid') | min %}
    {% set width = (baskets.lengths | map(attribute='last_rowid') | max - first) // shares + 1 %}

    {% set bitmaps = sqlmine.dbt_new_table(run, 'bitmaps') %}
    {% for index in range(shares) %}
        {% set share = {
            'index': index, 'shares': shares,
            'first_rowid': first + index * width, 'last_rowid': first + (index + 1) * width - 1,
        } %}
        {% set positions = sqlmine.dbt_scratch(run, 'positions', sqlmine.first_item_positions(d, baskets, pairs.name, share, planes)) %}
        {% set few = positions.name if positions.rows * shares < baskets.size else none %}
        {% set others = sqlmine.dbt_scratch(run, 'others', sqlmine.other_items(d, baskets, pairs.name, share, few)) %}
        {% do sqlmine.dbt_fill(run, bitmaps, sqlmine.pair_bitmaps(
            d, baskets, positions.name, others.name, pairs.name, share, positions.rows
        )) %}
        {% do sqlmine.dbt_discard(run, [others, positions]) %}
    {% endfor %}
    {% do return(bitmaps) %}
{% endmacro %}
