{# Statements and work tables. A work table is a dict of its `name` and number of `rows`. #}


{# What the stages of one build share. The dialect `d` is the `default__` macros, overlaid with
   those of the adapter. An adapter's file in dialects/dbt/ has:
     dbt_work_table(name), dbt_create(table)   a work table's full name, and how to make it
     dbt_write(table, statement)               runs it, and gives the number of rows written
     dbt_drop(tables), dbt_describe(table)     statements
     dbt_tune(run), dbt_restore(run)           set the planner for sqlmine's statements, and back
     dbt_side_by_side(run, is_on)              sets it for a UNION ALL of batches, and back
     dbt_counting_pairs(run, keys, rows)       sets it for pairs, and says if they need no batches
     dbt_counted_pairs(run)                    undoes that #}
{% macro dbt_start_run(options) %}
    {% if (adapter.type() ~ '__dbt_write') not in sqlmine %}
        {% do sqlmine.dbt_fail('The package does not run on dbt-' ~ adapter.type() ~ '. Use `sqlmine run` between two builds.') %}
    {% endif %}
    {% set fragments = {} %}
    {% for prefix in ['default__', adapter.type() ~ '__'] %}
        {% for name in sqlmine if name.startswith(prefix) %}
            {% do fragments.update({name[prefix | length:]: sqlmine[name]}) %}
        {% endfor %}
    {% endfor %}
    {% do return({
        'd': namespace(fragments),
        'options': options,
        'id': local_md5(invocation_id ~ model.unique_id)[:12],
        'tables_made': 0,
        'work_tables': [],
        'settings_before': {},
    }) %}
{% endmacro %}


{% macro dbt_execute(statement) %}
    {% do adapter.execute(statement, auto_begin=true) %}
{% endmacro %}


{% macro dbt_rows(select) %}
    {% do return(adapter.execute(select, auto_begin=true, fetch=true)[1].rows) %}
{% endmacro %}


{# The rows of a SELECT of whole numbers, as dicts by column name. dbt gives them as decimals. #}
{% macro dbt_numbers(select) %}
    {% set found = [] %}
    {% for row in sqlmine.dbt_rows(select) %}
        {% do found.append(dict(zip(row.keys(), row | map('int')))) %}
    {% endfor %}
    {% do return(found) %}
{% endmacro %}


{# A work table with the rows of one SELECT, or of several in turn. It takes no further SELECT
   once it has more than `most` rows. #}
{% macro dbt_scratch(run, label, selects, most=none) %}
    {% set table = sqlmine.dbt_new_table(run, label) %}
    {% for select in ([selects] if selects is string else selects) %}
        {% if most is none or table.rows <= most %}
            {% do sqlmine.dbt_fill(run, table, select) %}
        {% endif %}
    {% endfor %}
    {% do return(table) %}
{% endmacro %}


{# A work table that its first `dbt_fill` will make. #}
{% macro dbt_new_table(run, label) %}
    {% do run.update(tables_made=run.tables_made + 1) %}
    {% set name = ['sqlmine', run.id, run.tables_made, label] | join('_') %}
    {% do return({'name': run.d.dbt_work_table(name), 'rows': 0}) %}
{% endmacro %}


{% macro dbt_fill(run, table, select) %}
    {% if table.name in (run.work_tables | map(attribute='name')) %}
        {% set start = 'INSERT INTO ' ~ table.name %}
    {% else %}
        {% set start = run.d.dbt_create(table.name) ~ ' AS' %}
        {% do run.work_tables.append(table) %}
    {% endif %}
    {% do table.update(rows=table.rows + run.d.dbt_write(table.name, start ~ '\n' ~ select)) %}
{% endmacro %}


{% macro dbt_discard(run, tables) %}
    {% for table in tables %}
        {% do run.work_tables.remove(table) %}
    {% endfor %}
    {% do sqlmine.dbt_execute(run.d.dbt_drop(tables | map(attribute='name') | list)) %}
{% endmacro %}


{# The columns of a relation or subquery: dicts of `name`, `type` and `kind` (text, array or other). #}
{% macro dbt_columns(run, relation) %}
    {% set empty = sqlmine.dbt_scratch(run, 'columns', sqlmine.no_rows(relation ~ ' AS described')) %}
    {% set columns = [] %}
    {% for name, type, kind in sqlmine.dbt_rows(run.d.dbt_describe(empty.name)) %}
        {% do columns.append({'name': name, 'type': type, 'kind': kind}) %}
    {% endfor %}
    {% do return(columns) %}
{% endmacro %}


{% macro dbt_quoted(name) %}"{{ name | replace('"', '""') }}"{% endmacro %}

{% macro dbt_literal(text) %}'{{ text | replace("'", "''") }}'{% endmacro %}


{# Ends the build. dbt rolls the transaction back. #}
{% macro dbt_fail(message) %}
    {% do exceptions.raise_database_error('sqlmine: ' ~ message, model) %}
{% endmacro %}


{# Ends the build with what a macro of search/limits.sql yields, if anything, in dbt's spelling. #}
{% macro dbt_refuse(reason) %}
    {% set words = [] %}
    {% for word in reason.split() %}
        {% do words.append(word[2:] | replace('-', '_') if word.startswith('--') else word) %}
    {% endfor %}
    {% if words %}{% do sqlmine.dbt_fail(words | join(' ')) %}{% endif %}
{% endmacro %}
