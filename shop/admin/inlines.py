"""A page's inline rows may have been deleted by the time it is sent."""

from typing import Any

from django import forms
from django.forms.formsets import ManagementForm
from django.utils.datastructures import MultiValueDict


class Surviving(forms.BaseInlineFormSet[Any, Any, Any]):
    """Takes those rows out of what was sent, and says so. Django would refuse the page for good."""

    data: Any
    files: Any
    model: Any

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.gone: list[int] = []
        sent: Any = ManagementForm(self.data, prefix=self.prefix)
        if self.is_bound and sent.is_valid():
            self._drop_deleted(sent.cleaned_data["INITIAL_FORMS"], sent.cleaned_data["TOTAL_FORMS"])

    def clean(self) -> None:
        if self.gone:
            raise forms.ValidationError(
                "Someone else has removed a row that this page showed. Save again to go on."
            )
        super().clean()

    def _drop_deleted(self, initial: int, total: int) -> None:
        stored, pk = {str(row.pk) for row in self.get_queryset()}, self.model._meta.pk.name
        places = range(min(total, self.absolute_max))
        self.gone = [
            at for at in places[:initial] if self.data.get(f"{self.prefix}-{at}-{pk}") not in stored
        ]
        if self.gone:
            kept = {str(at): to for to, at in enumerate(at for at in places if at not in self.gone)}
            self.data, self.files = self._moved(self.data, kept), self._moved(self.files, kept)
            self.data[f"{self.prefix}-INITIAL_FORMS"] = str(initial - len(self.gone))
            self.data[f"{self.prefix}-TOTAL_FORMS"] = str(len(kept))

    def _moved(self, sent: Any, kept: dict[str, int]) -> MultiValueDict[str, Any]:
        moved: MultiValueDict[str, Any] = MultiValueDict()
        for name, values in sent.lists() if sent else ():
            at, _, field = name.removeprefix(f"{self.prefix}-").partition("-")
            if not (name.startswith(f"{self.prefix}-") and at.isdecimal()):
                moved.setlist(name, values)
            elif at in kept:
                moved.setlist(f"{self.prefix}-{kept[at]}-{field}", values)
        return moved
