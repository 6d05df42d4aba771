"""The Korean and Chinese administrative divisions, under each of their spellings."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cache
from typing import NamedTuple

from newsfold.text.language import Language, vocabulary

_CITY = {"ko": "시", "zh": "市"}
_OTHER_SUFFIX = re.compile("(?:군|(?<=..)盟|地区)$")


class Place(NamedTuple):
    key: str
    province: str
    """The key of the province that it is, or is in."""


class Meaning(NamedTuple):
    place: Place
    is_sure: bool
    """The spelling is no common word."""


Gazetteer = Mapping[str, list[Meaning]]
"""What each spelling may mean, with a province before a city of the same name."""


@cache
def gazetteer(language: Language) -> Gazetteer:
    listed = vocabulary(language)
    meanings: defaultdict[str, list[Meaning]] = defaultdict(list)
    cities: list[tuple[str, str]] = []
    for entry, own_cities in listed.provinces.items():
        province = entry.partition("/")[0].rstrip("?")
        cities += [(city, province) for city in own_cities.split()]
        for name in entry.split("/"):
            meanings[name.rstrip("?")].append(Meaning(Place(province, province), not name.endswith("?")))
    for province, districts in listed.districts.items():
        for name in districts.split():
            meanings[name].append(Meaning(Place(province, province), True))

    spellings = [(list(_spellings(city, _CITY[language])), province) for city, province in cities]
    short_names = [*meanings, *(own[0][0] for own, _ in spellings)]
    for own, province in spellings:
        short = own[0][0]
        place = Place(short if short_names.count(short) == 1 else f"{province} {short}", province)
        for name, is_sure in own:
            meanings[name].append(Meaning(place, is_sure))
    return dict(meanings)


def _spellings(entry: str, city_suffix: str) -> Iterator[tuple[str, bool]]:
    """A city's short name, then those with a suffix."""
    first, *others = entry.split("/")
    name = first.rstrip("?")
    # 州 is a suffix only in an autonomous prefecture, whose full name follows. In 杭州 it is part of the name.
    short = name.removesuffix("州") if others and name.endswith("州") else _OTHER_SUFFIX.sub("", name)
    yield short, name == first
    for full in (name + city_suffix if short == name else name, *others):
        yield full, True
