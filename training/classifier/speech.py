"""Classify recordings, as by their emotion: logistic regression on the frozen lower layers of a speech encoder."""

import io
import json
import tarfile
import time
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import Any

import numpy as np
import torch
import transformers
from numpy.typing import NDArray
from safetensors.numpy import load_file, save_file
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold

from chatbot.errors import GriceError
from chatbot.files.recordings import RATE, read_sound
from chatbot.files.text import check_size
from chatbot.progress import Reporter, counting
from training.data.rows import DATA_LIMIT, Row, read_split
from training.metrics.figures import Figure, report_figures
from training.metrics.measures import Accuracy
from training.reports.provenance import versions
from training.runner.folder import check_folder, digest, read_metrics, saving_model, working_in, write_metrics
from training.runner.precision import placed
from training.runner.weights import LOCAL, Weights

SPEECH_ENCODER = "facebook/wav2vec2-base-960h"
HEAD_FILE, SPEC_FILE, ARCHIVE = "head.safetensors", "speech.json", "audio.tar.gz"
FILE, LABEL = ("file", "path", "audio", "file_name"), ("emotion", "label")
SHORTEST_S, LONGEST_S, FOLDS = 0.1, 60, 10
Vectors = NDArray[Any]


@dataclass(frozen=True)
class Clip:
    name: str
    data: bytes
    label: str
    speaker: str  # empty if it is not known


def read_clips(rows: Sequence[Row], source: str, label: str | None) -> list[Clip]:
    """A file lies beside the rows, or in an `audio.tar.gz` there."""
    path = Path(source).expanduser()
    folder = path if path.is_dir() else path.parent
    packed: dict[tuple[str, ...], list[bytes]] = defaultdict(list)  # by each tail of its path
    for parts, data in _members(folder / ARCHIVE) if (folder / ARCHIVE).exists() else ():
        for start in range(len(parts)):
            packed[parts[start:]].append(data)
    clips = []
    for row in rows:
        name, kind = row.text(*FILE).strip(), row.text(*[label] if label else LABEL).strip().casefold()
        found = [(folder / name).read_bytes()] if (folder / name).is_file() else packed[PurePath(name).parts]
        if not kind or len(found) != 1:
            raise row.fault(f"{len(found) or 'no'} recordings in {folder} are {name}" if kind else "it has no label")
        speaker = row.find("speaker")
        clips.append(Clip(name, found[0], kind, "" if speaker is None else str(speaker).strip().casefold()))
    return clips


def _members(archive: Path) -> Iterator[tuple[tuple[str, ...], bytes]]:
    size = 0
    try:
        with tarfile.open(archive, "r|gz") as tar:
            for member in tar:
                check_size(size := size + member.size, str(archive), DATA_LIMIT)
                if member.isfile() and (stream := tar.extractfile(member)):
                    yield PurePath(member.name).parts, stream.read()
    except (tarfile.TarError, EOFError) as error:
        raise GriceError(f"{archive} is not a whole archive. Pack it again.") from error


