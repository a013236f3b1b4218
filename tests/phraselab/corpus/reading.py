from functools import partial

from phraselab.corpus.ingest import ingest
from phraselab.corpus.settings import IngestSettings
from phraselab.corpus.tags import Tag
from phraselab.parallel import spread_over_cores

one_worker = partial(spread_over_cores, workers=1)


def read(paths, folder, **settings):
    return ingest(paths, folder, IngestSettings(**settings), spread=one_worker)


def tagged(store):
    """Every sentence as a list of (form, lemma, tag name)."""
    sentences = []
    for shard in store.shards():
        tags = [Tag(tag).name for tag in store.lemmas.tags[shard.lemmas]]
        forms, lemmas = store.forms.texts(shard.forms), store.lemmas.texts(shard.lemmas)
        tokens = list(zip(forms, lemmas, tags, strict=True))
        sentences += [tokens[a:b] for a, b in zip(shard.starts, shard.starts[1:], strict=False)]
    return sentences


def texts(store):
    return [" ".join(form for form, _, _ in sentence) for sentence in tagged(store)]
