"""A result of sequences: its summary, its readers, and its life beside other results."""

import csv
import io
import random
from pathlib import Path

import duckdb
import pytest

import sqlmine
from sqlmine import InputError
from tests import sequence_oracle as oracle
from tests.test_sequences import find, histories_of, put

FLAGS = ("--customer", "who", "--time", "moment", "--item", "what")


def visits(*, shuffled, place):
    """Best sellers at every turn, and for one customer in eight a path among them."""
    draw, histories = random.Random(7), []
    pages = [f"page {number}" for number in range(25)] + ["plans", "trial", "upgrade"]
    weights = [1 / rank for rank in range(1, len(pages) + 1)]
    for customer in range(800):
        path = draw.choices(pages, weights, k=draw.randint(3, 8))
        if customer % 8 == 0:
            places = sorted(draw.sample(range(len(path) + 3), 3)) if place == "among" else [99] * 3
            for at, page in zip(places, ["plans", "trial", "upgrade"], strict=True):
                path.insert(at, page)
        if shuffled:
            draw.shuffle(path)
        histories.append({moment: [page] for moment, page in enumerate(path)})
    return histories


@pytest.mark.parametrize("place", ["among", "after"])
def test_a_planted_path_leads_the_summary(duckdb_db, cli, place):
    put(duckdb_db, visits(shuffled=False, place=place))
    shown = cli("sequences", "events", *FLAGS, "--db", duckdb_db.target).out
    assert " 1. plans → trial → upgrade\n" in shown
    assert "page 0 → page 0" not in shown


def test_the_path_is_gone_when_steps_are_shuffled(duckdb_db, cli):
    put(duckdb_db, visits(shuffled=True, place="among"))
    shown = cli("sequences", "events", *FLAGS, "--db", duckdb_db.target).out
    assert "No order stands out" in shown and "→" not in shown


def test_each_segment_has_its_own_paths(db):
    put(db, histories_of(",".join(["a b c"] * 40 + ["x y"] * 30)))
    shown = find(db, by="who < 40")._repr_html_()
    assert shown.count("<li") == 2
    assert shown.index("[true] a → b → c") < shown.index("[false] x → y")


def test_recommend_takes_steps_in_order(db):
    result = find(db, histories_of("a b c, a b c, b a d, b a d, b a d, ab e, ab e"), min_count=2)

    def next_after(*steps):
        return [(row.item, row.sequence, row.score) for row in result.recommend(has=steps, limit=1)]

    assert next_after("a", "b") == [("c", "a → b → c", 1)]
    assert next_after("b", "a") == [("d", "b → a → d", 1)]
    assert next_after(["a", "b"]) == next_after("b, a") == [("e", "a, b → e", 1)]
    assert next_after("e") == []
    assert result.recommend(has=["z"]).unknown == ["z"]


def test_what_has_followed_already_is_not_recommended_again(duckdb_db):
    result = find(duckdb_db, histories_of("a b c, a b c, a b"), min_count=2)
    assert [row.item for row in result.recommend(has=["a"])] == ["b", "c"]
    assert [row.item for row in result.recommend(has=["a", "b"])] == ["c"]


def test_the_command_reads_a_file_and_exports_a_stored_result(cli):
    Path("log.csv").write_text(
        "who,moment,what\n1,2024-01-01,a;b\n1,2024-01-03,c\n2,2024-01-02,b;a\n2,2024-01-04,c\n"
    )
    mined = cli("sequences", "log.csv", *FLAGS[:4], "--items", "what", "--split", ";")
    assert "7 sequences from 2 customers" in mined.out
    listed = cli("sequences", "log", "--with", "a", "--where", "confidence = 1", "--format", "csv")
    rows = csv.DictReader(io.StringIO(listed.out))
    assert [row["sequence"] for row in rows] == ["a → c", "a, b → c"]
    for ending in ("json", "parquet", "xlsx"):
        assert cli("sequences", "log", "-o", f"out.{ending}").status == 0
        assert Path(f"out.{ending}").stat().st_size
    assert "a, b → c" in cli("sequences", "log").out
    assert cli("list").out.split()[-2:] == ["2", "7"]
    assert "give --customer, --time and --item" in cli("sequences", "log.csv").err


