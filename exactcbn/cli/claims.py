"""Commands about claims: check, counterexample, replay, explain."""

import re
from pathlib import Path
from typing import Annotated, Any

import exactcbn
from exactcbn import files
from exactcbn.cli.frame import (
    AsJson,
    Context,
    Entry,
    Seed,
    Timeout,
    argument,
    command,
    emit,
    option,
    pairs,
    progress_bar,
)
from exactcbn.errors import InputError, notices

Output = Annotated[str | None, option("-o", "--output", metavar="FILE", text="The file to write.")]


@command("check", "check error-bound.toml --needed", "check mixture.toml --drop positive --save witnesses")
def check(
    options: Any,
    paths: Annotated[
        list[str] | None, argument("[PATH]...", "Derivations or folders; by default the bundled proof.")
    ] = None,
    drop: Annotated[
        list[str] | None, option("--drop", metavar="NAME", text="Leave out an assumption; repeatable.")
    ] = None,
    needed: Annotated[bool, option("--needed", text="Find which assumptions each proved step needs.")] = False,
    timeout: Timeout = 10,
    save: Annotated[
        str | None, option("--save", metavar="FOLDER", text="Save each refuted step's model and certificate.")
    ] = None,
    as_json: AsJson = False,
) -> bool:
    """Give each step of a derivation a verdict, with a witness where it fails."""
    from exactcbn.render import derivations

    with progress_bar() as progress:
        report = exactcbn.check(
            *paths or (), drop=drop or (), needed=needed, timeout=timeout, progress=progress, **options
        )
    saved = {} if save is None else {"files": _saved(report, Path(save))}
    emit(as_json, lambda: report.to_json() | saved, lambda: derivations.brief(report))
    return report.ok


def _saved(report: "exactcbn.Report", folder: Path) -> list[str]:
    files.make_folder(folder)
    written = []
    for number, step in enumerate(report.steps, 1):
        # A step's name is the user's text, so only its letters and digits go into a path.
        stem = "-".join([str(number), *re.findall(r"[^\W_]+", step.name)])[:60]
        try:
            made: list[Any] = (
                [exactcbn.witness_model(step), exactcbn.certify(step)] if step.verdict == "refuted" else []
            )
        except InputError as error:
            notices.warning("not saved: %s", error)
            continue
        for thing, extension in zip(made, (".toml", ".json")):
            written.append(str(thing.save(folder / (stem + extension))))
            notices.warning("wrote %s", written[-1])
    return written


@command("counterexample", "counterexample determinism --model umbrella.toml --delta 1/10 -o case.json")
def counterexample(
    options: Any,
    name: Annotated[str | None, argument("[NAME]", "The assumption; without it, they are listed.")] = None,
    model: Annotated[str | None, option("--model", metavar="MODEL", text="Search in this model.")] = None,
    delta: Annotated[
        str | None, option("--delta", metavar="δ", text="The oracle's regret; by default a few are tried.")
    ] = None,
    seed: Seed = 0,
    output: Output = None,
    as_json: AsJson = False,
) -> bool:
    """Show what goes wrong without an assumption, with a certificate."""
    from exactcbn.counterexamples.catalogue import CATALOGUE
    from exactcbn.render import certificates, document

    if name is None:
        rows = [[key, assumption.shows] for key, assumption in CATALOGUE.items()]
        listing = {"counterexamples": [{"name": key, "shows": shows} for key, shows in rows]}
        emit(as_json, lambda: listing, lambda: document.Document("", [document.table(["name", "what it shows"], rows)]))
        return True
    if model is None and any(options.values()):
        raise InputError("--guess, --at and the like change a model, so they need --model")
    try:
        found = exactcbn.counterexample(
            name, model=None if model is None else exactcbn.load(model, **options), delta=delta, seed=seed
        )
    except exactcbn.NotFound as error:
        missing = {"found": False, "exhaustive": error.exhaustive, "reason": str(error)}
        extent = "exhaustive, so there is none" if error.exhaustive else "not exhaustive"
        emit(as_json, lambda: missing, lambda: f"Nothing found: {missing['reason']}. The search was {extent}.")
        return False
    if output is not None:
        found.save(output)
        notices.warning("wrote %s", output)
    emit(as_json, found.to_json, lambda: certificates.story(found))
    return True


@command("replay case.json", "replay --checker checker.py")
def replay(
    path: Annotated[str | None, argument("FILE", "A certificate.")] = None,
    checker: Annotated[
        str | None, option("--checker", metavar="FILE", text="Write the stand-alone checker here.")
    ] = None,
    as_json: AsJson = False,
) -> bool:
    """Recompute every claim of a certificate."""
    if checker is not None:
        from exactcbn.api.loading import bundled

        files.write(checker, bundled("counterexamples/checker.py").read_bytes())
        if path is None:
            emit(as_json, lambda: {"files": [checker]}, lambda: f"wrote {checker}")
            return True
    if path is None:
        raise InputError("name the certificate to replay")
    result = exactcbn.replay(path)
    emit(as_json, result.to_json, lambda: "valid" if result else f"invalid; this claim fails: {result.failed!r}")
    return result.valid


@command("explain umbrella.toml --sigma 'do()' --sigma-prime 'do(Rain=no)' --delta 1/10 -o example.tex")
def explain(
    options: Any,
    path: Annotated[
        str | None, argument("[FILE]", "A model, derivation, folder or certificate; by default the proof.")
    ] = None,
    sigma: Annotated[str | None, option("--sigma", metavar="σ", text="The intervention at q = 1.")] = None,
    sigma_prime: Annotated[str | None, option("--sigma-prime", metavar="σ′", text="The intervention at q = 0.")] = None,
    context: Context = None,
    entry: Entry = None,
    delta: Annotated[str | None, option("--delta", metavar="δ", text="Add the error bound for this regret.")] = None,
    output: Annotated[
        list[str] | None,
        option("-o", "--output", metavar="FILE", text=".tex, .md, .txt, .svg, .png or .pdf; repeatable."),
    ] = None,
    fragment: Annotated[bool, option("--fragment", text="Write LaTeX to \\input, and not a whole document.")] = False,
    timeout: Timeout = 10,
    as_json: AsJson = False,
) -> None:
    """Write a worked example, a derivation or a counterexample for a paper."""
    from exactcbn.api.loading import bundled
    from exactcbn.render.explaining import require_form

    targets = {target: fragment and files.extension(target) == ".tex" for target in output or ()}
    if fragment and not any(targets.values()):
        raise InputError("--fragment needs -o with a .tex file")
    for target, part in targets.items():
        require_form(target, part)
        files.require_writable(target)
    subject, seen = bundled("proofs") if path is None else path, pairs(context, "--context")
    made = exactcbn.explain(
        subject,
        sigma=sigma,
        sigma_prime=sigma_prime,
        context=seen,
        entry=entry,
        delta=delta,
        timeout=timeout,
        **options,
    )
    for target, part in targets.items():
        made.save(target, fragment=part)
    data = {"files": list(targets)}
    emit(
        as_json,
        lambda: data if targets else data | {"text": str(made)},
        lambda: f"wrote {', '.join(targets)}" if targets else made._document,
    )
