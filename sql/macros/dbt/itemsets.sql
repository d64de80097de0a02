{# From a model's basket lines to the SELECT of its itemsets, and those of its companions. #}
{% macro dbt_itemsets(run, source) %}
    {% set d, options = run.d, run.options %}
    {% do options.update(max_candidates=2 * [options.max_itemsets, 10000000] | max) %}
    {% if not (options.min_support or options.min_count or options.top) %}
        {% do options.update(top=1000) %}
    {% endif %}

    {% set lines = sqlmine.dbt_read_lines(run, source) %}
    {% do run.update(settings_before=d.dbt_set(d.dbt_mining_settings())) %}
    {% set found = sqlmine.dbt_find(run, lines) %}
    {% set segments = found.segments %}
    {% if segments.left_out %}
        {% do log('sqlmine: rows of ' ~ model.name ~ ' left out for a NULL basket key: ' ~ segments.left_out, info=true) %}
    {% endif %}

    {% set decoded = sqlmine.dbt_scratch(run, 'decoded', sqlmine.decoded_itemsets(
        d, found.itemsets.name, found.coded.name, 'item', lines.item.type if lines.item.kind == 'number' else none
    )) %}
    {% if decoded.rows != found.itemsets.rows %}
        {% do sqlmine.dbt_fail('Two itemsets got the same 64-bit key, which is very rare. Change the threshold slightly.') %}
    {% endif %}
    {% set related = sqlmine.dbt_related(run, found) %}
    {% do return({
        'main': sqlmine.itemsets_table(d, decoded.name, segments.name, lines.segmented, totals=found.totals, columns=['value'] if found.totals else []),
        'state': sqlmine.dbt_state(found, decoded.name),
        'sizes': sqlmine.all_rows(found.profile),
        'labels': found.labels,
        'related': sqlmine.dbt_with_pooled(run, lines, found, related) if options.fall_back else related,
    }) %}
{% endmacro %}


{# What is `found` in the lines: the work tables of the itemsets and of all that describes them. #}
{% macro dbt_find(run, lines) %}
    {% set d, options = run.d, run.options %}
    {% set segments = sqlmine.dbt_segments(run, lines.segmented, sqlmine.segments(
        d, sqlmine.segment_totals(d, lines), lines.segmented,
        [options.min_count or (5 if lines.segmented else 1), 2 if options.top else 1] | max,
        options.min_support or {'numerator': 0, 'denominator': 1}
    )) %}
    {% set item_lines = sqlmine.dbt_scratch(run, 'item_lines', sqlmine.item_lines(d, lines, segments.name)) %}
    {% set roles = sqlmine.dbt_roles(run, lines, item_lines) %}

    {% if options.top and options.max_size != 1 %}
        {# The pairs of the commonest items are cheap, and prove a count that `top` will reach. #}
        {% set probe = sqlmine.dbt_encode(run, lines, segments, item_lines, roles, 3 * (options.top ** 0.5) | int + 2) %}
        {% set segments = sqlmine.dbt_raised(run, segments, [sqlmine.dbt_frequent_pairs(run, probe, segments)]) %}
    {% endif %}
    {% set baskets = sqlmine.dbt_encode(run, lines, segments, item_lines, roles) %}
    {% if not (options.top or baskets.anchored) %}{% do sqlmine.dbt_check_baskets(options, baskets, segments.highest_min_count) %}{% endif %}

    {% set found = sqlmine.dbt_search(run, baskets, segments) %}
    {% if found.refusal %}
        {% do sqlmine.dbt_fail(found.refusal) %}
    {% endif %}
    {% if baskets.anchored %}
        {% do found.update(itemsets=sqlmine.dbt_with_subsets(run, baskets, found.itemsets)) %}
    {% endif %}
    {% do found.update(
        coded=baskets.coded, profile=baskets.profile, item_lines=item_lines, item=lines.item,
        method=sqlmine.dbt_method(segments.rows, options.consequent), labels=none
    ) %}
    {% do found.update(totals=sqlmine.dbt_totals(run, lines, found) if options.value else none) %}
    {% if options.label %}
        {% do found.update(labels=sqlmine.all_rows(sqlmine.dbt_scratch(run, 'labels', sqlmine.labels_table(d, lines, ['label'], found.coded.name)).name)) %}
    {% endif %}
    {% do return(found) %}
{% endmacro %}


{# The segments of `select`, as a work table with their totals. #}
{% macro dbt_segments(run, segmented, select) %}
    {% set table = sqlmine.dbt_scratch(run, 'segments', select) %}
    {% do return(dict(table, table=table.name, segmented=segmented, **sqlmine.dbt_numbers(sqlmine.all_segments(table.name))[0])) %}
{% endmacro %}


{# The `baskets` of the items that may be frequent, with their `profile`, or only of the `commonest`
   of them. Identical baskets are merged and weighed if they are dense, and merging halves them. #}
{% macro dbt_encode(run, lines, segments, item_lines, roles, commonest=none) %}
    {% set d = run.d %}
    {% set coded = sqlmine.dbt_scratch(run, 'items', sqlmine.item_codes(d, item_lines.name, segments.name, roles, commonest)) %}
    {% set about = {'coded': coded, 'stride': coded.rows + 1, 'anchored': roles.anchor != 'TRUE'} %}
    {% if commonest %}
        {% set select = sqlmine.encoded_baskets(d, lines, segments.name, coded.name) %}
    {% else %}
        {% set items = sqlmine.dbt_scratch(run, 'items', sqlmine.all_codes(d, item_lines.name, coded.name, sqlmine.adds_to_size(d, roles.excluded, none))) %}
        {% set select = sqlmine.sized_baskets(d, lines, segments.name, items.name, false, 0, 1, []) %}
    {% endif %}
    {% set baskets = sqlmine.dbt_baskets(run, select, false, about) %}
    {% if not commonest %}
        {% set profile = sqlmine.size_profile(d, baskets.table, lines.segmented, false, baskets.size) %}
        {% do about.update(profile=sqlmine.dbt_scratch(run, 'profile', profile).name) %}
        {% do baskets.update(about) %}
    {% endif %}
    {% if baskets.size < 1000 or 4 * baskets.lines * segments.rows < coded.rows * baskets.size %}{% do return(baskets) %}{% endif %}
    {% set merged = sqlmine.dbt_baskets(run, sqlmine.merged_baskets(d, baskets), true, about) %}
    {% do return(merged if 2 * merged.size <= baskets.size else baskets) %}
{% endmacro %}


{% macro dbt_baskets(run, select, weighted, about) %}
    {% set table = sqlmine.dbt_scratch(run, 'baskets', select) %}
    {% set lengths = sqlmine.dbt_numbers(sqlmine.basket_lengths(run.d, table.name, weighted)) %}
    {% do return(dict(about, table=table.name, size=table.rows, weighted=weighted, lengths=lengths, lines=lengths | sum('lines'))) %}
{% endmacro %}


{# The name of a work table of itemset_totals, for `value`. #}
{% macro dbt_totals(run, lines, found) %}
    {% set d, itemsets, segments = run.d, found.itemsets.name, found.segments.name %}
    {% set wanted = {'values': true, 'customers': false, 'itemized': found.method.longest} %}
    {% set baskets = sqlmine.dbt_scratch(run, 'numbered', sqlmine.numbered_baskets(d, lines, segments, [], none, false)).name %}
    {% set members = {'table': sqlmine.dbt_scratch(run, 'members', sqlmine.basket_members(d, lines, segments, found.coded.name, baskets, true, [])).name} %}
    {% set bounds = sqlmine.dbt_rows(sqlmine.basket_bounds(baskets, false))[0] %}
    {% set batch = {'by_customer': false, 'first_rowid': bounds[0], 'last_rowid': bounds[1]} %}
    {% set levels, sums = [none], [] %}
    {% for size in range(1, sqlmine.dbt_rows(sqlmine.occurrence_outlook(itemsets))[0][0] | int + 1) %}
        {% do levels.append(sqlmine.dbt_scratch(run, 'occurrences', sqlmine.occurrences(d, members, batch, itemsets, size, levels[-1], namespace(wanted))).name) %}
        {% do sums.append(sqlmine.occurrence_totals(d, levels[-1], size, namespace(wanted))) %}
    {% endfor %}
    {% set totals = sqlmine.dbt_scratch(run, 'totals', sqlmine.itemset_totals(d, '(' ~ sqlmine.union_all(sums) ~ ') AS sums', namespace(wanted))) %}
    {% do sqlmine.dbt_discard(run, levels[1:] + [members.table]) %}
    {% do return(totals.name) %}
{% endmacro %}


{# One row per itemset, published or not, with all that a rules model needs of it and of the run. #}
{% macro dbt_state(found, decoded) %}
SELECT
    itemsets.*, decoded.items, decoded.in_antecedent, decoded.has_anchor, first_item.in_consequent,
    {{ 'segments.segment, ' if found.segments.segmented else '' }}segments.baskets,
    {% if found.totals %}
    totals.value, {% for place in range(1, found.method.longest + 1) %}totals.value_{{ place }}, {% endfor %}
    {% endif %}
    {{ found.method.segments }} AS all_segments, {{ 1 if found.method.has_target else 0 }} AS has_target
FROM {{ found.itemsets.name }} AS itemsets
JOIN {{ decoded }} AS decoded ON decoded.itemset_key = itemsets.itemset_key
JOIN {{ found.coded.name }} AS first_item ON first_item.code = itemsets.first_code
JOIN {{ found.segments.name }} AS segments ON segments.segment_id = itemsets.segment_id
{% if found.totals %}
JOIN {{ found.totals }} AS totals ON totals.itemset_key = itemsets.itemset_key
{% endif %}
{% endmacro %}
