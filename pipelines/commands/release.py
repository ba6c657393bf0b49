"""Keep a store of dated datasets and promoted models. Each action is safe to repeat, and prints its result as JSON."""

import argparse
import json
import sys
from collections.abc import Callable, Sequence
from contextlib import redirect_stdout
from typing import TYPE_CHECKING, Any

from schemas.errors import needs_extra
from schemas.options import load_settings
from schemas.release import ReleaseSettings
from schemas.training import required_pair

if TYPE_CHECKING:
    from pipelines.release.store import DatasetSeries, ReleaseStore

Result = dict[str, Any]
Action = Callable[["ReleaseStore", argparse.Namespace, ReleaseSettings], Result]


def main(argv: Sequence[str]) -> None:
    options = _parser().parse_args(argv)
    settings = load_settings(ReleaseSettings, options.config, options.set)
    from pipelines.release.store import ReleaseStore

    # Whatever is said to people must stay out of what a scheduler parses.
    with redirect_stdout(sys.stderr):
        result = options.action(ReleaseStore(options.store), options, settings)
    print(json.dumps(result, indent=1))


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="edu-corpus release", description=__doc__)
    actions = parser.add_subparsers(required=True, metavar="ACTION")

    def action(name: str, run: Action, summary: str) -> Callable[..., argparse.Action]:
        inner = actions.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        inner.set_defaults(action=run)
        inner.add_argument("--store", required=True, metavar="DIR", help="a local, gs:// or s3:// folder")
        inner.add_argument("--config", metavar="FILE", help="settings as TOML")
        inner.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", help="one setting")
        return inner.add_argument

    many: dict[str, Any] = {"nargs": "+", "action": "extend", "required": True}
    run, dataset = "a name that retries share, so that they give the same answer", "default: the newest"
    add = action("inputs", _inputs, "say what the next build must read and remember, and where it must write")
    add("--build-config", metavar="FILE", help="the settings of that build")
    action("check", _check, "check the build's checksums and counts, and that it has not suddenly shrunk")
    add = action("publish", _publish, "check the build and copy it to a dated folder, unless its rows are unchanged")
    add("--run", help=run)
    add("--note", help="kept with the dataset")
    add = action("hold", _hold, "keep a dataset from being pruned")
    add("--by", required=True, metavar="HOLDER")
    add("--dataset", metavar="NAME", help=dataset)
    add = action("unhold", _unhold, "give up every hold of one holder")
    add("--by", required=True, metavar="HOLDER")
    add = action("promote", _promote, "score new models, and promote the best if it beats the present one")
    add("--pair", required=True, metavar="hi-bn")
    add("--model", metavar="MODEL", help="what `train` wrote", **many)
    add("--recipe", default="", metavar="NAME,...", help="only the models of these recipes, and not their parents")
    add("--dataset", metavar="NAME", help=f"whose test set decides; {dataset}")
    add = action("back-translate", _back_translate, "translate text with a promoted model, for later builds to read")
    add("--pair", required=True, metavar="bn-hi", help="the model's direction; the text is in its first language")
    add("--input", metavar="SOURCE", help="the text, as `build` takes it", **many)
    add("--build-config", metavar="FILE", help="more settings of `build`, such as translate.back_translation")
    add("--run", help=run)
    add = action("prune", _prune, "delete the old datasets that are not in use")
    add("--dry-run", action="store_true", help="say what would go, and delete nothing")
    action("status", _status, "list the datasets and the promoted models")
    return parser


def _inputs(store: "ReleaseStore", options: argparse.Namespace, settings: ReleaseSettings) -> Result:
    from pipelines.release.grow import build_inputs, earlier_datasets

    inputs, remember = build_inputs(store, options.build_config), earlier_datasets(store, options.build_config)
    return {"input": inputs, "output": store.staging, "remember": remember}


def _check(store: "ReleaseStore", options: argparse.Namespace, settings: ReleaseSettings) -> Result:
    from pipelines.release.check import check

    manifest = check(store.staging, store.datasets, settings)
    return {"kept": {name: corpus.kept for name, corpus in manifest.corpora.items()}}


def _publish(store: "ReleaseStore", options: argparse.Namespace, settings: ReleaseSettings) -> Result:
    return _published(store.staging, store.datasets, settings, options.run, options.note)


def _published(
    folder: str, series: "DatasetSeries", settings: ReleaseSettings, run: str | None, note: str | None
) -> Result:
    from pipelines.release.publish import publish

    release, new = publish(folder, series, settings, run, note)
    reason = "published" if new else f"the rows are those of {release.name}"
    return {"new": new, "reason": reason, "dataset": release.name, "path": series.folder(release)}


def _hold(store: "ReleaseStore", options: argparse.Namespace, settings: ReleaseSettings) -> Result:
    from pipelines.release.prune import hold

    release = hold(store.datasets, options.dataset, options.by)
    return {"dataset": release.name, "path": store.datasets.folder(release)}


def _unhold(store: "ReleaseStore", options: argparse.Namespace, settings: ReleaseSettings) -> Result:
    from pipelines.release.prune import unhold

    return {"datasets": [release.name for release in unhold(store.datasets, options.by)]}


def _promote(store: "ReleaseStore", options: argparse.Namespace, settings: ReleaseSettings) -> Result:
    with needs_extra("train"):
        from pipelines.release.promote import find_candidates, promote
        from training.evaluation.table import score_table
        from training.recipes.systems import recipe_names

    pair = "-".join(required_pair(options.pair))
    candidates = find_candidates(options.model, recipe_names(options.recipe) if options.recipe else ())
    decision = promote(store, pair, candidates, options.dataset, settings)
    if decision.scores:
        print(score_table(decision.scores))
    path = decision.model and store.model(decision.model)
    return {"new": bool(path), "reason": decision.reason, "pair": pair, "path": path}


def _back_translate(store: "ReleaseStore", options: argparse.Namespace, settings: ReleaseSettings) -> Result:
    from pipelines.release.grow import back_translate

    pair = "-".join(required_pair(options.pair))
    if not (folder := back_translate(store, pair, options.input, options.build_config)):
        return {"new": False, "reason": f"no {pair} model has been promoted"}
    return _published(folder, store.back_translations(pair), settings, options.run, None)


def _prune(store: "ReleaseStore", options: argparse.Namespace, settings: ReleaseSettings) -> Result:
    from pipelines.release.prune import prune

    fates = prune(store, settings, dry_run=options.dry_run)
    return {
        "kept": {folder: reason for folder, reason in fates.items() if reason},
        "pruned": [folder for folder, reason in fates.items() if not reason],
    }


def _status(store: "ReleaseStore", options: argparse.Namespace, settings: ReleaseSettings) -> Result:
    return {
        "datasets": [
            {"path": store.datasets.folder(release), "holds": release.holds, "note": release.note}
            for release in store.datasets.releases()
        ],
        "models": {
            pair: {"path": store.model(str(present.model)), "dataset": present.dataset, "reason": present.reason}
            for pair, promotions in store.all_promotions()
            if (present := promotions.present)
        },
    }
