"""Piper says a text, and the smallest Whisper writes it down again."""

import io
import re
import sys
import wave
from dataclasses import replace

import av
import numpy as np
import pytest

from chatbot import Attachment, Conversation, Draft, GriceError, load_settings
from chatbot.files import recordings
from chatbot.files.documents import read_attachment
from chatbot.progress import unreported
from chatbot.retrieval.citations import cite
from chatbot.retrieval.passages import passages_of
from chatbot.speech import listening, speaking
from tests.support.command import failure, records, run

SAID = "The library will close on Friday. The garden stays open."


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("speech")
    speaking.write_speech(SAID, "en", folder / "talk.wav", unreported)
    return folder


@pytest.fixture(autouse=True)
def tiny(folder, monkeypatch, own_folders):
    monkeypatch.setenv("GRICE_SPEECH_MODEL", "openai/whisper-tiny")
    monkeypatch.setenv("GRICE_CACHE", str(folder / "cache"))


def sound_of(file):
    with file.open("rb") as stream:
        return recordings.read_sound(stream, file.name)


def save(file, samples, codec="pcm_s16le"):
    with av.open(file, "w") as container:
        stream = container.add_stream(codec, rate=48_000, layout="stereo")
        frame = av.AudioFrame.from_ndarray(np.array([samples], np.float32), "flt", "mono")
        frame.sample_rate = recordings.RATE
        container.mux([*stream.encode(frame), *stream.encode(None)])
    return file


@pytest.mark.parametrize(
    ("name", "codec"), [("a.mp3", "mp3"), ("a.M4A", "aac"), ("a.ogg", "libopus"), ("a.flac", "flac")]
)
def test_each_format_gives_the_same_sound(folder, tmp_path, name, codec):
    whole = sound_of(folder / "talk.wav")
    again = sound_of(save(tmp_path / name, whole, codec).rename(tmp_path / "no suffix"))
    assert len(again) == pytest.approx(len(whole), abs=0.1 * recordings.RATE)
    assert again.std() == pytest.approx(whole.std(), rel=0.1)


def test_a_recording_goes_where_a_document_goes(folder, endpoint):
    assert "stays open" in records("summarize", folder / "talk.wav")[0]["summary"]
    assert "stays open" in records("summarize", stdin=(folder / "talk.wav").read_bytes())[0]["summary"]
    assert "close on Friday" in records("ask", "When?", "--file", folder / "talk.wav")[0]["reply"]


def test_a_passage_is_cited_by_its_time(folder, tmp_path, monkeypatch):
    (notes := tmp_path / "notes").mkdir()
    save(notes / "late.wav", np.r_[np.zeros(70 * recordings.RATE), sound_of(folder / "talk.wav")])
    save(notes / "film.mp4", np.zeros(1000), "aac")
    with monkeypatch.context() as patch:
        patch.setattr(recordings, "can_listen", lambda: False)
        assert "faster-whisper" in run("knowledge", "add", notes).output
        assert "pip install faster-whisper" in failure("summarize", notes / "late.wav")
    assert "needs grice knowledge add" in run("knowledge", "search", "library").stderr
    assert run("knowledge", "add", notes).exit_code == 0
    assert re.search("by time: 1:(09|10)", run("summarize", notes / "late.wav").stderr)
    (notes / "late.wav").chmod(0o600)  # which is no reason to listen again
    (hit,) = records("knowledge", "search", "library")
    assert (hit["name"], hit["place"] in ("at 1:09", "at 1:10")) == ("late.wav", True)


def test_a_long_recording_is_heard_in_pieces(folder, tmp_path, monkeypatch):
    monkeypatch.setattr(listening, "PIECE_S", 10)
    said = sound_of(folder / "talk.wav")
    file = save(tmp_path / "twice.wav", np.r_[said, np.zeros(40 * recordings.RATE - len(said)), said])
    heard = read_attachment(file, listening.listener(load_settings()))
    assert (heard.text.count("stays open"), heard.times) == (2, pytest.approx((0, 40), abs=1))


def test_whisper_is_loaded_once_for_several_recordings(folder, monkeypatch):
    loads, load = [], listening._whisper
    monkeypatch.setattr(listening, "_whisper", lambda *arguments: loads.append(1) or load(*arguments))
    listen = listening.listener(load_settings())
    first, second = (read_attachment(folder / "talk.wav", listen) for _ in range(2))
    assert ("stays open" in first.text, first == second, len(loads)) == (True, True, 1)


def test_joined_mp3_files_are_one_recording(folder, tmp_path):
    once = save(tmp_path / "a.mp3", sound_of(folder / "talk.wav"), "mp3")
    (tmp_path / "b.mp3").write_bytes(once.read_bytes() * 2 + bytes(2000))
    assert len(sound_of(tmp_path / "b.mp3")) == pytest.approx(2 * len(sound_of(once)), rel=0.05)


