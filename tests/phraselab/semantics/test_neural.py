import math

import numpy as np
import pandas as pd
import pytest

from phraselab.errors import InputError
from phraselab.semantics import neural, neural_extra

needs_extra = pytest.mark.skipif(not neural_extra.is_installed(), reason="Needs the neural extra.")
CAUSAL = "distilbert/distilgpt2"
EMBEDDING = "sentence-transformers/all-MiniLM-L6-v2"


def test_the_missing_extra_is_named(monkeypatch):
    monkeypatch.setattr(neural_extra, "find_spec", lambda name: None)
    for call in (neural.surprisal, neural.embed, neural.inner_states):
        with pytest.raises(InputError, match="“neural” extra"):
            call(["red car"], "any")


@needs_extra
def test_surprisal_equals_the_models_own_loss_by_name_and_from_a_folder(tmp_path):
    import torch
    from transformers import AutoModelForCausalLM, AutoTokenizer

    model = AutoModelForCausalLM.from_pretrained(CAUSAL)
    tokenizer = AutoTokenizer.from_pretrained(CAUSAL)

    def bits(text):
        ids = torch.tensor([tokenizer(tokenizer.bos_token + text).input_ids])
        return model(ids, labels=ids).loss.item() * (ids.shape[1] - 1) / math.log(2)

    phrases = ["red car", "red co-ordinator", "parliamentary tomato", "red car"]
    expected = [bits(f"The {phrase}") - bits(f"The {phrase.split()[0]}") for phrase in phrases]
    found = neural.surprisal([*phrases, "", "word " * 2000], CAUSAL)
    assert found[:4] == pytest.approx(expected, abs=0.01)
    assert np.isnan(found[4:]).all()
    model.save_pretrained(tmp_path)
    tokenizer.save_pretrained(tmp_path)
    assert neural.surprisal(phrases, tmp_path) == pytest.approx(expected, abs=0.01)


@needs_extra
def test_paraphrases_embed_alike():
    vectors = neural.embed(["a large house", "a big home", "tax evasion"], EMBEDDING)
    same, alike, unlike = vectors @ vectors[0]
    assert same == pytest.approx(1, abs=1e-5)
    assert alike > unlike + 0.4


@needs_extra
def test_a_phrases_states_depend_on_nothing_but_its_words():
    phrases = ["red car", "parliamentary co-ordinator", " Red  CAR", "", "word " * 2000]
    states = np.array(neural.inner_states(phrases, EMBEDDING))
    assert np.linalg.norm(states, axis=1) == pytest.approx(1, abs=1e-5)
    assert states[0] == pytest.approx(states[2])
    assert states[1] == pytest.approx(neural.inner_states(phrases[1:2], EMBEDDING)[0], abs=1e-5)


@needs_extra
def test_the_commands_score_new_words_by_an_encoder(offline, tmp_path):
    animals = ["dog", "cat", "horse", "cow", "sheep", "pig", "goat", "lion", "tiger", "fox"]
    things = ["table", "chair", "box", "desk", "shelf", "door", "lamp", "sofa", "cup", "wall"]
    rows = [f"hungry {noun},20,18,0.9" for noun in animals]
    rows += [f"hungry {noun},20,2,0.1" for noun in things]
    new = ["hungry wolf", "hungry cabinet"]
    counts, out = tmp_path / "counts.csv", tmp_path / "out.csv"
    counts.write_text("\n".join(["phrase,shown,chosen,score", *rows, *(f"{p},0,0," for p in new)]))
    model = ("--embedding-model", EMBEDDING, "--out", out)
    offline.run("phrases", "pool", counts, *model)
    wolf, cabinet = pd.read_csv(out, index_col=0)["score"][new]
    assert wolf > cabinet + 0.2

    text = " ".join(f"The hungry {animal} saw a red table." for animal in animals)
    (tmp_path / "toy.txt").write_text(f"{text} " * 20)
    offline.run("corpus", "add", "toy", tmp_path / "toy.txt")
    assert "needs --train" in offline.attempt("phrases", "score", "toy", counts, *model).stderr
    offline.run("phrases", "score", "toy", counts, "--train", counts, *model)
    wolf, cabinet = pd.read_csv(out, index_col=0)["predicted"][new]
    assert wolf > cabinet + 0.2


@needs_extra
def test_an_unsuitable_model_is_refused(tmp_path):
    with pytest.raises(InputError, match="not a causal language model"):
        neural.surprisal(["red car"], EMBEDDING)
    with pytest.raises(InputError, match="not a text encoder"):
        neural.inner_states(["red car"], CAUSAL)
    for call in (neural.surprisal, neural.embed, neural.inner_states):
        with pytest.raises(InputError, match="could not be loaded"):
            call(["red car"], tmp_path)
