"""Texts for property tests: any Unicode, and jumbles of the words that the grammar's rules look for."""

from hypothesis import strategies as st

WORDS = """i you it he she they this that there here my your her the a some most of or and not no longer still
again anymore is was are do did does has can might why how when who what many stopped keep started smoking to
untie regret know glad below following after sister sister's John's cats car Rome in ago two 9999 years days next friday
tomorrow second one above dont its im it's can't warm tried , . ? : " ' İ ß ²""".split()  # noqa: SIM905

texts = st.text() | st.lists(st.sampled_from(WORDS), max_size=25).map(" ".join)
