"""SIGKILL for scans, switches, backups and restores, each at a random moment of its work.

After a kill the gallery must open and be sound. After the command has been run again, every photo
must have the label and metadata that it was last given, whatever its name is by then.
"""

import multiprocessing
import random
import shutil
import signal
import time
from collections import Counter
from contextlib import suppress
from functools import partial

from composight.errors import ComposightError, StorageError
from composight.model.manifest import read_manifest
from composight_index import Gallery, backup, restore
from composight_index.storage.store import Store, has_gallery
from tests.index.galleries import picture

PHOTOS = 24
# Each child is forked from a process that has the imports behind it, and no threads.
_CONTEXT = multiprocessing.get_context("forkserver")
_CONTEXT.set_forkserver_preload([__name__, "alembic.command", "faiss"])


def _scan(data, folder, begin):
    with Gallery.open(data) as gallery:
        begin()
        gallery.sync(folder)


def _switch(data, model, begin):
    with Gallery.open(data) as gallery:
        begin()
        gallery.switch(model)


def _copy(copy, source, target, begin):
    begin()
    copy(source, target)


def _child(work, pipe):
    work(partial(pipe.send, "begun"))


class Kills:
    KINDS = ("scan", "switch", "backup", "restore")

    def __init__(self, root, models, seed=0):
        self.kills, self.faults = Counter(), []
        self._root, self._models, self._rng = root, models, random.Random(seed)
        self._data, self._library = root / "data", root / "library-0"
        self._seconds, self._entered, self._turn = {}, {}, 0
        for number in range(PHOTOS):
            path = self._library / ("share" if number % 2 else "own") / f"{number}.png"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(picture(number))
        with Gallery.open(self._data, models[0]) as gallery:
            gallery.sync(self._library)
            for image in gallery.images().items:
                self._enter(gallery, image.id)

    def run(self, kind, count):
        """A command that ends before its kill does not count."""
        while self.kills[kind] < count:
            self._turn += 1
            try:
                getattr(self, f"_try_{kind}")()
            except ComposightError as error:
                self.faults.append(f"{kind} {self._turn}: {error}")
                return

    def _try_scan(self):
        self._rng.choice([self._rename, self._swap, self._toggle_share, self._move])()
        self._rename()
        self._kill("scan", partial(_scan, self._data, self._library))
        with Gallery.open(self._data) as gallery:
            self._check_sound(gallery)
            gallery.sync(self._library)
            self._check_whole(gallery)
            self._enter(gallery, self._rng.choice(gallery.images().items).id)

    def _try_switch(self):
        with Store(self._data) as store:
            store.models.prune(keep=1)  # So that the switch has a model to copy.
            old = store.database.state().model
        model = self._rng.choice([m for m in self._models if read_manifest(m).id != old])
        self._kill("switch", partial(_switch, self._data, model))
        with Gallery.open(self._data) as gallery:
            active = gallery.recognizer.model.id
            self._expect(active in (old, read_manifest(model).id), "a third model is active")
            self._check_whole(gallery)
            gallery.switch(model)
        self._check_folder(self._data)

    def _try_backup(self):
        backups = self._root / "backups"
        self._kill("backup", partial(_copy, backup, self._data, backups / "killed"))
        if (backups / "killed").exists():
            self._check_folder(backups / "killed")
        backup(self._data, backups / "next")
        self._check_folder(backups / "next")
        held = {path.name for path in backups.iterdir()}
        self._expect(held <= {"killed", "next"}, f"left behind: {held}")
        shutil.rmtree(backups)

    def _try_restore(self):
        saved, restored = self._root / "saved", self._root / "restored"
        backup(self._data, saved)
        self._kill("restore", partial(_copy, restore, saved, restored))
        opens = False
        if has_gallery(restored):
            with suppress(StorageError), Store(restored):
                opens = True
        if not opens:
            restore(saved, restored)
        self._check_folder(restored)
        shutil.rmtree(saved)
        shutil.rmtree(restored)

    def _kill(self, kind, work):
        """The first run of a kind is left to finish, and shows how long the work takes."""
        ours, theirs = _CONTEXT.Pipe()
        child = _CONTEXT.Process(target=_child, args=(work, theirs))
        child.start()
        theirs.close()
        with ours:
            ours.recv()
        began = time.monotonic()
        child.join(self._rng.uniform(0, self._seconds[kind]) if kind in self._seconds else 120)
        child.kill()
        child.join()
        if child.exitcode == -signal.SIGKILL:
            self.kills[kind] += 1
        else:
            self._expect(child.exitcode == 0, f"{kind} failed by itself")
            self._seconds[kind] = max(time.monotonic() - began, 0.9 * self._seconds.get(kind, 0))
        child.close()

    def _enter(self, gallery, id):
        data, metadata = gallery.file(id).data, {"entry": self._rng.randrange(10**9)}
        gallery.put(id, data, metadata)
        name = self._rng.choice(gallery.recognizer.vocabulary.objects)
        self._entered[data] = gallery.labels.set(id, [], name).composition, True, metadata

    def _files(self):
        return sorted(self._library.rglob("*.png"))

    def _rename(self):
        for path in self._rng.sample(self._files(), 2):
            # From few names, so that photos come back to names that they or others have had.
            if not (new := path.with_name(f"{self._rng.randrange(PHOTOS)}.png")).exists():
                path.rename(new)

    def _swap(self):
        paths = self._rng.sample(self._files(), 10)
        contents = [path.read_bytes() for path in paths]
        for path, content in zip(paths, contents[1:] + contents[:1], strict=True):
            path.write_bytes(content)

    def _toggle_share(self):
        mounted, away = self._library / "share", self._root / "share"
        away.rename(mounted) if away.exists() else mounted.rename(away)

    def _move(self):
        self._library = self._library.rename(self._root / f"library-{self._turn}")

    def _expect(self, holds, fault):
        if not holds:
            self.faults.append(f"turn {self._turn}: {fault}")

    def _check_folder(self, data):
        with Store(data) as store:
            self._expect(not store.models.faults(), "a kept model is damaged")
        with Gallery.open(data) as gallery:
            self._check_whole(gallery)
        litter = [*data.rglob("*.unfinished"), *data.glob("copy-unfinished")]
        self._expect(not litter, f"left behind: {litter}")

    def _check_sound(self, gallery):
        """Returns each image's bytes, which reading has checked against its hash."""
        images = gallery.images(limit=1000).items
        hits = gallery.search(gallery.recognizer.vocabulary.objects[0], top_k=1000).hits
        found = sorted(hit.image.id for hit in hits)
        self._expect(found == [image.id for image in images], "search and records differ")
        return {image.id: gallery.file(image.id).data for image in images}

    def _check_whole(self, gallery):
        files = {path.relative_to(self._library).as_posix(): path for path in self._files()}
        stored = self._check_sound(gallery)
        wanted = {id: path.read_bytes() for id, path in files.items()}
        self._expect(stored == wanted, "the images are not the folder's")
        labels = {label.id: label for label in gallery.labels.page(limit=1000).items}
        for id, data in stored.items():
            label = labels.get(id)
            held = label and (label.composition, label.confirmed, gallery.get(id).metadata)
            self._expect(held == self._entered[data], f"{id} has {held}")
