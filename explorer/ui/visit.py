"""All the work of one browser tab, and the rules by which files change it.

Nothing here calls Streamlit, which may stop a page at any such call. So a change is made whole or not at all.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from itertools import count
from typing import Any

from explorer.engine import Corpus, ExplorerError
from explorer.samples import DEFAULT_SAMPLE
from explorer.ui import files
from explorer.ui.choices import Choices, is_private
from explorer.ui.files import File, FileList

_ROOM = ("projector", "hub_models")  # these describe the room and the visitor's tokenizers, not a view
TEST_TEXT = "compare.test"  # the list of files that Compare scores on, if any
MERGES_IN_USE = "check.list"  # the list whose merges are checked, if any
_next_generation = count().__next__


@dataclass
class Visit:
    choices: Choices = field(default_factory=Choices)
    lists: dict[str, FileList] = field(default_factory=dict)
    before_lesson: Choices | None = None  # a lesson sets its own values, and the visitor's wait here

    # The rest is not part of the browser's copy.
    generation: int = field(default_factory=_next_generation)  # new with the corpus, and with new choices
    default_corpus: str = DEFAULT_SAMPLE  # of the view on screen, until the visitor chooses one
    problem: str | None = None  # why a link, a session file or the browser's copy did not open
    refusals: dict[str, str] = field(default_factory=dict)  # by list, why its latest files were not taken

    def files_in(self, name: str) -> FileList:
        return self.lists.get(name) or FileList()

    def replace_choices(self, choices: Choices) -> None:
        """As a link or a lesson does. What belongs to the tab and not to a view stays."""
        choices.values |= {
            n: value for n, value in self.choices.values.items() if is_private(n) or n in _ROOM
        }
        self.choices = choices
        self.generation = _next_generation()

    def choose_corpus(self, name: str) -> None:
        self.choices.change_corpus(name)
        self.generation = _next_generation()

    def set_corpus(self, name: str, corpus: Corpus) -> None:
        """Fill a list with text that needs no reading."""
        self.lists[name] = FileList([File.of_corpus(corpus)])

    def bring(self, name: str) -> None:
        """Turn to a corpus that the visitor has just given. It is still theirs when a lesson ends."""
        self.choose_corpus(name)
        if self.before_lesson:
            self.before_lesson.change_corpus(name)

    def add(self, name: str, new: Sequence[File]) -> None:
        """Take files that the visitor chose, or none of them if they do not fit."""
        listed = list(self.files_in(name))
        chosen = [_placed(file, listed) for file in new]
        if name in files.ONE_AT_A_TIME and chosen:
            listed = chosen[-1:]
        try:
            _check_room(name, listed)
        except ExplorerError as problem:
            self.refusals[name] = str(problem)
            return
        self._change(name, listed)
        if name in files.MERGE_LISTS:
            self.choices.put(MERGES_IN_USE, name)
        if set(chosen) & set(self._usable(name)):
            self._put_to_use(name)

    def has_room(self, name: str, file: File) -> bool:
        """If it has none, the list's refusal says why."""
        try:
            _check_room(name, [*self.files_in(name), file])
        except ExplorerError as problem:
            self.refusals[name] = str(problem)
            return False
        return True

    def remove(self, name: str, id: str) -> None:
        self._change(name, (file for file in self.files_in(name) if file.id != id))
        if name in files.OWN_CORPORA and not self._usable(name):
            if self.before_lesson and self.before_lesson.values.get("corpus") == name:
                self.before_lesson.change_corpus(DEFAULT_SAMPLE)
            if self.choices.values.get("corpus") == name:
                self.choose_corpus(DEFAULT_SAMPLE)

    def set_option(self, name: str, id: str, option: str, value: Any) -> None:
        """Read one file in another way. An answer that makes it usable is as good as adding it."""
        old = self.files_in(name)
        self._change(
            name, (replace(f, options=f.options | {option: value}) if f.id == id else f for f in old)
        )
        was, now = ({file.id for file in each.usable()} for each in (old, self.lists[name]))
        if id in now - was:
            self._put_to_use(name)

    def _usable(self, name: str) -> list[File]:
        return self.files_in(name).usable() if name in (*files.OWN_CORPORA, *files.TEST_LISTS) else []

    def _put_to_use(self, name: str) -> None:
        if name in files.TEST_LISTS:
            self.choices.put(TEST_TEXT, name)
        elif self.choices.values.get("corpus") != name:
            self.bring(name)

    def _change(self, name: str, listed: Iterable[File]) -> None:
        """Steps and sizes are reset only if the text that is being trained on is now another."""
        old, new = self.files_in(name), FileList(listed)
        self.lists[name] = new
        self.refusals.pop(name, None)
        if name not in files.OWN_CORPORA or not new.usable() or _is_same_text(old, new):
            return
        if self.choices.values.get("corpus") == name:
            self.bring(name)
        elif self.before_lesson and self.before_lesson.values.get("corpus") == name:
            self.before_lesson.change_corpus(name)

    def to_json(self) -> dict[str, Any]:
        """The browser's copy. It names the files, whose data the browser holds beside it."""
        return {
            "choices": asdict(self.choices),
            "before_lesson": self.before_lesson and asdict(self.before_lesson),
            "files": [
                {"list": name, "id": file.id, "name": file.name, "size": file.size, "options": file.options}
                for name, listed in self.lists.items()
                for file in listed
            ],
        }

    @classmethod
    def from_json(cls, copy: Mapping[str, Any], data: Mapping[str, bytes]) -> "Visit":
        """`data` is by file id. A copy of the wrong shape raises TypeError, KeyError or ValueError."""
        lists: dict[str, list[File]] = {}
        for entry in copy["files"]:
            name, id, options = str(entry["name"]), str(entry["id"]), dict(entry["options"])
            lists.setdefault(entry["list"], []).append(
                File(name, data.get(id), options, id, int(entry["size"]))
            )
        for name, listed in lists.items():
            _check_room(name, listed)
        return cls(
            _choices(copy["choices"]),
            {name: FileList(listed) for name, listed in lists.items()},
            _choices(copy["before_lesson"]) if copy["before_lesson"] else None,
        )


def _choices(parts: Any) -> Choices:
    return Choices(**{name: dict(part) for name, part in dict(parts).items()})


def _placed(file: File, listed: list[File]) -> File:
    """Put a file in the list: in its old place if it was missing, and not twice. Returns it as listed."""
    for place, other in enumerate(listed):
        if other.data is None and other.name == file.name:
            listed[place] = replace(file, options=other.options)
            return listed[place]
        if other.data is not None and (other.name, other.data) == (file.name, file.data):
            return other
    listed.append(file)
    return file


def _check_room(name: str, listed: Sequence[File]) -> None:
    if len(listed) > files.MOST_FILES:
        raise ExplorerError(f"That is more than {files.MOST_FILES} files. Join some of them into one.")
    if sum(file.size for file in listed) > files.LIST_BYTES[name]:
        subject = listed[0].name if len(listed) == 1 else "The upload, with the files already listed,"
        raise ExplorerError(
            f"{subject} is over the limit of {files.LIST_BYTES[name] / 1e6:g} MB, so it was not added. "
            "Choose a smaller file" + (", or remove one first." if len(listed) > 1 else ".")
        )


def _is_same_text(old: FileList, new: FileList) -> bool:
    if any(file.data is None for file in (*old, *new)):  # then only names and sizes can be compared
        return [(f.name, f.size) for f in old.usable()] == [(f.name, f.size) for f in new.usable()]
    try:
        return old.corpus().fingerprint == new.corpus().fingerprint
    except ExplorerError:
        return False
