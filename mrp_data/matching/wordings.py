"""What common wordings of sex, race and education mean, as the set of groups that each covers.

A label has a meaning only if every word of it is understood, negations included.
"""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence

from mrp_data.files.labels import is_no_answer, label_key
from mrp_data.files.table import Table

_SEXES = {
    "male": r"m|males?|m[ae]n|männlich|männer|hommes?|hombres?|masculin[eo]?",
    "female": r"f|females?|wom[ae]n|weiblich|frauen|femmes?|mujer(es)?|f[eé]m[ie]nin[eo]?",
}
_LATINO = r"(hispanics?|latin[oaxe]s?( [aox]\b)*|spanish)"
_RACES = {
    "hispanic": rf"{_LATINO}( (or )?{_LATINO})*",
    "white": r"whites?|caucasian",
    "black": r"blacks?|african americans?",
    "pacific": r"(native )?hawaiian|(other )?pacific islander",
    "native": r"native american|american indian|alaskan? native|indigenous",
    "asian": r"asians?( american)?",
    "middle eastern": r"middle eastern|north african",
    "mixed": r"mixed|(multi|bi) ?racial|(2|two or more|multiple|more than one) races?",
    "other": r"(all |some )?others?|another|something else",
}
_RACE_FILLERS = r"or|and|alone|only|races?|of|any|origin|ethnicity"
_SCHOOL = r"(high ?school|hs)"
# From least to most. Where two phrases start at the same word, the first listed is taken.
_EDUCATIONS = {
    "no school": rf"some {_SCHOOL}( no diploma)?|{_SCHOOL} (incomplete|dropout|no diploma)"
    r"|9th to 12th grade no diploma|less than 9th grade",
    "school": rf"{_SCHOOL}( grad(uate)?)?|ged",
    "some college": r"some (college|university)( (but )?no degree)?",
    "associate": r"((2|two) (year|yr)|associate( ?s)?)( college)?",
    "bachelor": r"((4|four) (year|yr)|bachelor( ?s)?|college|university|ba|bs)( college)?"
    r"( grad(uate)?)?",
    "postgraduate": r"post ?grad(uate)?|(graduate|professional|advanced) degree|master( ?s)?"
    r"|graduate or professional|doctora(te|l)|ph ?d",
}
_EDUCATION_FILLERS = r"or|and|a|degree|diploma|equivalent|completed|only"
_ASIDE = re.compile(r"\((?![^)]*\b(no|not|non|without|incomplete)\b)[^)]*\)", re.IGNORECASE)

# The codes of the Cooperative Election Study (CES, once CCES), from 1 up, by its column names.
_CES_CODES = {
    "gender": ("Male", "Female"),
    "gender4": ("Man", "Woman", "Non-binary", "Other"),
    "race": (
        *("White", "Black", "Hispanic", "Asian"),
        *("Native American", "Mixed", "Other", "Middle Eastern"),
    ),
    "educ": ("No HS", "High school graduate", "Some college", "2-year", "4-year", "Post-grad"),
}
_CES_COLUMNS = ("inputstate", "birthyr", "commonweight")


def kind_of(labels: Sequence[str]) -> str | None:
    """Sex, race or education, if all the labels are wordings of it."""
    return next((kind for kind, read in _READERS.items() if all(map(read, labels))), None)


def meaning(label: str, kind: str) -> set[str]:
    """The groups that a label covers: none if it is not understood."""
    return _READERS[kind](label)