@pytest.mark.parametrize(
    "command",
    [
        "rules",
        "itemsets",
        "findings",
        "related",
        "report -o page.html",
        "baskets --rule 1",
        "evaluate events",
        "recommend events",
    ],
)
def test_the_readers_of_rules_refuse_it_by_name(duckdb_db, cli, command):
    find(duckdb_db, histories_of("a b, a b"), name="paths", max_size=1)
    reader, *more = command.split()
    outcome = cli(reader, "paths", *more, "--db", duckdb_db.target)
    assert outcome.status == 2 and '"paths" holds sequences' in outcome.err


def test_neither_kind_of_result_replaces_the_other(db):
    find(db, histories_of("a b, a b"))
    as_baskets = {"basket": "who", "item": "what"}
    with pytest.raises(InputError, match="holds sequences, which this run would replace"):
        sqlmine.mine(db.target, "events", **as_baskets)
    sqlmine.drop(db.target, "events")
    assert db.tables() == {"events"}
    rules = sqlmine.mine(db.target, "events", **as_baskets)
    with pytest.raises(InputError, match="holds rules, which this run would replace"):
        find(db)
    with pytest.raises(InputError, match="holds rules, not sequences"):
        rules.sequences.rows()


def test_a_project_builds_it_and_a_refresh_mines_it_again(duckdb_db, tmp_path):
    file = tmp_path / "sqlmine.yml"
    file.write_text(
        "models:\n- {name: paths, source: events, customer: who, time: moment, item: what,"
        " min_count: 2, max_gap: 1, no_repeats: true}\n"
    )
    for text, run in [
        ("a b a, a b a", lambda: sqlmine.run_project(file, db=duckdb_db.target)["paths"]),
        ("a b c, a b c", lambda: sqlmine.run_project(file, db=duckdb_db.target)["paths"]),
        ("c b a c, c b a c", lambda: sqlmine.refresh(duckdb_db.target, "paths")),
    ]:
        put(duckdb_db, histories := histories_of(text))
        assert oracle.stored(run()) == oracle.sequences(histories, 2, 1, no_repeats=True)
    assert len(sqlmine.open(duckdb_db.target, "paths").runs) == 3


def test_sequences_survive_export_and_import_and_a_copy_is_no_result(duckdb_db, tmp_path):
    events = [(who, moment, what) for who in (1, 2) for moment, what in enumerate("ab")]
    duckdb_db.create("visits", "who INTEGER, moment INTEGER, what TEXT", events)
    options = {"customer": "who", "time": "moment", "item": "what", "label": "what"}
    found = sqlmine.sequences(duckdb_db.target, "visits", **options).sequences.rows()
    for table in duckdb_db.tables() - {"visits"}:
        duckdb_db.execute(f"CREATE TABLE {table.replace('visits', 'copy')} AS FROM {table}")
    copies = {table for table in duckdb_db.tables() if table.startswith("copy")}
    duckdb_db.execute(f"EXPORT DATABASE '{tmp_path}/dump'")
    with duckdb.connect() as imported:
        imported.execute(f"IMPORT DATABASE '{tmp_path}/dump'")
        (result,) = sqlmine.list_results(imported)
        assert result.name == "visits" and result.sequences.rows() == found != []
        with pytest.raises(InputError, match="no part of a result"):
            sqlmine.sequences(imported, "visits", name="copy", **options)
        imported.execute("INSERT INTO visits VALUES (3, 0, 'a')")
        assert sqlmine.refresh(imported, "visits").run.baskets == 3
        sqlmine.drop(imported, "visits")
        assert {name for (name,) in imported.execute("SHOW TABLES").fetchall()} == {
            "visits",
            *copies,
        }
