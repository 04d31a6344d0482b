import pytest

from refactorscore.syntax import tokens


@pytest.mark.parametrize(
    ("tokenizer", "expected"),
    [
        (tokens.WORD_TOKENS, 'é > > = 1 . 5f + L " x "'),
        (tokens.NUMBER_TOKENS, 'é > > = 1.5f + L " x "'),
        (tokens.OPERAND_TOKENS, 'é > > = 1.5f + L "x"'),
        (tokens.PREPROCESSOR_TOKENS, 'é >>= 1.5f + L"x"'),
    ],
)
def test_what_each_tokenizer_keeps_whole(tokenizer, expected):
    assert tokenizer.findall('é>>=1.5f+L"x"'.encode()) == expected.encode().split()


def test_a_spelling_is_a_whole_word():
    assert tokens.spellings("n", "n nn $n né n_ (n)".encode()) == [(0, 1), (16, 17)]
