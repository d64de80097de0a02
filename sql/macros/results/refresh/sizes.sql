{# One row per code and band, as in size_profile, for the baskets that the ledger's `entries` leave.
   A basket that went has a negative weight, which cancels its first entry. `codes` is from codes_of_ids. #}
{% macro ledger_profile(d, lines, entries, segments, codes) %}
{% set size %}({{ d.length('item_ids') }} - CASE WHEN {{ d.holds('item_ids', 0) }} THEN 1 ELSE 0 END){% endset %}
{% set baskets %}
(
    SELECT
        {{ 'segments.segment_id' if lines.segmented else '0' }} AS segment_id,
        sign * weight AS weight,
        {{ size }} AS size,
        {{ sqlmine.size_band(d, size) | indent(8) }} AS band,
        item_ids AS codes
    FROM ({{ entries }}) AS entries
    {% if lines.segmented %}
    JOIN {{ d.lookup(segments) }} AS segments ON {{ d.same('segments.segment', 'entries.segment') }}
    {% endif %}
)
{%- endset %}
SELECT profile.segment_id, coalesce(codes.code, 0) AS code, band, baskets, lines
FROM ({{ sqlmine.size_profile(d, baskets, lines.segmented, true) }}) AS profile
LEFT JOIN {{ d.lookup(codes) }} AS codes ON codes.item_id = profile.code
WHERE baskets > 0 AND (profile.code = 0 OR codes.code IS NOT NULL)
{% endmacro %}
