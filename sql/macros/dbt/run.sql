{# Statements and work tables. A work table is a dict of its `name` and number of `rows`. #}


{# What the stages of one build share. The dialect `d` is the `default__` macros, overlaid with
   those of the adapter. #}
{% macro dbt_start_run(options) %}
    {% if (adapter.type() ~ '__dbt_engine') not in sqlmine %}
        {% do sqlmine.dbt_fail('The package runs on dbt-duckdb and dbt-postgres, not on dbt-'
            ~ adapter.type() ~ '. Use `sqlmine run` between two builds.') %}
    {% endif %}
    {% set fragments = {} %}
    {% for prefix in ['default__', adapter.type() ~ '__'] %}
        {% for name in sqlmine if name.startswith(prefix) %}
            {% do fragments.update({name[prefix | length:]: sqlmine[name]}) %}
        {% endfor %}
    {% endfor %}
    {% do return({
        'd': namespace(fragments),
        'engine': fragments.dbt_engine(),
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


{# The rows of a SELECT of whole numbers, as dicts with those keys. dbt gives them as decimals. #}
{% macro dbt_numbers(select, keys) %}
    {% set found = [] %}
    {% for row in sqlmine.dbt_rows(select) %}
        {% do found.append(dict(zip(keys, row | map('default', 0, true) | map('int')))) %}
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
    {% do return({'name': run.engine.work_prefix ~ name, 'rows': 0}) %}
{% endmacro %}


{% macro dbt_fill(run, table, select) %}
    {% if table.name in (run.work_tables | map(attribute='name')) %}
        {% set start = 'INSERT INTO ' ~ table.name %}
    {% else %}
        {% set start = 'CREATE ' ~ run.engine.work_kind ~ ' TABLE ' ~ table.name ~ ' AS' %}
        {% do run.work_tables.append(table) %}
    {% endif %}
    {% do table.update(rows=table.rows + run.d.dbt_write(run, table.name, start ~ '\n' ~ select)) %}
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


{# How many batches of at most `size` (none for any size) hold `total`. #}
{% macro dbt_batches(total, size) %}
    {% do return([(total + size - 1) // size, 1] | max if size else 1) %}
{% endmacro %}


{% macro dbt_quoted(name) %}"{{ name | replace('"', '""') }}"{% endmacro %}

{% macro dbt_literal(text) %}'{{ text | replace("'", "''") }}'{% endmacro %}


{# Ends the build. dbt rolls the transaction back, and a `run` gets its settings restored. #}
{% macro dbt_fail(message, run=none) %}
    {% if run %}
        {% do run.d.dbt_restore(run) %}
    {% endif %}
    {% do exceptions.raise_database_error('sqlmine: ' ~ message, model) %}
{% endmacro %}
