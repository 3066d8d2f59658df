"""One split as a gallery: the scores that the server gives its photos, and which of them match."""

from dataclasses import replace

import numpy as np

from composight import Query, Recognizer
from composight_training.backbones import Backbone

LEAST_IMAGES = 5


class Gallery:
    """`vocabulary` is that of the labels, which the model may have other words for."""

    def __init__(self, model_folder, samples, vocabulary):
        recognizer = Recognizer.load(model_folder)
        self.planner, self.vocabulary = recognizer.planner, vocabulary
        self.labels = [sample.composition for sample in samples]
        model, backbone = recognizer.model, Backbone.from_model(model_folder)
        paths, self._scenes = [sample.image for sample in samples], None
        if model.regions:
            features, regions = backbone.regions(paths)
            self._scenes = model.scenes(features, regions)
        else:
            features = backbone.features(paths)
        self.vectors = model.image_vectors(features)
        self.embeddings = model.layout.embedding_of(self.vectors)

    def scores(self, query, like=None):
        """For a text, or a `Query` in the labels' words. `like` is the row of an example."""
        if isinstance(query, str):
            query = self.planner.parse(query)
        else:
            read = self.planner.parser.parse_one(replace(query, other_words=()).label)
            query = replace(read, other_words=(*query.other_words, *read.other_words))
        if like is not None:
            return self.planner.plan(query, self.vectors[like]).scores(self.vectors)
        if self._scenes is None:
            return self.planner.plan(query).scores(self.vectors)
        return self.planner.plan_scene(query).match(self._scenes).scores

    def having(self, query):
        """By the labels. A parent is met by its children."""
        members = self.vocabulary.members
        objects = {*members(query.object, "object")}
        wanted = [{*members(name, "attribute")} for name in query.attributes]
        return np.array(
            [
                label.object in objects and all(each & {*label.attributes} for each in wanted)
                for label in self.labels
            ]
        )

    def pairs(self):
        """Each attribute with each object, and how many photos have both."""
        words = self.vocabulary
        queries = (Query((a,), o) for o in words.objects for a in words.attributes)
        return {query: int(self.having(query).sum()) for query in queries}

    def common_pairs(self):
        return [query for query, count in self.pairs().items() if count >= LEAST_IMAGES]
