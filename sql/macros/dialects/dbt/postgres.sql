{# What a dbt build needs of Postgres: see dbt/run.sql. sqlmine/engines/postgres/ explains the
   settings. They are local, so a failed transaction takes them with it. #}

{# A table that is truncated and reloaded looks empty to an older snapshot. So each statement must
   take a snapshot of its own, and the source must be locked before the statement that reads it. #}
{% macro postgres__dbt_begin() %}
    {% if sqlmine.dbt_rows("SELECT current_setting('transaction_isolation')")[0][0] != 'read committed' %}
        {% do sqlmine.dbt_execute('COMMIT; BEGIN ISOLATION LEVEL READ COMMITTED') %}
    {% endif %}
{% endmacro %}

{# Planning locks every table and partition that will be read, also behind views. #}
{% macro postgres__dbt_lock_source(source) %}
    {% do sqlmine.dbt_execute('EXPLAIN ' ~ sqlmine.all_rows(source ~ ' AS source')) %}
{% endmacro %}

{% macro postgres__dbt_refill(table, select, columns, changed, extra, renews_indexes) %}
    {% set oid = 'CAST(' ~ sqlmine.dbt_literal(table | string) ~ ' AS regclass)' %}
    {# Readers go on, but another build waits. Its DELETE would miss the rows that this one adds. #}
    {% do sqlmine.dbt_execute('LOCK TABLE ' ~ table ~ ' IN SHARE ROW EXCLUSIVE MODE') %}
    {% set traits %}
    SELECT
        relforcerowsecurity,
        relreplident = 'd'
            AND NOT EXISTS (SELECT FROM pg_index WHERE indrelid = pg_class.oid AND indisprimary)
            AND pg_class.oid IN (SELECT to_regclass(format('%I.%I', schemaname, tablename)) FROM pg_publication_tables
                WHERE schemaname = {{ sqlmine.dbt_literal(table.schema) }})
    FROM pg_class
    WHERE oid = {{ oid }}
    {% endset %}
    {% set forces_policies, lacks_identity = sqlmine.dbt_rows(traits)[0] %}
    {% set alter = 'ALTER TABLE ' ~ table %}
    {% set statements %}
    {# Forced policies would hide old rows from the DELETE, and a publication refuses one without an identity. #}
    {% if forces_policies %}{{ alter }} NO FORCE ROW LEVEL SECURITY;{% endif %}
    {% if lacks_identity %}{{ alter }} REPLICA IDENTITY FULL;{% endif %}
    DELETE FROM {{ table }};
    {% if renews_indexes %}{{ sqlmine.postgres__dbt_drop_dependents(oid, changed or extra) }}{% endif %}
    {% for column in changed %}
    {% set type = column.type ~ (' COLLATE "C"' if column.type in ['text', 'text[]'] else '') %}
    {{ alter }} ADD COLUMN IF NOT EXISTS {{ column.name }} {{ type }};
    {{ alter }} ALTER COLUMN {{ column.name }} TYPE {{ type }} USING NULL;
    {% endfor %}
    {% for name in extra %}{{ alter }} DROP COLUMN {{ sqlmine.dbt_quoted(name) }};{% endfor %}
    {% endset %}
    {% do sqlmine.dbt_execute(statements) %}
    {% if changed or extra %}{% do adapter.cache_dropped(table) %}{% endif %}
    {% do sqlmine.dbt_insert(table, select, columns) %}
    {% if forces_policies %}{% do sqlmine.dbt_execute(alter ~ ' FORCE ROW LEVEL SECURITY') %}{% endif %}
{% endmacro %}

{# Statements that drop the indexes that dbt made on a table, and `with_views` the views on it. #}
{% macro postgres__dbt_drop_dependents(oid, with_views) %}
    {% set select %}
    SELECT CASE relkind WHEN 'v' THEN 'VIEW' WHEN 'm' THEN 'MATERIALIZED VIEW' ELSE 'INDEX' END, CAST(CAST(oid AS regclass) AS TEXT)
    FROM pg_class
    WHERE oid IN (SELECT indexrelid FROM pg_index WHERE indrelid = {{ oid }}) AND relname ~ {{ sqlmine.dbt_index_names() }}
    {% if with_views %}
       OR relkind IN ('v', 'm') AND oid IN (
        SELECT ev_class FROM pg_rewrite JOIN pg_depend ON objid = pg_rewrite.oid
        WHERE classid = CAST('pg_rewrite' AS regclass) AND refobjid = {{ oid }}
    )
    {% endif %}
    {% endset %}
    {% for kind, name in sqlmine.dbt_rows(select) %}DROP {{ kind }} IF EXISTS {{ name }} CASCADE;{% endfor %}
{% endmacro %}

{% macro postgres__dbt_find_table(relation) %}SELECT 1 WHERE to_regclass({{ sqlmine.dbt_literal(relation | string) }}) IS NOT NULL{% endmacro %}

{% macro postgres__dbt_keep_private(table) %}
    {% set readers %}
    SELECT DISTINCT CASE grantee WHEN 0 THEN 'public' ELSE pg_get_userbyid(grantee) END
    FROM pg_class, aclexplode(relacl)
    WHERE oid = CAST({{ sqlmine.dbt_literal(table | string) }} AS regclass) AND grantee <> relowner
    {% endset %}
    {% for row in sqlmine.dbt_rows(readers) %}
        {% do sqlmine.dbt_execute('REVOKE ALL ON ' ~ table ~ ' FROM ' ~ sqlmine.dbt_quoted(row[0])) %}
    {% endfor %}
{% endmacro %}

{% macro postgres__dbt_make(name, select) %}
    {% set table = this.without_identifier() ~ '.' ~ name %}
    {% set response = adapter.execute('CREATE UNLOGGED TABLE ' ~ table ~ ' AS\n' ~ select, auto_begin=true)[0] %}
    {% do sqlmine.dbt_execute('ANALYZE ' ~ table) %}
    {% do return({'name': table, 'rows': response.rows_affected}) %}
{% endmacro %}

{% macro postgres__dbt_drop(tables) %}TRUNCATE {{ tables | join(', ') }}; DROP TABLE {{ tables | join(', ') }}{% endmacro %}

{% macro postgres__dbt_describe(table) %}
SELECT
    CAST(attname AS TEXT),
    format_type(atttypid, atttypmod),
    CASE
        WHEN typcategory = 'S' OR typname = 'char' THEN 'text'
        WHEN typcategory = 'A' THEN 'array'
        WHEN typname IN ('int2', 'int4', 'int8') THEN 'integer'
        WHEN typname IN ('numeric', 'float4', 'float8') THEN 'number'
        ELSE 'other'
    END
FROM pg_attribute
JOIN pg_type ON pg_type.oid = atttypid
WHERE attrelid = CAST({{ sqlmine.dbt_literal(table) }} AS regclass) AND attnum > 0
ORDER BY attnum
{% endmacro %}

{% macro postgres__dbt_mining_settings() %}
    {% do return({
        'jit': 'off', 'work_mem': '250000kB', 'join_collapse_limit': 1,
        'enable_nestloop': 'off', 'enable_mergejoin': 'off', 'enable_sort': 'off',
        'parallel_tuple_cost': 0.005, 'default_statistics_target': 5,
    }) %}
{% endmacro %}

{# Each batch of pairs gets a worker of its own if no table is large enough for a parallel scan. #}
{% macro postgres__dbt_pair_settings(slots) %}{% do return({'min_parallel_table_scan_size': 715827882}) %}{% endmacro %}

{% macro postgres__dbt_set(settings) %}
    {% set select %}
    SELECT
        {% for name, value in settings.items() %}
        current_setting('{{ name }}'), set_config('{{ name }}', {{ sqlmine.dbt_literal(value) }}, true)
        {{- ',' if not loop.last }}
        {% endfor %}
    {% endset %}
    {% do return(dict(zip(settings, sqlmine.dbt_rows(select)[0][::2]))) %}
{% endmacro %}
