"""What every section of a config is made of."""

from typing import Annotated, Any

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
)


def _as_list(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


type Several[Item] = Annotated[tuple[Item, ...], BeforeValidator(_as_list)]
"""A list, or one value that stands for a list of one."""
Share = Annotated[float, Field(ge=0, le=1)]


class Section(BaseModel):
    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        serialize_by_alias=True,
    )