def test_a_name_or_code_does_not_choose_the_voice():
    replies = (
        "No.",
        "Leonardo da Vinci.",
        "Try this:\n\n```\nde la casa = un dia\n```",
        "Das Haus ist rot und sehr alt.",
    )
    assert list(map(speaking.language_of, replies)) == ["en", "en", "en", "de"]


@pytest.mark.parametrize("level", [0, 0.05])
def test_silence_and_noise_give_no_words(tmp_path, level):
    noise = np.random.default_rng(0).normal(0, level, 5 * recordings.RATE)
    assert "No speech" in failure("summarize", save(tmp_path / "quiet.wav", noise))


def test_bad_recordings_are_refused(folder, tmp_path, monkeypatch):
    (tmp_path / "cut.wav").write_bytes((folder / "talk.wav").read_bytes()[:20])
    (tmp_path / "list.mp3").write_bytes(b"ID3\x03" + bytes(6) + b"ffconcat version 1.0\nfile talk.wav\n")
    assert all("damaged" in failure("summarize", tmp_path / name) for name in ("cut.wav", "list.mp3"))
    monkeypatch.setattr(recordings, "MOST_HOURS", 0.0001)
    with pytest.raises(GriceError, match="over the limit"):
        sound_of(folder / "talk.wav")
    (tmp_path / "text.txt").write_text("ID3 tags hold a title.", "utf-16")
    assert read_attachment(tmp_path / "text.txt").text == "ID3 tags hold a title."


def test_times_are_kept_with_a_chat(store):
    heard = listening.in_paragraphs([(0.4, " One."), (5, " Two"), (20, " goes on."), (3700, " Three."), (3701, " ")])
    assert heard.text == "One. Two goes on.\n\nThree."
    (chat := Conversation(store)).send(Draft("Hm?", (replace(heard, name="a.mp3"),)))
    (kept,) = Conversation.open(store, chat.chat.id).messages[0].attachments
    assert cite(list(passages_of(kept))) == "a.mp3, at 0:00, 1:01:40"
    assert Attachment("a", "b").times == ()


def test_a_translation_is_spoken(tmp_path, monkeypatch):
    options = ("translate", "--from", "en", "--to", "de", "--model", "google-t5/t5-small")
    monkeypatch.setitem(speaking.VOICES, "de", speaking.VOICES["en"])  # one download will do
    records(*options, "--speak", tmp_path / "said.wav", stdin="Good morning.")
    with wave.open(str(tmp_path / "said.wav")) as sound:
        assert sound.getnframes() > 5000
    assert "exists already" in failure(*options, "--speak", tmp_path / "said.wav", stdin="Good morning.")
    assert "no voice for Hindi" in failure("translate", "--to", "hi", "--speak", stdin="Hello.")
    copies = f"import shutil, sys; shutil.copy(sys.argv[1], {str(tmp_path / 'played')!r})"
    monkeypatch.setattr(speaking, "PLAYERS", [(sys.executable, "-c", copies)])
    assert run(*options, "--speak", stdin="Good morning.").exit_code == 0
    assert len(recordings.read_sound(io.BytesIO((tmp_path / "played").read_bytes()), "played"))


def test_a_classifier_of_speech_is_measured_on_speakers_that_it_never_heard(tmp_path):
    import transformers

    shape = {"conv_dim": [16, 16], "conv_stride": [5, 4], "conv_kernel": [10, 8], "num_conv_pos_embedding_groups": 2}
    sizes = {"hidden_size": 16, "num_attention_heads": 2, "intermediate_size": 16, "num_hidden_layers": 2}
    transformers.Wav2Vec2Model(transformers.Wav2Vec2Config(**shape, **sizes)).save_pretrained(model := tmp_path / "m")
    transformers.Wav2Vec2FeatureExtractor().save_pretrained(model)
    (model / "vocab.json").write_text("{}")
    lines, time = [], np.arange(3200) / recordings.RATE
    for speaker in range(5):
        for emotion, pitch in (("Calm", 200), ("angry", 2000)):
            save(tmp_path / f"{speaker}{emotion}.wav", np.sin(2 * np.pi * (pitch + 9 * speaker) * time) / 2)
            lines.append(f"{speaker}{emotion}.wav;{emotion};{speaker}\n")
    for name, part in (("old.csv", lines[:8]), ("new.csv", lines[8:])):
        (tmp_path / name).write_text("File;Emotion;Speaker\n" + "".join(part))
    (trained,) = records("train", "speech", "--data", tmp_path / "old.csv", "--model", model, "--out", tmp_path / "run")
    (found,) = records("eval", "speech", "--data", tmp_path / "new.csv", "--model", tmp_path / "run")
    assert (trained["labels"], trained["metrics"], found["metrics"]) == (["angry", "calm"], *[{"accuracy": 1}] * 2)
    assert "learnt from" in failure("eval", "speech", "--data", tmp_path / "old.csv", "--model", tmp_path / "run")