def by_meaning(labels: Iterable[str], levels: Sequence[str]) -> dict[str, list[str]]:
    """For each label that is understood, the levels that it overlaps."""
    if len(levels) < 2 or not (kind := kind_of(levels)):
        return {}
    groups = {level: meaning(level, kind) for level in levels}
    holder = None
    for group in {"race": _RACES, "education": _EDUCATIONS}.get(kind, ()):
        if holders := [level for level in levels if group in groups[level]]:
            holder = holders[0]
        elif kind == "education" and holder:  # "Some college" holds two-year degrees too
            groups[holder].add(group)
        elif kind == "race" and group not in ("hispanic", "white"):
            for level in (level for level in levels if "other" in groups[level]):
                groups[level].add(group)
    meanings = {label: meaning(label, kind) for label in labels if not is_no_answer(label)}
    found = list(meanings.values())
    if len(found) > 1 and all(found) and not any("postgraduate" in each for each in found):
        for label, covered in meanings.items():  # "College degree" is the top of this scale
            if "bachelor" in covered and label not in levels:
                covered.add("postgraduate")
    return {
        label: [level for level in levels if groups[level] & covered]
        for label, covered in meanings.items()
        if covered
    }


def ces_wordings(survey: Table, column: str) -> dict[str, str]:
    """What a column's codes stand for, if the file's names and codes show it to be the CES."""

    def unused_codes(name: str) -> int:
        """-1 if the file has no such column, or other codes in it."""
        if name not in _CES_CODES or (found := survey.find(name)) is None:
            return -1
        used = set(survey.labels(found).categories)
        codes = {str(code + 1) for code in range(len(_CES_CODES[name]))}
        return len(codes - used) if used <= codes else -1

    if unused_codes(name := label_key(column)) < 0:
        return {}
    unused = {unused_codes("race"), unused_codes("educ")}
    if unused != {0} and not (any(map(survey.find, _CES_COLUMNS)) and max(unused) >= 0):
        return {}
    return {str(code): wording for code, wording in enumerate(_CES_CODES[name], 1)}


def _plain(label: str) -> str:
    return " ".join(re.findall(r"\w+", label_key(label).replace("_", " ")))


def _phrases(text: str, phrases: Mapping[str, str], fillers: str) -> set[str]:
    """The groups that a text names, if it has no other words."""
    found = set()
    while text := text.strip():
        for group, pattern in (*phrases.items(), ("", fillers)):
            if start := re.match(rf"({pattern})\b", text):
                found.add(group)
                text = text[start.end() :]
                break
        else:
            return set()
    return found - {""}


def _sex(label: str) -> set[str]:
    return {sex for sex, words in _SEXES.items() if re.fullmatch(words, label_key(label))}


def _race(label: str) -> set[str]:
    text = _plain(label)
    if negated := re.fullmatch(r"(?:not |non ?)(.+)", text):
        excluded = _phrases(negated[1], _RACES, _RACE_FILLERS)
        if len(excluded) == 1:
            return set(_RACES) - excluded
    text, denials = re.subn(rf"\b(not (of )?|non ?){_RACES['hispanic']}|\bnh\b", "", text)
    groups = _phrases(text, _RACES, _RACE_FILLERS)
    if "hispanic" in groups and len(groups) > 1:  # "White, Hispanic", but not "Black or Hispanic"
        is_either = denials or re.search(r" or (?!latin|african)|/(?!latin)", label_key(label))
        return set() if is_either else {"hispanic"}
    return groups


def _education(label: str) -> set[str]:
    text = _plain(_ASIDE.sub("", label).replace("+", " or more").replace("<", "below "))
    steps = list(_EDUCATIONS)
    if _phrases(text, {"no school": _EDUCATIONS["no school"]}, "or"):
        return {"no school"}
    below = r"(no|non|less than|below|without|did not (graduate( from)?|finish|complete)) "
    text, is_below = re.subn(f"^{below}", "", text)
    text, and_less = re.subn(r" (or|and) (less|lower|below)$", "", text)
    text, and_more = re.subn(r" (or|and) (more|higher|above)$", "", text)
    named = [steps.index(step) for step in _phrases(text, _EDUCATIONS, _EDUCATION_FILLERS)]
    if not named:
        return set()
    if is_below:
        return set(steps[: min(named)])
    return set(steps[0 if and_less else min(named) : None if and_more else max(named) + 1])


_READERS: dict[str, Callable[[str], set[str]]] = {
    "sex": _sex,
    "race": _race,
    "education": _education,
}