@torch.inference_mode()
def embed(clips: Sequence[Clip], encoder: str, report: Reporter) -> Vectors:
    """The mean and spread over time of the lower layers' mean. The upper half of the layers keeps only the words."""
    sounds = [read_sound(io.BytesIO(clip.data), clip.name) for clip in clips]
    for clip, sound in zip(clips, sounds, strict=True):
        if not SHORTEST_S <= len(sound) / RATE <= LONGEST_S:
            raise GriceError(f"{clip.name} lasts {len(sound) / RATE:.1f} s. Give clips of {SHORTEST_S} to {LONGEST_S}.")
    weights = Weights.find(encoder, report)
    if not hasattr(weights.config, "conv_dim"):
        raise GriceError(f"{encoder} is not a speech encoder like wav2vec 2.0, HuBERT or WavLM. Give one with --model.")
    model = placed(
        weights.load(transformers.AutoModel, full=True, num_hidden_layers=weights.config.num_hidden_layers // 2)
    )
    extractor, vectors = transformers.AutoFeatureExtractor.from_pretrained(weights.folder, **LOCAL), []
    for sound in counting("Listening", sounds, report):
        inputs = extractor(sound, sampling_rate=RATE, return_tensors="pt").to(model.device)
        frames = torch.cat(model(**inputs, output_hidden_states=True).hidden_states).mean(0)
        vectors.append(torch.cat([frames.mean(0), frames.std(0)]).cpu().numpy())
    return np.array(vectors)


def _fit(vectors: Vectors, labels: Vectors) -> tuple[dict[str, Vectors], list[str]]:
    """A weight and a bias for each label, with the scaling folded in."""
    if len(set(labels)) < 2:
        raise GriceError("At least two labels are needed, each from several speakers. Give more recordings.")
    mean, spread = vectors.mean(0), vectors.std(0) + 1e-6
    fitted = LogisticRegression(C=0.1, max_iter=1000).fit((vectors - mean) / spread, labels)
    weight, bias = fitted.coef_ / spread, fitted.intercept_
    if len(weight) == 1:
        weight, bias = np.r_[0 * weight, weight], np.r_[0, bias]
    return {"weight": np.ascontiguousarray(weight), "bias": bias - weight @ mean}, fitted.classes_.tolist()


def _labelled(head: dict[str, Vectors], labels: Sequence[str], vectors: Vectors) -> list[str]:
    return [labels[best] for best in (vectors @ head["weight"].T + head["bias"]).argmax(1)]


def cross_validated(clips: Sequence[Clip], encoder: str, report: Reporter) -> tuple[list[str], Vectors]:
    """Each clip's label, by a classifier that never heard its speaker, and each clip's vector."""
    labels, speakers = np.array([one.label for one in clips]), [one.speaker for one in clips]
    if "" in speakers or len(set(speakers)) < 2:
        raise GriceError("Each row needs a speaker, and there must be two or more, so that some can be held out.")
    found, vectors = labels.copy(), embed(clips, encoder, report)
    for seen, unseen in GroupKFold(min(FOLDS, len(set(speakers)))).split(vectors, groups=speakers):
        found[unseen] = _labelled(*_fit(vectors[seen], labels[seen]), vectors[unseen])
    return list(found.tolist()), vectors


def accuracy(clips: Sequence[Clip], found: Sequence[str]) -> Figure:
    right = [one.label for one in clips]
    commonest = {"the commonest label": [Counter(right).most_common(1)[0][0]] * len(right)}
    return Figure("accuracy", Accuracy(), found, right, commonest, [one.speaker or one.name for one in clips])


def classify(run: Path, clips: Sequence[Clip], report: Reporter) -> list[str]:
    if not (run / SPEC_FILE).exists():
        raise GriceError(f"{run} is not a classifier of speech. Make one with: grice train speech")
    spec = json.loads((run / SPEC_FILE).read_bytes())
    if set(spec["clips"]) & {digest(one.data)[:16] for one in clips}:
        raise GriceError(f"{run} learnt from some of these recordings. Leave out --model, to cross-validate on them.")
    return _labelled(load_file(run / HEAD_FILE), spec["labels"], embed(clips, spec["encoder"], report))


def train_speech(
    data: str, label: str | None, encoder: str, out: Path, resume: bool, report: Reporter
) -> dict[str, Any]:
    """Returns what it writes to metrics.json: cross-validated figures, for a classifier fitted on every row."""
    if not (rows := read_split(data, "train", FILE) or read_split(data, "all", FILE)):
        raise GriceError(f"{data} has nothing to train on. Give rows that each have a file, a label and a speaker.")
    if (folder := Path(encoder).expanduser()).is_dir():
        encoder = str(folder.resolve())  # the run must find it from any folder
    clips = read_clips(rows, data, label)
    heard = [digest(one.data)[:16] for one in clips]
    recorded = {"stage": "speech", "model": encoder, "data": digest(heard, [(one.label, one.speaker) for one in clips])}
    check_folder(out, recorded, resume)
    if finished := read_metrics(out):
        return finished
    with working_in(out, recorded):
        began, (found, vectors) = time.monotonic(), cross_validated(clips, encoder, report)
        figures = report_figures([accuracy(clips, found)], 0)
        head, labels = _fit(vectors, np.array([one.label for one in clips]))
        with saving_model(out) as scratch:
            save_file(head, scratch / HEAD_FILE)
            (scratch / SPEC_FILE).write_text(
                json.dumps({"encoder": encoder, "labels": labels, "clips": heard}), "utf-8"
            )
        metrics = {"stage": "speech", "model": encoder, "data": data, "n_train": len(clips), "labels": labels}
        metrics |= {**figures, "seconds": round(time.monotonic() - began, 1), "versions": versions("scikit-learn")}
        write_metrics(out, metrics)
    return metrics
