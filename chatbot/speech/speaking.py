"""Say a text with Piper, into a WAV file or aloud. Piper is under the GPL, so it is not installed unasked."""

import shutil
import subprocess
import sys
import tempfile
import wave
from importlib.util import find_spec
from pathlib import Path

from chatbot.errors import GriceError
from chatbot.files.atomic import replacing
from chatbot.progress import Progress, Reporter
from chatbot.translation.languages import ENGLISH, language_name, likeliest_languages
from pragmatics.text.prose import sentences

REPOSITORY = "rhasspy/piper-voices"
VOICES = {
    "en": "en_US-ljspeech-medium",
    "de": "de_DE-thorsten-medium",
    "es": "es_ES-davefx-medium",
    "fr": "fr_FR-siwis-medium",
    "pl": "pl_PL-gosia-medium",
    "pt": "pt_BR-faber-medium",
    "ro": "ro_RO-mihai-medium",
}
PLAYERS = (("afplay",), ("pw-play",), ("paplay",), ("aplay", "-q"), ("ffplay", "-nodisp", "-autoexit", "-v", "error"))
POLL_S = 0.1
FEWEST_WORDS = 6  # that tell a language. "Leonardo da Vinci." is no reason to speak Italian


def language_of(text: str) -> str:
    """Of its prose."""
    prose = " ".join(one.text for one in sentences(text))
    return ENGLISH if prose.isascii() and len(prose.split()) < FEWEST_WORDS else likeliest_languages(prose)[0]


def fetch_voice(language: str, report: Reporter) -> Path:
    """Call it before slow work whose result is to be spoken."""
    if not find_spec("piper"):
        raise GriceError("Speaking needs Piper, which is under the GPL. Install it: pip install piper-tts")
    if language not in VOICES:
        spoken = ", ".join(map(language_name, VOICES))
        raise GriceError(f"There is no voice for {language_name(language)}. There are voices for {spoken}.")
    from chatbot.models.hub import fetch_files

    voice = VOICES[language]
    path = "/".join([voice[:2], *voice.split("-"), voice])
    return fetch_files(REPOSITORY, [f"{path}.onnx", f"{path}.onnx.json"], report)[0]


def write_speech(text: str, language: str, file: Path, report: Reporter) -> None:
    """Its prose, without code or the marks of Markdown."""
    if not (parts := [one.text for one in sentences(text)]):
        raise GriceError("That has no sentence to say.")
    model = fetch_voice(language, report)
    from piper import PiperVoice

    voice = PiperVoice.load(model)
    with replacing(file) as scratch, wave.open(str(scratch), "wb") as sound:
        sound.setparams((1, 2, voice.config.sample_rate, 0, "NONE", ""))
        for done, part in enumerate(parts):
            report(Progress("Speaking", done, len(parts)))
            # Piper reads what is between double brackets as phonemes.
            for chunk in voice.synthesize(part.replace("[", "(").replace("]", ")")):
                sound.writeframes(chunk.audio_int16_bytes + bytes(voice.config.sample_rate // 8 * 2))


def say(text: str, language: str, report: Reporter) -> None:
    """It stops when `report` raises an error."""
    command = _player()
    with tempfile.TemporaryDirectory() as folder:
        write_speech(text, language, file := Path(folder, "speech.wav"), report)
        quiet = subprocess.DEVNULL
        with subprocess.Popen([*command, file], stdin=quiet, stdout=quiet, stderr=quiet) as player:
            try:
                while _is_playing(player):
                    report(Progress("Speaking"))
            finally:
                player.kill()
    if player.returncode:
        raise GriceError(f"{command[0]} could not play the sound. Check the speakers, or save it: --speak FILE.wav")


def _is_playing(player: "subprocess.Popen[bytes]") -> bool:
    try:
        player.wait(POLL_S)
    except subprocess.TimeoutExpired:
        return True
    return False


def _player() -> tuple[str, ...]:
    if sys.platform == "win32":
        return sys.executable, "-c", "import sys, winsound; winsound.PlaySound(sys.argv[1], winsound.SND_FILENAME)"
    if not (command := next((one for one in PLAYERS if shutil.which(one[0])), None)):
        raise GriceError("No program to play sound was found. Install ffplay or aplay, or save it: --speak FILE.wav")
    return command
