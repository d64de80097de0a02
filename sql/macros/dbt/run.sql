{# Statements and work tables. A work table is a dict of its `name` and number of `rows`. #}


{# What the stages of one build share. The dialect `d` is the `default__` macros, overlaid with
   those of the adapter. An adapter's file in dialects/dbt/ has:
     dbt_begin(), dbt_lock_source(source)    see to it that the source is read whole
     dbt_refill(table, select, columns, changed, extra, renews_indexes)
                                             replaces the rows and the `changed` columns, drops the
                                             `extra` ones, and maybe the indexes that dbt made
     dbt_keep_private(table)                 takes a new table from all but its owner
     dbt_make(name, select)                  makes a work table, and gives it
     dbt_drop(tables), dbt_describe(table)   statements
     dbt_find_table(relation)                a SELECT with a row if there is such a table
     dbt_set(settings)                       changes the connection, and gives the earlier values
     dbt_mining_settings()                   those for sqlmine's own statements
     dbt_pair_settings(slots)                those to count pairs, in an array if it has `slots` #}
{% macro dbt_start_run(options) %}
    {% do return({
        'd': sqlmine.dbt_dialect(),
        'options': options,
        'id': local_md5(invocation_id ~ model.unique_id)[:12],
        'tables_made': 0,
        'work_tables': [],
    }) %}
{% endmacro %}


{% macro dbt_dialect() %}
    {% if (adapter.type() ~ '__dbt_make') not in sqlmine %}
        {% do sqlmine.dbt_fail('The package does not run on dbt-' ~ adapter.type() ~ '. Use `sqlmine run` between two builds.') %}
    {% endif %}
    {% set fragments = {} %}
    {% for prefix in ['default__', adapter.type() ~ '__'] %}
        {% for name in sqlmine if name.startswith(prefix) %}
            {% do fragments.update({name[prefix | length:]: sqlmine[name]}) %}
        {% endfor %}
    {% endfor %}
    {% do return(namespace(fragments)) %}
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


{# A work table with the rows of a SELECT. #}
{% macro dbt_scratch(run, label, select) %}
    {% do run.update(tables_made=run.tables_made + 1) %}
    {% set table = run.d.dbt_make(['sqlmine', run.id, run.tables_made, label] | join('_'), select) %}
    {% do run.work_tables.append(table.name) %}
    {% do return(table) %}
{% endmacro %}


{% macro dbt_discard(run, names) %}
    {% do sqlmine.dbt_execute(run.d.dbt_drop(names)) %}
    {% do run.update(work_tables=run.work_tables | reject('in', names) | list) %}
{% endmacro %}


{# The columns of a relation or subquery: dicts of `name`, `type` and `kind` (text, integer, number, array or other). #}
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
