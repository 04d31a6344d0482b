"""Learns the byte-level BPE vocabulary."""

from __future__ import annotations

import random
from collections.abc import Iterator, Sequence
from itertools import islice

from tokenizers import Tokenizer, models, pre_tokenizers, trainers

from refactorscore.model.lines import line_keys, normalise
from refactorscore.syntax.languages import Language
from refactorscore.syntax.lexer import lex
from refactorscore_model.dataset import Shard

_FILES_PER_SHARD = 60
_LINES_PER_FILE = 60


def learn_vocabulary(shards: Sequence[Shard], size: int) -> str:
    """The content of `tokenizer.json`. It has no special tokens, so no source text can pose as one."""
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    alphabet = pre_tokenizers.ByteLevel.alphabet()
    trainer = trainers.BpeTrainer(vocab_size=size, initial_alphabet=alphabet, show_progress=False)
    tokenizer.train_from_iterator(_sample_lines(shards), trainer)
    return str(tokenizer.to_str())


def _sample_lines(shards: Sequence[Shard]) -> Iterator[str]:
    """An even share from each project keeps one project's names from filling the vocabulary."""
    chance = random.Random(0)
    for shard in shards:
        for example in islice(shard.examples(), _FILES_PER_SHARD):
            lexed = lex(example.text.encode(), Language(example.language))
            keys = sorted(set(line_keys(lexed.uncommented, lexed.source)))
            yield from (
                normalise(key).decode() for key in chance.sample(keys, min(len(keys), _LINES_PER_FILE))
            )
