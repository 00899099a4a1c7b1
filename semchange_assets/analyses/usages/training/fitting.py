"""Tuning a small sentence encoder, so that a word's vector lies near that of its sense's gloss."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
import torch
from torch.nn.functional import normalize
from transformers import AutoModel, AutoTokenizer

from semchange_assets.analyses.usages.training.lessons import Lesson
from semchange_assets.analyses.usages.training.wordnet import WordNet

BASE = "sentence-transformers/all-MiniLM-L6-v2"
LONGEST, BATCH_WORDS, SHARPNESS = 80, 700, 20.0
LEARNING_RATE, WARMING = 1e-4, 0.05


class Reader(torch.nn.Module):
    """Has a head for words as they stand, and one for renamed words. The encoder adds the two."""

    def __init__(self) -> None:
        super().__init__()
        self.trunk = AutoModel.from_pretrained(
            BASE, add_pooling_layer=False, hidden_dropout_prob=0.0, attention_probs_dropout_prob=0.0
        )
        self.trunk.embeddings.word_embeddings.requires_grad_(False)  # rare words would be left behind
        size = self.trunk.config.hidden_size
        self.heads = torch.nn.Parameter(torch.eye(size).repeat(2, 1, 1))

    def forward(self, pieces: torch.Tensor, pooling: torch.Tensor) -> torch.Tensor:
        word = pooling @ self.trunk(input_ids=pieces).last_hidden_state[0]
        return (word @ torch.cat(list(self.heads), dim=1)).reshape(2, -1)


def _batches(lengths: Sequence[int], rng: np.random.Generator) -> Iterator[list[int]]:
    """Of like lengths, for less padding."""
    batch: list[int] = []
    for number in np.argsort(lengths + 2 * rng.random(len(lengths))).tolist():
        batch.append(number)
        if len(batch) * (lengths[number] + 2) >= BATCH_WORDS:
            yield batch
            batch = []
    yield from filter(None, [batch])


def _states(reader: Reader, pieces: Any) -> torch.Tensor:
    with torch.autocast("cpu", enabled=torch.cpu._is_avx512_bf16_supported()):
        return reader.trunk(**pieces).last_hidden_state.float()


@torch.no_grad()
def gloss_vectors(
    reader: Reader, tokenizer: Any, wordnet: WordNet, lessons: Sequence[Lesson]
) -> torch.Tensor:
    """By synset, as the untuned model reads them. Those that no lesson needs are left at zero."""
    needed = sorted(
        {sense for lesson in lessons for each in lesson.targets for sense in (*each.right, *each.wrong)}
    )
    synsets = [wordnet.synsets[number] for number in needed]
    texts = [f"{', '.join(each.lemmas[:4]).replace('_', ' ')}: {each.gloss}" for each in synsets]
    vectors = torch.zeros(len(wordnet.synsets), reader.heads.shape[1])
    for batch in _batches(list(map(len, tokenizer(texts)["input_ids"])), np.random.default_rng(0)):
        pieces = tokenizer(
            [texts[at] for at in batch], padding=True, truncation=True, max_length=40, return_tensors="pt"
        )
        sums = (_states(reader, pieces) * pieces["attention_mask"][..., None]).sum(dim=1)
        vectors[[needed[at] for at in batch]] = normalize(sums)
    return vectors


def _loss(reader: Reader, tokenizer: Any, glosses: torch.Tensor, lessons: Sequence[Lesson]) -> torch.Tensor:
    pieces = tokenizer(
        [each.words for each in lessons],
        is_split_into_words=True,
        padding=True,
        truncation=True,
        max_length=LONGEST,
        return_tensors="pt",
    )
    places = np.array(
        [[-1 if at is None else at for at in pieces.word_ids(row)] for row in range(len(lessons))]
    )
    rows, targets = zip(
        *(
            (row, each)
            for row, lesson in enumerate(lessons)
            for each in lesson.targets
            if each.place in places[row]
        ),
        strict=True,
    )
    pooling = np.zeros((len(targets), *places.shape), np.float32)
    pooling[np.arange(len(rows)), rows] = places[list(rows)] == np.array([[each.place] for each in targets])
    pooled = torch.from_numpy(pooling).flatten(1) @ _states(reader, pieces).flatten(0, 1)
    senses = np.unique([sense for each in targets for sense in (*each.right, *each.wrong)])
    scores = SHARPNESS * normalize(pooled @ reader.heads[int(lessons[0].is_renamed)]) @ glosses[senses].T
    is_right, is_own = np.zeros((2, *scores.shape), bool)
    for row, each in enumerate(targets):
        is_right[row, np.searchsorted(senses, each.right)] = True
        is_own[row, np.searchsorted(senses, [*each.right, *each.wrong])] = True
    right, own = (
        scores.masked_fill(torch.from_numpy(~mask), -1e4).logsumexp(1) for mask in (is_right, is_own)
    )
    weights = torch.tensor([each.weight for each in targets])
    # Once against the whole batch, which places the sense, and once against the word's other senses.
    return (scores.logsumexp(1) + own - 2 * right) @ weights / weights.sum()


def fit(
    wordnet: WordNet, kinds: Sequence[Sequence[Lesson]], seed: int, report: Callable[[str], None]
) -> tuple[Reader, Any]:
    """Once through the lessons. A batch is of one kind."""
    rng, reader, tokenizer = np.random.default_rng(seed), Reader(), AutoTokenizer.from_pretrained(BASE)
    glosses = gloss_vectors(reader, tokenizer, wordnet, [each for kind in kinds for each in kind])
    batches = [
        [kind[at] for at in batch]
        for kind in kinds
        for batch in _batches([len(each.words) for each in kind], rng)
    ]
    batches = [batches[at] for at in rng.permutation(len(batches))]
    optimiser = torch.optim.AdamW(
        [each for each in reader.parameters() if each.requires_grad], LEARNING_RATE, fused=True
    )
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / (WARMING * len(batches)), 1 - step / len(batches))
    )
    losses = np.zeros(len(batches))
    for step, lessons in enumerate(batches):
        loss = _loss(reader, tokenizer, glosses, lessons)
        loss.backward()
        torch.nn.utils.clip_grad_norm_(reader.parameters(), 1.0)
        optimiser.step()
        optimiser.zero_grad()
        schedule.step()
        losses[step] = loss.item()
        if step % 200 == 0:
            report(
                f"Step {step:,} of {len(batches):,}: loss {losses[max(0, step - 200) : step + 1].mean():.2f}"
            )
    return reader.eval(), tokenizer
