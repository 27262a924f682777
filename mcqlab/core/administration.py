"""One sitting of a test: who answered which versions, and how that is scored and analysed."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

from mcqlab.core.history import BankHistory
from mcqlab.core.items import Bank, Item
from mcqlab.core.responses import Blanks, ItemAnswers, Responses, Scoring
from mcqlab.core.versions import Variant, Version

Model = Literal["rasch", "2pl", "3pl"]
# What sets the bank's scale: an administration, by its number, or the parameters in the bank's file.
ScaleSource = int | Literal["imported"]


@dataclass(frozen=True)
class AnalysisSettings:
    """`reference` is the group that others are compared with. `anchors` is a CSV table of fixed parameters."""

    model: Model | None = None
    priors: bool = True
    group: str | None = None
    reference: str | None = None
    blanks: Blanks = "auto"
    anchors: str | None = None


@dataclass(frozen=True)
class Tie:
    """Says which version of a bank's item was sat. `letters` renames the options that the file labelled otherwise.

    An item that came without a key takes `keys` and `scoring` from here.
    """

    uid: int
    version: int
    letters: dict[str, str] = field(default_factory=dict)
    keys: tuple[str, ...] | None = None
    scoring: Scoring | None = None


@dataclass(frozen=True)
class Rescoring:
    """What a decision changes of one item in one administration. `keys` are labelled as in its file."""

    administration: int
    position: int
    keys: tuple[str, ...] | None = None
    scoring: Scoring | None = None


@dataclass(frozen=True)
class AdministeredItem:
    """A column of answers as it was uploaded, with all that has been laid over it since."""

    uid: int
    uploaded: ItemAnswers
    tie: Tie | None = None
    rescorings: tuple[Rescoring, ...] = ()
    is_anchor: bool | None = None

    def resolve(self, history: BankHistory, is_scored: bool) -> tuple[ItemAnswers, "Column"]:
        """Under the bank's id for it and the letters of the version that was sat, and scored as last decided."""
        answers, tie = self.uploaded, self.tie
        letters, item = tie.letters if tie else {}, history.items[tie.uid] if tie else None
        version = item.versions[tie.version] if item and tie else None
        if tie and version and not is_scored:
            options = dict.fromkeys(
                [*(letters.get(label, label) for label in answers.options), *version.content.letters]
            )
            keys = tie.keys or tuple(letters.get(label, label) for label in answers.keys)
            count, scoring = len(version.content.letters), tie.scoring or answers.scoring
            answers = replace(answers, options=tuple(options), keys=keys, option_count=count, scoring=scoring)
        for each in self.rescorings:
            answers = answers.rescored(each.keys and [letters.get(label, label) for label in each.keys], each.scoring)
        if item and history.current.get(item.tags.item_id) is item:
            answers = replace(answers, item_id=item.tags.item_id)
        elif answers.item_id in history.current:
            answers = replace(answers, item_id=f"{answers.item_id} (not in the bank)")
        return answers, Column(self, version)


@dataclass(frozen=True)
class Column:
    """The item behind a column of answers. One outside the bank has no version."""

    source: AdministeredItem
    version: Version | None

    @property
    def uid(self) -> int:
        return self.version.uid if self.version else self.source.uid

    def as_uploaded(self, keys: Iterable[str]) -> tuple[str, ...]:
        """Letters of the version, as the file labelled them."""
        labels = {letter: label for label, letter in self.source.tie.letters.items()} if self.source.tie else {}
        return tuple(labels.get(key, key) for key in keys)


@dataclass(frozen=True)
class Administration:
    """`columns` are in the order of the responses' items. `cut` is a proportion correct.

    `digest` names the people and their answers, which never change. `damage` says why they cannot be read, if so.
    """

    number: int
    responses: Responses
    columns: tuple[Column, ...]
    settings: AnalysisSettings = field(default_factory=AnalysisSettings)
    cut: float | None = None
    digest: str = ""
    damage: str = ""

    @classmethod
    def of(
        cls, responses: Responses, history: BankHistory, settings: AnalysisSettings, cut: float | None = None
    ) -> "Administration":
        """Of responses that were just read with this bank. The items outside it get uids that no bank has."""
        versions = [item.version if (item := history.current.get(item_id)) else None for item_id in responses.item_ids]
        columns = tuple(
            Column(AdministeredItem(version.uid, answers, Tie(version.uid, version.number)), version)
            if version
            else Column(AdministeredItem(-position, answers), None)
            for position, (answers, version) in enumerate(zip(responses.items, versions, strict=True), 1)
        )
        return cls(0, responses, columns, settings, cut)

    @property
    def title(self) -> str:
        return f"{self.number}. {self.responses.name}" if self.number else self.responses.name

    @cached_property
    def positions(self) -> dict[str, int]:
        """By item id."""
        return {item_id: position for position, item_id in enumerate(self.responses.item_ids)}

    def item(self, item_id: str) -> tuple[ItemAnswers, Column]:
        position = self.positions[item_id]
        return self.responses.items[position], self.columns[position]

    def item_as_sat(self, history: BankHistory, item_id: str) -> Item | None:
        """In the words of its version, if it has one, and under this administration's key."""
        answers, column = self.item(item_id)
        if not column.version:
            return None
        item = replace(history.items[column.uid].as_item(column.version), item_id=item_id)
        return (
            item
            if self.responses.is_scored or not set(answers.keys) & set(item.option_texts)
            else item.with_keys(answers.keys)
        )

    def bank_as_sat(self, history: BankHistory) -> Bank:
        items = filter(None, (self.item_as_sat(history, item_id) for item_id in self.positions))
        statistics = {
            item_id: history.items[column.uid].supplied_for(column.version).statistics
            for item_id, column in zip(self.positions, self.columns, strict=True)
            if column.version
        }
        return Bank(tuple(items), history.name, statistics)

    @cached_property
    def variants(self) -> dict[str, Variant]:
        """By item id. Answers that came as right and wrong were marked by their version's own key."""
        return {
            answers.item_id: column.version.variant(None if self.responses.is_scored else answers.keys)
            if column.version
            else Variant(column.uid, 0, frozenset(answers.keys))
            for answers, column in zip(self.responses.items, self.columns, strict=True)
        }
