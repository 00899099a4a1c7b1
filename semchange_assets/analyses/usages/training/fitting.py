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
DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
LONGEST, BATCH_WORDS = 96, 2000
SHARPNESS, OWN_SHARPNESS, OWN_WEIGHT = 12.0, 4.0, 6.0
LEARNING_RATE, WARMING = 1e-4, 0.05


class Reader(torch.nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.trunk = AutoModel.from_pretrained(
            BASE, add_pooling_layer=False, hidden_dropout_prob=0.0, attention_probs_dropout_prob=0.0
        )
        self.trunk.embeddings.word_embeddings.requires_grad_(False)  # rare words would be left behind
        size = self.trunk.config.hidden_size
        self.head = torch.nn.Parameter(torch.eye(size))

    def forward(self, pieces: torch.Tensor, pooling: torch.Tensor) -> torch.Tensor:
        return pooling @ self.trunk(input_ids=pieces).last_hidden_state[0] @ self.head


def _batches(lengths: Sequence[int], rng: np.random.Generator) -> Iterator[list[int]]:
    """Of like lengths, for less padding."""
    batch: list[int] = []
    for number in np.argsort(lengths + 2 * rng.random(len(lengths))).tolist():
        batch.append(number)
        if len(batch) * (lengths[number] + 2) >= BATCH_WORDS:
            yield batch
            batch = []
    yield from filter(None, [batch])


def _tensor(array: np.ndarray) -> torch.Tensor:
    return torch.from_numpy(array).to(DEVICE)


def _states(reader: Reader, pieces: Any) -> torch.Tensor:
    with torch.autocast(DEVICE, torch.bfloat16, enabled=DEVICE == "cuda"):
        return reader.trunk(**pieces.to(DEVICE)).last_hidden_state.float()


@torch.no_grad()
def gloss_vectors(
    reader: Reader, tokenizer: Any, wordnet: WordNet, lessons: Sequence[Lesson]
) -> torch.Tensor:
    """By synset, as the untuned model reads them. Those that no lesson needs are left at zero."""
    needed = sorted(
        {sense for lesson in lessons for each in lesson.targets for sense in (*each.right, *each.wrong)}
    )
    # Without the synset's words, which would draw all of a word's senses together.
    texts = [wordnet.synsets[number].gloss for number in needed]
    vectors = torch.zeros(len(wordnet.synsets), len(reader.head), device=DEVICE)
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
    is_piece = _tensor(places[list(rows)] == np.array([[each.place] for each in targets]))
    pooled = (_states(reader, pieces)[_tensor(np.array(rows))] * is_piece[..., None]).sum(dim=1)
    senses = np.unique([sense for each in targets for sense in (*each.right, *each.wrong)])
    cosines = normalize(pooled @ reader.head) @ glosses[_tensor(senses)].T
    is_right, is_own = np.zeros((2, *cosines.shape), bool)
    for row, each in enumerate(targets):
        is_right[row, np.searchsorted(senses, each.right)] = True
        is_own[row, np.searchsorted(senses, [*each.right, *each.wrong])] = True

    def total(sharpness: float, among: np.ndarray) -> torch.Tensor:
        return (sharpness * cosines).masked_fill(~_tensor(among), -1e4).logsumexp(1)

    # Once against the whole batch, which places the sense, and once against the word's other senses.
    placing = (SHARPNESS * cosines).logsumexp(1) - total(SHARPNESS, is_right)
    parting = total(OWN_SHARPNESS, is_own) - total(OWN_SHARPNESS, is_right)
    weights = _tensor(np.array([each.weight for each in targets], np.float32))
    return (placing + OWN_WEIGHT * parting) @ weights / weights.sum()


def fit(
    wordnet: WordNet, kinds: Sequence[Sequence[Lesson]], seed: int, report: Callable[[str], None]
) -> tuple[Reader, Any]:
    """Once through the lessons. A batch is of one kind."""
    torch.backends.cuda.enable_cudnn_sdp(False)  # it plans anew for each shape of batch
    rng, tokenizer = np.random.default_rng(seed), AutoTokenizer.from_pretrained(BASE)
    reader = Reader().to(DEVICE)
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
    return reader.cpu().eval(), tokenizer
