"""Summaries against references: ROUGE, compression, and how many sentences the source supports."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from chatbot import GriceError, load_settings
from chatbot.backends.engines import Engines
from chatbot.messages import Attachment
from chatbot.summarization.abstractive import ARTICLE_MODEL, own_search
from chatbot.summarization.account import summary_record
from chatbot.summarization.checking import Checker
from chatbot.summarization.extractive import lead
from chatbot.summarization.source import Source
from chatbot.summarization.summarizer import LEAD_SENTENCES, NoRoomError, Wanted, summarize
from pragmatics.text.prose import sentences
from pragmatics.text.sentences import count_words
from training.baselines.engines import RunEngines
from training.data.examples import DOCUMENT
from training.data.rows import Row
from training.evaluation.outputs import OUTPUT, has_output, rows_of, texts_of
from training.evaluation.peers import Race, lexrank
from training.evaluation.trial import Outcome, Trial
from training.metrics.figures import Figure
from training.metrics.measures import Mean
from training.metrics.overlap import ROUGES, mean_rouge, meteor_figures

REFERENCE = ("summaries", "reference", "references", "summary", "highlights")


@dataclass(frozen=True)
class Result:
    output: str
    references: Sequence[str]
    compression: float | None = None
    supported: Sequence[bool] = ()
    baselines: Mapping[str, str] = field(default_factory=dict)
    record: Mapping[str, object] = field(default_factory=dict)


def run(trial: Trial) -> Outcome:
    rows = rows_of(trial)
    references = [texts_of(row, *filter(None, [trial.label]), *REFERENCE) for row in rows]
    with RunEngines(
        load_settings(), lambda progress: trial.report(progress) if progress.total > 10**6 else None
    ) as engines:
        race = Race(engines.seq2seq(trial.model or ARTICLE_MODEL)) if "transformers" in trial.against else None
        results = [
            _given(engines, row, wanted) if has_output(row) else _made(engines, trial, row, wanted, race)
            for row, wanted in zip(trial.each(rows), references, strict=True)
        ]
    examples = [
        {"id": row.find("id"), "summary": one.output, **one.record, "baselines": one.baselines}
        for row, one in zip(rows, results, strict=True)
    ]
    return Outcome(examples, [*_figures(results), *([race.figure()] if race else [])], trial.model)


def _documents(row: Row) -> list[Attachment]:
    return [Attachment(str(number), text) for number, text in enumerate(texts_of(row, *DOCUMENT), 1)]


def _given(engines: Engines, row: Row, references: Sequence[str]) -> Result:
    result = Result(row.text(*OUTPUT), references)
    if not (row.find(*DOCUMENT) and (source := Source(_documents(row))).sentences):
        return result
    checker = Checker(source.sentences, engines.annotator)
    supported = [checker.support(one.text)[0].holds for one in sentences(result.output)]
    return replace(result, compression=count_words(result.output) / source.words, supported=supported)


def _made(engines: Engines, trial: Trial, row: Row, references: Sequence[str], race: Race | None) -> Result:
    documents = _documents(row)
    wanted = Wanted(trial.method, trial.words, str(row.find("query") or ""), model=trial.model)
    try:
        summary = summarize(engines, documents, wanted)
    except NoRoomError:
        result, source = Result("", references), Source(documents)
    except GriceError as error:
        raise GriceError(f"{row.place}: {error}") from error
    else:
        result = Result(summary.text, references, summary.compression_ratio, record=summary_record(summary))
        source = summary.source
    baselines = {"Lead-3": "\n".join(one.quoted for one in lead(source.sentences, source.words, LEAD_SENTENCES))}
    if "lexrank" in trial.against:
        baselines["LexRank"] = lexrank([one.quoted for one in source.sentences], count_words(result.output))
    if race:
        prefix, search = own_search(engines.seq2seq(trial.model or ARTICLE_MODEL))
        (ours,), (theirs,) = race.run([prefix + "\n".join(one.text for one in documents)], search)
        baselines |= {"the bare model": ours, "transformers": theirs}
    return replace(result, baselines=baselines)


def _figures(results: Sequence[Result]) -> Iterator[Figure]:
    names = [name for name in results[0].baselines if all(name in one.baselines for one in results)]
    several = any(len(one.references) > 1 for one in results)
    for kind, most in [(kind, 1) for kind in ROUGES] + [(kind, None) for kind in ROUGES[:4] if several]:
        ours, *others = (
            [mean_rouge(kind, one.baselines[name] if name else one.output, one.references[:most]) for one in results]
            for name in ("", *names)
        )
        yield Figure(kind if most else f"{kind}_all", Mean(), ours, ours, dict(zip(names, others, strict=True)))
    baselines = {name: [one.baselines[name] for one in results] for name in names}
    yield from meteor_figures([one.output for one in results], [one.references for one in results], baselines)
    words = [count_words(one.output) for one in results]
    yield Figure(
        "words", Mean(), words, words, {name: [count_words(one.baselines[name]) for one in results] for name in names}
    )
    ratios = [one.compression for one in results if one.compression is not None]
    yield Figure("compression_ratio", Mean(), ratios, ratios)
    supported = [verdict for one in results for verdict in one.supported]
    owners = [str(place) for place, one in enumerate(results) for _ in one.supported]
    yield Figure("faithfulness", Mean(), supported, supported, groups=owners)
