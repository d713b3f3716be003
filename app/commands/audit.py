"""`warplens audit`: is this measure right for my data?"""

import json
from typing import Annotated, Any

import typer

import warplens as wl
from warplens.app import terminal
from warplens.app.flags import AsJson, File, Flags, measure_flags, reading_flags, with_flags
from warplens.app.inputs import collection_measure, load_one

_FIELD = "A field such as speaker, source, return or id:2 (the id’s second part), or none."


def _twin_option(text: str) -> Any:
    return typer.Option(
        help=text, rich_help_panel="Twins (each implies --twins)", show_default=False
    )


_MEASURE_FLAGS = [flag for flag in measure_flags() if flag.name != "model"]  # Here it repeats.


@with_flags(settings=_MEASURE_FLAGS, reading=reading_flags(pair=False))
def audit(
    file: File,
    measures: Annotated[
        str | None,
        typer.Option(
            help="Names with commas between them: any measure, recommended or cosine_dtw."
        ),
    ] = None,
    model: Annotated[
        list[str] | None,
        typer.Option(help="A file from `warplens train` to audit too; repeatable."),
    ] = None,
    labels: Annotated[str, typer.Option(help=f"What to retrieve by. {_FIELD}")] = "auto",
    groups: Annotated[
        str, typer.Option(help="A query’s own is left out. A field, or none.")
    ] = "auto",
    scores: Annotated[
        str, typer.Option(help="What distance should follow. A field, or none.")
    ] = "auto",
    sample: Annotated[
        int | None, typer.Option(help="How many to audit. Default: up to 500.")
    ] = None,
    seed: int = 0,
    twins: Annotated[
        bool, typer.Option("--twins", help="Also rank odd against even halves.")
    ] = False,
    queries: Annotated[int | None, _twin_option("How many halves look for their twin.")] = None,
    database: Annotated[
        list[int] | None, _twin_option("A size of the database; repeatable.")
    ] = None,
    rate: Annotated[
        list[float] | None, _twin_option("Of dropping and distorting; repeatable.")
    ] = None,
    noise: Annotated[float | None, _twin_option("Of distortion: metres for GPS.")] = None,
    least_steps: Annotated[int | None, _twin_option("Leave out shorter trajectories.")] = None,
    as_json: AsJson = False,
    *,
    settings: Flags,
    reading: Flags,
) -> None:
    """Test measures on a collection, beside naive baselines. Measure flags add one of your own."""
    from warplens.analysis.audit.lineup import beside_own, named, usual_names
    from warplens.app.audit_terminal import print_audit

    runs = load_one(file, reading)
    terminal.note(f"{file}: {' '.join(runs.reading)}")
    names = usual_names(list(runs)) if measures is None else measures.replace(",", " ").split()
    own = [collection_measure(settings, runs)] if settings else []
    others = [
        *(named(name, runs[0]) for name in names),
        *(wl.open_model(path) for path in model or ()),
    ]
    options: Flags = {
        "queries": queries,
        "sizes": database,
        "noise": noise,
        "least_steps": least_steps,
    }
    options |= {"downsampling": rate, "distortion": rate}
    given = {name: value for name, value in options.items() if value is not None}
    with terminal.progress():
        found = wl.audit(
            runs,
            beside_own(own, others, runs[0]),
            labels=labels,
            groups=groups,
            scores=scores,
            twins=given or twins,
            sample=sample,
            seed=seed,
        )
    if as_json:
        print(json.dumps(found.to_dict(), indent=2))
    else:
        print_audit(found)
