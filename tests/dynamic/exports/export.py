"""Writes pydantic.jsonl: schemas as Pydantic exports them, each with a text to extract from."""

import datetime
import json
from decimal import Decimal
from enum import Enum
from pathlib import Path
from typing import Annotated, Literal
from uuid import UUID

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter


class Genre(str, Enum):
    DRAMA = "drama"
    COMEDY = "comedy"
    SCIENCE_FICTION = "science_fiction"


class Movie(BaseModel):
    """A film that the text mentions."""

    title: str = Field(min_length=1, description="The title as released.")
    year: int = Field(ge=1888, le=2100)
    genre: Genre
    rating: float | None = Field(default=None, ge=0, le=10)
    cast: list[str] = []


class Address(BaseModel):
    city: str
    postcode: str = Field(pattern=r"^\d{5}$")


class Order(BaseModel):
    model_config = ConfigDict(extra="forbid")

    id: UUID
    placed: datetime.date
    total: Decimal
    ship_to: Address = Field(description="Where it goes.")
    bill_to: Address | None = None
    quantities: dict[str, int]
    size: tuple[int, int]
    tags: set[str] = Field(max_length=3)


class Employee(BaseModel):
    name: str
    reports: list["Employee"] = Field(default=[], max_length=2)


class Cat(BaseModel):
    """A cat."""

    kind: Literal["cat"]
    lives: int = Field(gt=0, lt=10)


class Dog(BaseModel):
    """A dog."""

    kind: Literal["dog"]
    breed: str


class Person(BaseModel):
    model_config = ConfigDict(title="人物")

    name: str = Field(title="姓名", alias="姓名")
    age: int = Field(description="年龄", ge=0, le=150)


CASES: dict[str, tuple[object, str]] = {
    "movie": (Movie, "Salt Road (2010) is a drama with Ana Reyes. It is rated 8.1."),
    "order": (
        Order,
        (
            "Order 3f2b8c1e-9d4a-4b6e-8f21-0c5d7e9a1b34 of 2026-03-14, for 19.90: "
            "2 mugs in a box of 20 by 30, tagged fragile, to Berlin 10115."
        ),
    ),
    "employee": (Employee, "Mara leads the team. Ben reports to her."),
    "pet": (
        Annotated[Cat | Dog, Field(discriminator="kind")],
        "Rex is a dog, a beagle.",
    ),
    "movies": (
        Annotated[list[Movie], Field(max_length=2)],
        "The comedy Low Tide came out in 1999.",
    ),
    "person": (Person, "张三今年30岁。"),
}

if __name__ == "__main__":
    lines = [
        json.dumps(
            {"name": name, "input": text, "schema": TypeAdapter(model).json_schema()},
            ensure_ascii=False,
        )
        for name, (model, text) in CASES.items()
    ]
    Path(__file__).with_name("pydantic.jsonl").write_text("\n".join(lines) + "\n", encoding="utf-8")
