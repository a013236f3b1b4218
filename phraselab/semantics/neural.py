"""Modern baselines from pretrained models, named as on Hugging Face or by their folder.

They need the `neural` extra. Only weights are loaded: code shipped with a model is never run.
"""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from itertools import groupby
from pathlib import Path

import numpy as np

from phraselab.errors import InputError
from phraselab.progress import Progress, silent
from phraselab.semantics.neural_extra import require_extra

BATCH = 128
# How far through a model its states are read. Its last layers keep too little of how words fit.
DEPTHS = (0.5, 0.75)
MOST_TOKENS = 64  # of a phrase
Tokens = tuple[int, ...]


@contextmanager
def _loading(model: str | Path) -> Iterator[None]:
    require_extra()
    try:
        yield
    except (OSError, ValueError) as error:
        reason = str(error).strip().partition("\n")[0]
        raise InputError(f"The model “{model}” could not be loaded: {reason}") from error


def _batches(texts: Collection[Tokens], progress: Progress, message: str) -> Iterator[list[Tokens]]:
    """Texts of one length together, so that none needs padding."""
    done = 0
    for _, equally_long in groupby(sorted(texts, key=len), len):
        group = list(equally_long)
        for start in range(0, len(group), BATCH):
            progress((done + start) / len(texts), message)
            yield group[start : start + BATCH]
        done += len(group)


def surprisal(
    phrases: Sequence[str], model: str | Path, progress: Progress = silent, lead: str = "The"
) -> np.ndarray:
    """How surprising a causal language model finds each phrase's last word, in bits, where `lead`
    and the phrase begin a text: -log2 P("car" | "The red").

    An empty text, or one too long for the model, gets NaN.
    """
    parts = [phrase.split() for phrase in phrases]
    rows = [row for row, words in enumerate(parts) if words]
    continuations = [(" ".join([lead, *parts[row][:-1]]), parts[row][-1]) for row in rows]
    values = np.full(len(phrases), np.nan)
    values[rows] = _LanguageModel(model).bits(continuations, progress)
    return values


class _LanguageModel:
    def __init__(self, model: str | Path) -> None:
        with _loading(model):
            from transformers import AutoModelForCausalLM, AutoTokenizer

            self.tokenizer = AutoTokenizer.from_pretrained(str(model))
            self.model = AutoModelForCausalLM.from_pretrained(str(model), dtype="float32").eval()
        # An encoder loads too, but with an untrained head or a view of the word it is to predict.
        if type(self.model).__name__ not in (self.model.config.architectures or ()):
            raise InputError(f"“{model}” is not a causal language model, which surprisal needs.")

    def bits(self, continuations: list[tuple[str, str]], progress: Progress) -> np.ndarray:
        """-log2 P(word | context) for each (context, word)."""
        import torch

        if not continuations:
            return np.empty(0)
        contexts = self._encode([context for context, _ in continuations])
        texts = self._encode([" ".join(pair) for pair in continuations])
        # One pass over a prefix scores every token that follows it, so phrases share most passes.
        wanted: dict[Tokens, list[tuple[int, int]]] = {}
        longest = getattr(self.model.config, "max_position_embeddings", 512)
        bits = np.full(len(texts), np.nan)
        for row, (context, text) in enumerate(zip(contexts, texts, strict=True)):
            if len(text) <= longest:
                bits[row] = 0
                for place in range(len(context), len(text)):
                    wanted.setdefault(tuple(text[:place]), []).append((row, text[place]))
        for batch in _batches(wanted, progress, "Computing surprisal"):
            with torch.inference_mode():
                logits = self.model(torch.tensor(batch), logits_to_keep=1, use_cache=False).logits
                chances = logits[:, -1].log_softmax(-1).numpy()
            for prefix, chance in zip(batch, chances, strict=True):
                for row, token in wanted[prefix]:
                    bits[row] -= chance[token] / np.log(2)
        return bits

    def _encode(self, texts: list[str]) -> list[list[int]]:
        start = [] if self.tokenizer.bos_token_id is None else [self.tokenizer.bos_token_id]
        return [start + ids for ids in self.tokenizer(texts, add_special_tokens=False).input_ids]


def inner_states(
    phrases: Sequence[str], model: str | Path, progress: Progress = silent
) -> list[np.ndarray]:
    """For each phrase, a unit vector of what a text encoder's middle layers make of it, averaged
    over its tokens. Case and spacing are ignored."""
    with _loading(model):
        import torch
        from transformers import AutoModel, AutoTokenizer

        tokenizer = AutoTokenizer.from_pretrained(str(model))
        encoder = AutoModel.from_pretrained(str(model), dtype="float32").eval()
    if encoder.config.is_encoder_decoder or not tokenizer("").input_ids:
        raise InputError(f"“{model}” is not a text encoder, such as all-mpnet-base-v2.")
    if not phrases:
        return []
    texts = [" ".join(phrase.lower().split()) for phrase in phrases]
    tokens = list(map(tuple, tokenizer(texts, truncation=True, max_length=MOST_TOKENS).input_ids))
    layers = [round(depth * encoder.config.num_hidden_layers) for depth in DEPTHS]
    states: dict[Tokens, np.ndarray] = {}
    for batch in _batches(dict.fromkeys(tokens), progress, "Reading the phrases with the model"):
        with torch.inference_mode():
            found = encoder(torch.tensor(batch), output_hidden_states=True).hidden_states
            means = [torch.nn.functional.normalize(found[layer].mean(1)) for layer in layers]
            states.update(zip(batch, torch.hstack(means).numpy() / len(layers) ** 0.5, strict=True))
    return [states[text] for text in tokens]


def embed(texts: Sequence[str], model: str | Path, progress: Progress = silent) -> np.ndarray:
    """A sentence-embedding model's unit vector for each text."""
    with _loading(model):
        from sentence_transformers import SentenceTransformer

        encoder = SentenceTransformer(str(model))
    parts = []
    for start in range(0, len(texts), 8 * BATCH):
        progress(start / len(texts), "Embedding sentences")
        batch = list(texts[start : start + 8 * BATCH])
        parts.append(encoder.encode(batch, normalize_embeddings=True, show_progress_bar=False))
    return np.concatenate(parts) if parts else np.empty((0, 0), np.float32)
