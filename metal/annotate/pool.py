"""The sentences that a project labels, and the text around each."""

from dataclasses import replace

from episodes.errors import InputError
from episodes.reading import Texts
from episodes.text.records import DOCUMENT_FIELDS, Record
from episodes.text.sentences import text_key
from metal.annotate.drafts import Draft
from metal.config import TextConfig
from metal.selection.candidates import Candidate, candidates

_CONTEXT_CHARACTERS = 240


class OpenPool(list[Candidate]):
    def __init__(self, texts: Texts, text: TextConfig) -> None:
        super().__init__(candidates(texts, (), text.cutting.by_sentence))
        self.rows = {one.sentence.key: row for row, one in enumerate(self)}

    def in_context(self, one: Draft) -> Draft:
        """With the text around it: that of its own record, or else of the records beside it."""
        if (row := self.rows.get(text_key(one.record.text))) is None:
            return one
        own, size = self[row], _CONTEXT_CHARACTERS
        before = own.record.text[max(own.start - size, 0) : own.start]
        after = own.record.text[own.end : own.end + size]
        return replace(
            one,
            before=before if before.strip() else self._neighbour(own, row - 1)[-size:],
            after=after if after.strip() else self._neighbour(own, row + 1)[:size],
        )

    def extended(self, record: Record, forwards: bool) -> Record:
        """Return a part of a pool's record with its next sentence, or its previous one."""
        number, start = (record.fields.get(name) for name in ("record", "offset"))
        own = [one for one in self if one.number == number]
        if (
            not own
            or not isinstance(start, int)
            or not own[0].record.text.startswith(record.text, start)
        ):
            raise InputError("the pool does not have the text around it")
        end, text = start + len(record.text), own[0].record.text
        if forwards:
            first, last = start, min((one.end for one in own if one.end > end), default=len(text))
        else:
            first, last = max((one.start for one in own if one.start < start), default=0), end
        longer = Record(text[first:last], fields={**record.fields, "offset": first})
        labels = [one.shifted(start - first) for one in record.labels or ()]
        return longer.with_events(labels) if record.is_by_events else longer.with_spans(labels)

    def _neighbour(self, own: Candidate, row: int) -> str:
        other = self[row] if 0 <= row < len(self) else own
        is_beside = abs(other.number - own.number) == 1
        mine, theirs = (
            (one.source, *map(one.fields.get, DOCUMENT_FIELDS))
            for one in (own.record, other.record)
        )
        return other.record.text if is_beside and mine == theirs else ""
